"""Which children of a silenced flag to turn back on.

`-Wno-parent` hides every descendant, and `-Wchild` after it restores one. But that also turns on a child that
the build had off, which breaks a -Werror build. So a child comes back as it was (`keep`) only when the
compile commands prove that it is on for every file and clang version. One that is merely likely to be on
comes back as a warning that is never an error (`warn`), and the budget still counts it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from warnbudget.budget.model import KEEP, WARN, Allowance, Budget, Suppression
from warnbudget.model.options import clang_has_on
from warnbudget.model.shipped import catalogue
from warnbudget.suppressions.entries import silenced_everywhere

_OFF, _LIKELY, _PROVEN = range(3)


def with_children(
    entries: Mapping[str, Suppression],
    parents: Iterable[str],
    printing: Collection[str],
    option_sets: Collection[str] | None,
    other_lanes: Sequence[Budget],
) -> dict[str, Suppression]:
    """The entries, with `children` filled in for each of `parents` that is silenced and has no such key yet.

    `printing` are the flags known to warn in this build, and `option_sets` its commands' -W options.
    `other_lanes` get the same suppressions, and their commands are not known.
    """
    filled, silenced = dict(entries), silenced_everywhere(entries)
    clangs = [lane for lane in other_lanes if not lane.compiler or lane.compiler.family == "clang"]
    for parent in silenced.intersection(parents):
        hidden = [child for child in catalogue().printing_descendants(parent) if child not in silenced]
        if hidden and entries[parent].children is None:
            children = {
                child: WARN if clangs else action
                for child, action in _to_restore(parent, hidden, printing, option_sets).items()
                if all(_is_on_already(flag, lane) for flag in _with_descendants([child]) for lane in clangs)
            }
            filled[parent] = replace(entries[parent], children=children)
    return filled


def turned_back_on(entry: Suppression) -> set[str]:
    """The flags that the entry's `children` turn back on."""
    return _with_descendants(entry.children or ())


def parents_first(flags: Iterable[str]) -> list[str]:
    """Each flag comes after the groups that hold it, since the last option that covers a warning wins."""
    return sorted(flags, key=lambda flag: (-len(catalogue().descendants(flag)), flag))


def _with_descendants(flags: Collection[str]) -> set[str]:
    return set(flags).union(*map(catalogue().descendants, flags))


def _to_restore(
    parent: str, hidden: Sequence[str], printing: Collection[str], option_sets: Collection[str] | None
) -> dict[str, str]:
    """KEEP or WARN for each of the hidden children that this build seems to have on."""
    certainty = {child: _how_surely_on(child, parent, option_sets) for child in hidden}
    certainty |= {child: max(certainty[child], _LIKELY) for child in hidden if child in printing}
    restored: dict[str, str] = {}
    covered: set[str] = set()
    for child in parents_first(hidden):
        # Turning a child on also turns on its own children, so the least certain of them decides.
        group = _with_descendants([child]) & certainty.keys()
        least = min(certainty[member] for member in group)
        if least != _OFF and child not in covered:
            restored[child] = KEEP if least == _PROVEN else WARN
            covered |= group
    return dict(sorted(restored.items()))


def _is_on_already(flag: str, lane: Budget) -> bool:
    """True if the flag is on by default in the lane's clang, or if the lane has a budget for it."""
    version, versions = catalogue().version_of(lane.compiler), catalogue().prints_in(flag)
    versions = versions & {version} if version else versions
    return versions <= catalogue().default_in(flag) or lane.flags.get(flag, Allowance()).total > 0


def _how_surely_on(child: str, parent: str, option_sets: Collection[str] | None) -> int:
    if not option_sets:
        # A parent that is off by default and printed was turned on, and its children with it.
        was_turned_on = not (catalogue().default_in(parent) or catalogue().partly_default_in(parent))
        return _LIKELY if was_turned_on or catalogue().default_in(child) else _OFF
    on = {
        version: all(clang_has_on(child, options.split(), version, catalogue()) for options in option_sets)
        for version in catalogue().prints_in(child)
    }
    return _PROVEN if all(on.values()) else _LIKELY if on[max(on)] else _OFF
