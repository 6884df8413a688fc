"""Telling which sites of a new build were already in an old one.

Sites are paired one to one, so a second copy of a line is new. Each round uses a looser idea of sameness on
what the rounds before it left. Sites that are alike are told apart by how far their neighbours have shifted.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from warnbudget.compare.renames import renames
from warnbudget.model.site import Site

Key = Callable[[Site, int], Hashable]


@dataclass(frozen=True)
class Matching:
    new: tuple[Site, ...]
    gone: tuple[Site, ...]
    # (old, new) for the same place under another flag.
    regrouped: tuple[tuple[Site, Site], ...]
    # (old, new) for each site that is still there under its flag, wherever it has moved.
    kept: tuple[tuple[Site, Site], ...]


def match(
    old: Iterable[Site], new: Iterable[Site], may_move: Callable[[Site], bool] = lambda _: True
) -> Matching:
    """An old site that may not move is matched only within its own file, so a copy of that file is new."""
    before, after = _by_file(old), _by_file(new)
    left = {path: list(filter(may_move, sites)) for path, sites in before.items() if path not in after}
    arrived = {path: sites for path, sites in after.items() if path not in before}
    for old_path, new_path in renames(left, arrived).items():
        before[new_path] = left[old_path]
        before[old_path] = [site for site in before[old_path] if not may_move(site)]
    kept: list[tuple[Site, Site]] = []
    fresh: list[Site] = []
    gone: list[Site] = []
    regrouped: list[tuple[Site, Site]] = []
    for path in sorted(before.keys() | after.keys()):
        file = _File(before.get(path, []), after.get(path, []))
        kept += file.pair_same_flags()
        regrouped += file.pair_other_flags()
        fresh += file.new
        gone += file.old
    return Matching(
        tuple(sorted(fresh, key=lambda site: site.key)),
        tuple(sorted(gone, key=lambda site: site.key)),
        tuple(sorted(regrouped, key=lambda pair: pair[1].key)),
        tuple(kept),
    )


def _by_file(sites: Iterable[Site]) -> dict[str, list[Site]]:
    files: dict[str, list[Site]] = {}
    for site in sites:
        files.setdefault(site.path or "", []).append(site)
    return files


def _code(site: Site) -> str | None:
    return site.source and "".join(site.source.split())


def _either_lacks_source(old: Site, new: Site) -> bool:
    return not (old.source and new.source)


class _File:
    """The sites of one file that are still unpaired."""

    def __init__(self, old: list[Site], new: list[Site]) -> None:
        self.old = sorted(old, key=lambda site: (site.line or 0, site.key))
        self.new = sorted(new, key=lambda site: (site.line or 0, site.key))
        self._shifts: list[tuple[int, int]] = []

    def pair_same_flags(self) -> list[tuple[Site, Site]]:
        return [
            *self._pair(lambda site, _: (site.flag, _code(site), site.message), only_unique=True),
            *self._pair(
                lambda site, _: _code(site) and (site.flag, _code(site), site.column), only_unique=True
            ),
            *self._pair(lambda site, _: (site.flag, _code(site), site.message, site.column)),
            *self._pair(lambda site, _: _code(site) and (site.flag, _code(site), site.message)),
            *self._pair(lambda site, _: _code(site) and (site.flag, _code(site))),
            # The line was edited and the warning stayed.
            *self._pair(lambda site, line: (site.flag, line, site.message)),
            *self._pair(lambda site, line: line and (site.flag, line, site.column), _either_lacks_source),
            *self._pair(lambda site, _: (site.flag, site.message), _either_lacks_source),
        ]

    def pair_other_flags(self) -> list[tuple[Site, Site]]:
        return [
            *self._pair(lambda site, line: line and (line, site.column), _could_be_regrouped),
            *self._pair(lambda site, _: _code(site) and (_code(site), site.column)),
        ]

    def _pair(
        self, key: Key, allowed: Callable[[Site, Site], bool] | None = None, only_unique: bool = False
    ) -> list[tuple[Site, Site]]:
        if not (self.old and self.new):
            return []
        groups: defaultdict[Hashable, tuple[list[Site], list[Site]]] = defaultdict(lambda: ([], []))
        for site in self.old:
            groups[key(site, self._expected_line(site))][0].append(site)
        for site in self.new:
            groups[key(site, site.line or 0)][1].append(site)
        pairs = [
            pair
            for name, (old, new) in groups.items()
            if name and (not only_unique or len(old) == len(new) == 1)
            for pair in self._aligned(old, new)
            if allowed is None or allowed(*pair)
        ]
        paired_old, paired_new = {id(old) for old, _ in pairs}, {id(new) for _, new in pairs}
        self.old = [site for site in self.old if id(site) not in paired_old]
        self.new = [site for site in self.new if id(site) not in paired_new]
        self._shifts += [(old.line, new.line - old.line) for old, new in pairs if old.line and new.line]
        self._shifts.sort()
        return pairs

    def _expected_line(self, site: Site) -> int:
        """Where the old site should be now, had it moved like the paired site above it."""
        if not (site.line and self._shifts):
            return site.line or 0
        above = max(0, bisect_right(self._shifts, site.line, key=lambda shift: shift[0]) - 1)
        return site.line + self._shifts[above][1]

    def _aligned(self, old: Sequence[Site], new: Sequence[Site]) -> Iterable[tuple[Site, Site]]:
        if len(old) == len(new) or not (old and new):
            return zip(old, new, strict=False)
        expected, actual = [self._expected_line(site) for site in old], [site.line or 0 for site in new]
        if len(old) < len(new):
            return zip(old, (new[index] for index in _nearest_in_order(expected, actual)), strict=True)
        return zip((old[index] for index in _nearest_in_order(actual, expected)), new, strict=True)


def _nearest_in_order(few: Sequence[int], many: Sequence[int]) -> Iterable[int]:
    """For each of the few lines, the index of one of the many: ascending, and as near as that allows."""
    index = 0
    for position, line in enumerate(few):
        last_possible = len(many) - (len(few) - position)
        while index < last_possible and many[index] < line and many[index + 1] - line <= line - many[index]:
            index += 1
        yield index
        index += 1


def _could_be_regrouped(old: Site, new: Site) -> bool:
    return old.flag != new.flag and (_either_lacks_source(old, new) or _code(old) == _code(new))
