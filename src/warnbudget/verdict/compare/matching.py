"""Telling which sites of a new build were already in an old one.

Sites are paired one to one, so a second copy of a line is new. Pairing goes in rounds: first by flag, source
line and message, and then, for the sites that are left, by fewer of these. Where several sites look the same,
an old one is paired with the new one that has moved about as far as its neighbours.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TypeVar

from warnbudget.model.site import Site
from warnbudget.verdict.compare.renames import renames

Pair = tuple[Site, Site]
Key = Callable[[Site], Hashable]
Allowed = Callable[[Site, Site], bool]
_Name = TypeVar("_Name")
_WORDING = attrgetter("flag", "message")


@dataclass(frozen=True)
class Matching:
    new: tuple[Site, ...]
    gone: tuple[Site, ...]
    # (old, new) for the same place under another flag.
    regrouped: tuple[Pair, ...]
    # (old, new) for each site that is still there under its flag, wherever it has moved.
    kept: tuple[Pair, ...]


def match(
    old: Iterable[Site], new: Iterable[Site], may_move: Callable[[Site], bool] = lambda _: True
) -> Matching:
    """`may_move` says whether an old site is known to have left its file.

    Only such a site is looked for in a renamed file. Otherwise a copy of a file would pass for a rename.
    """
    before, after = (_grouped(sites, lambda site: site.path or "") for sites in (old, new))
    left = {path: list(filter(may_move, sites)) for path, sites in before.items() if path not in after}
    arrived = {path: sites for path, sites in after.items() if path not in before}
    for old_path, new_path in renames(left, arrived).items():
        before[new_path] = left[old_path]
        before[old_path] = [site for site in before[old_path] if not may_move(site)]
    kept: list[Pair] = []
    new_sites: list[Site] = []
    gone: list[Site] = []
    regrouped: list[Pair] = []
    for path in sorted(before.keys() | after.keys()):
        file = _FileMatcher(before.get(path, []), after.get(path, []))
        kept += file.pair_same_flags()
        regrouped += file.pair_other_flags()
        new_sites += file.new
        gone += file.old
    return Matching(
        tuple(sorted(new_sites, key=lambda site: site.key)),
        tuple(sorted(gone, key=lambda site: site.key)),
        tuple(sorted(regrouped, key=lambda pair: pair[1].key)),
        tuple(kept),
    )


def _grouped(sites: Iterable[Site], key: Callable[[Site], _Name]) -> dict[_Name, list[Site]]:
    groups = defaultdict(list)
    for site in sites:
        groups[key(site)].append(site)
    return groups


def _code(site: Site) -> str | None:
    return site.source and "".join(site.source.split())


def _either_lacks_source(old: Site, new: Site) -> bool:
    return not (old.source and new.source)


def _sort_key(site: Site) -> tuple[int, str, int, str]:
    return site.line or 0, site.label, site.column or 0, site.message


def _unique(sites: list[Site], key: Key) -> dict[Hashable, Site | None]:
    """The site that has each key, or None where several have it."""
    found: dict[Hashable, Site | None] = {}
    for name, site in zip(map(key, sites), sites, strict=True):
        found[name] = None if name in found else site
    return found


class _FileMatcher:
    """The sites of one file that are still unpaired."""

    def __init__(self, old: list[Site], new: list[Site]) -> None:
        self.old, self.new = sorted(old, key=_sort_key), sorted(new, key=_sort_key)
        self._paired: list[Pair] = []
        # (old line, how far it moved) for each pair. None until it is needed, which most files never do.
        self._shifts: list[tuple[int, int]] | None = None

    def pair_same_flags(self) -> list[Pair]:
        return [
            *self._pair_runs(),
            *self._pair_unique(lambda site: (site.flag, _code(site), site.message)),
            *self._pair_unique(lambda site: (code := _code(site)) and (site.flag, code, site.column)),
            *self._pair(lambda site: (site.flag, _code(site), site.message, site.column)),
            *self._pair(lambda site: _code(site) and (site.flag, _code(site), site.message)),
            *self._pair(lambda site: _code(site) and (site.flag, _code(site))),
            # The line was edited and the warning stayed.
            *self._pair_on_line(lambda site, line: (site.flag, line, site.message)),
            *self._pair_on_line(
                lambda site, line: line and (site.flag, line, site.column), _either_lacks_source
            ),
            *self._pair(lambda site: (site.flag, site.message), _either_lacks_source),
        ]

    def pair_other_flags(self) -> list[Pair]:
        return [
            *self._pair_on_line(lambda site, line: line and (line, site.column), _could_be_regrouped),
            *self._pair(lambda site: _code(site) and (_code(site), site.column)),
        ]

    def _pair_runs(self) -> list[Pair]:
        """Pair the sites that have a unique message and that moved by the same number of lines.

        Reading a site's source line is slow, so it is compared only for the first site of such a run. If the
        line of a later one was edited, it is still the same warning, because it moved with its neighbours.
        """
        pairs = []
        for _, run in groupby(
            self._unique_pairs(_WORDING), lambda pair: (pair[1].line or 0) - (pair[0].line or 0)
        ):
            together = list(run)
            old, new = together[0]
            if _code(old) == _code(new):
                pairs += together
        return self._take(pairs)

    def _pair_unique(self, key: Key) -> list[Pair]:
        return self._take(self._unique_pairs(key))

    def _unique_pairs(self, key: Key) -> list[Pair]:
        """The pairs of sites whose key is unique among the old sites and among the new ones."""
        if not (self.old and self.new):
            return []
        old, new = _unique(self.old, key), _unique(self.new, key)
        return [(site, partner) for name, site in old.items() if name and site and (partner := new.get(name))]

    def _pair_on_line(
        self, key: Callable[[Site, int], Hashable], allowed: Allowed | None = None
    ) -> list[Pair]:
        return self._pair(
            lambda site: key(site, site.line or 0), allowed, lambda site: key(site, self._expected_line(site))
        )

    def _pair(self, key: Key, allowed: Allowed | None = None, old_key: Key | None = None) -> list[Pair]:
        if not (self.old and self.new):
            return []
        old, new = _grouped(self.old, old_key or key), _grouped(self.new, key)
        pairs = [pair for name in old if name and name in new for pair in self._aligned(old[name], new[name])]
        return self._take([pair for pair in pairs if allowed(*pair)] if allowed else pairs)

    def _take(self, pairs: list[Pair]) -> list[Pair]:
        if pairs:
            paired_old, paired_new = {id(old) for old, _ in pairs}, {id(new) for _, new in pairs}
            self.old = [site for site in self.old if id(site) not in paired_old]
            self.new = [site for site in self.new if id(site) not in paired_new]
            self._paired += pairs
            self._shifts = None
        return pairs

    def _expected_line(self, site: Site) -> int:
        """The line that the old site is on now, if it moved as far as the paired site above it."""
        if self._shifts is None:
            moves = ((old.line, new.line - old.line) for old, new in self._paired if old.line and new.line)
            self._shifts = sorted(moves)
        if not (site.line and self._shifts):
            return site.line or 0
        above = max(0, bisect_right(self._shifts, site.line, key=itemgetter(0)) - 1)
        return site.line + self._shifts[above][1]

    def _aligned(self, old: Sequence[Site], new: Sequence[Site]) -> Iterable[Pair]:
        if len(old) == len(new):
            return zip(old, new, strict=True)
        expected, actual = [self._expected_line(site) for site in old], [site.line or 0 for site in new]
        if len(old) < len(new):
            return zip(old, (new[index] for index in _nearest_in_order(expected, actual)), strict=True)
        return zip((old[index] for index in _nearest_in_order(actual, expected)), new, strict=True)


def _nearest_in_order(few: Sequence[int], many: Sequence[int]) -> Iterable[int]:
    """For each line of `few`, the index of the nearest line of `many`, keeping both in order."""
    index = 0
    for position, line in enumerate(few):
        last_possible = len(many) - (len(few) - position)
        while index < last_possible and many[index] < line and many[index + 1] - line <= line - many[index]:
            index += 1
        yield index
        index += 1


def _could_be_regrouped(old: Site, new: Site) -> bool:
    return old.flag != new.flag and (_either_lacks_source(old, new) or _code(old) == _code(new))
