"""What a variant changed for one unit: whether it compiles, its sites, and its code."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

from warnbudget.compile.code.compare import ChangedSymbol
from warnbudget.compile.outcome import Outcome
from warnbudget.experiment.file_edit import FileEdit
from warnbudget.experiment.lane import LaneUnit
from warnbudget.model.site import Site, SiteKey


class CodeStatus(Enum):
    # The lane does not compare code, one side does not compile, or the unit is a header that is precompiled.
    NOT_COMPARED = "not-compared"
    # Both sides compile, but the compiler would not generate code for one of them.
    UNAVAILABLE = "unavailable"
    SAME = "same"
    # The same apart from line numbers, such as the one that a failed `assert` prints.
    LINES_MOVED = "lines-moved"
    CHANGED = "changed"


@dataclass(frozen=True, eq=False)
class Difference:
    unit: LaneUnit
    before: Outcome
    after: Outcome
    # The files that differ between the two sides on this lane, by real path.
    edits: Mapping[str, FileEdit]
    # The folder that the paths of sites start from.
    root: Path
    code: CodeStatus = CodeStatus.NOT_COMPARED
    # Not empty exactly if the code has changed.
    changed_symbols: Sequence[ChangedSymbol] = ()

    @property
    def compiled(self) -> bool:
        """Whether the variant compiles."""
        return is_whole(self.after)

    @property
    def moves_lines(self) -> bool:
        """Whether a file that the unit reads has lines at other numbers than before."""
        return any(edit.moves_lines for path, edit in self.edits.items() if path in self.after.reads)

    @property
    def new_sites(self) -> list[Site]:
        """At their places in the variant. A site that only moved with its line is not new."""
        return self._unmatched_sites[1]

    @property
    def fixed_sites(self) -> list[Site]:
        """At their places in the baseline. Empty if the variant does not compile."""
        return self._unmatched_sites[0] if self.compiled else []

    @cached_property
    def _unmatched_sites(self) -> tuple[list[Site], list[Site]]:
        old, new = list(self.before.snapshot.sites), list(self.after.snapshot.sites)

        def by_place(site: Site, is_new: bool) -> Hashable:
            edit = (
                self.edits.get(os.path.realpath(self.root / site.path)) if site.path and self.edits else None
            )
            if edit is None or site.line is None:
                return site.key
            lines = edit.old_lines_of(site.line) if is_new else edit.old_lines_around(site.line)
            return site.label, site.path, lines

        def by_place_and_message(site: Site, is_new: bool) -> Hashable:
            return by_place(site, is_new), site.message

        def by_text(site: Site, is_new: bool) -> Hashable:
            """This finds the sites in code that was moved, also to another file."""
            return site.label, site.message, "".join(site.source.split()) if site.source else site.key

        for key in (by_place_and_message, by_place, by_text) if self.edits else (by_place,):
            old, new = _without_pairs(old, new, key)
        return old, new


def is_whole(outcome: Outcome) -> bool:
    """Whether the unit compiled, and all that the compiler printed was understood."""
    return outcome.compiled and outcome.snapshot.complete


def distinct_sites(sites: Iterable[Site]) -> tuple[Site, ...]:
    """Sorted, and each only once, however many units and lanes print it."""
    by_key: dict[SiteKey, Site] = {}
    for site in sites:
        by_key.setdefault(site.key, site)
    return tuple(by_key[key] for key in sorted(by_key))


def _without_pairs(
    old: list[Site], new: list[Site], key: Callable[[Site, bool], Hashable]
) -> tuple[list[Site], list[Site]]:
    old_keys, new_keys = [key(site, False) for site in old], [key(site, True) for site in new]

    def unpaired(sites: list[Site], keys: list[Hashable], partners: Counter[Hashable]) -> list[Site]:
        left = []
        for site, site_key in zip(sites, keys, strict=True):
            partners[site_key] -= 1
            if partners[site_key] < 0:
                left.append(site)
        return left

    return unpaired(old, old_keys, Counter(new_keys)), unpaired(new, new_keys, Counter(old_keys))
