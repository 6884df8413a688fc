"""Which children of a silenced flag to turn back on.

`-Wno-parent` hides every descendant, and `-Wchild` after it restores one. But that also turns on a child that
the build had off, which breaks a -Werror build. So a child comes back as it was (`keep`) only when the
compile commands prove that it is on for every file and clang version. One that is merely likely to be on
comes back as a warning that is never an error (`warn`), and the budget still counts it.
"""

from collections.abc import Collection, Mapping, Sequence

from warnbudget.budget.model import KEEP, WARN, Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.options import clang_has_on

_OFF, _LIKELY, _PROVEN = range(3)


def to_restore(
    parent: str,
    silenced: Collection[str],
    printing: Collection[str],
    option_sets: Collection[str] | None,
    catalogue: Catalogue,
) -> dict[str, str]:
    """`printing` are the flags known to warn in this build, and `option_sets` its commands' -W options."""
    hidden = [each for each in catalogue.printing_descendants(parent) if each not in silenced]
    on = {
        child: max(_LIKELY * (child in printing), _how_surely_on(child, parent, option_sets, catalogue))
        for child in hidden
    }
    restored: dict[str, str] = {}
    covered: set[str] = set()
    for child in sorted(hidden, key=lambda each: -len(catalogue.descendants(each))):
        family = {child, *catalogue.descendants(child)} & on.keys()
        surety = min(on[each] for each in family)
        if surety and child not in covered:
            restored[child] = KEEP if surety == _PROVEN else WARN
            covered |= family
    return dict(sorted(restored.items()))


def safe_on_lanes(
    children: Mapping[str, str], lanes: Sequence[Budget], catalogue: Catalogue
) -> dict[str, str]:
    """The children that can come back without adding warnings to lanes whose commands are not known."""

    def cannot_surprise(flag: str, lane: Budget) -> bool:
        version = catalogue.version_of(lane.compiler)
        versions = catalogue.prints_in(flag) & {version} if version else catalogue.prints_in(flag)
        return versions <= catalogue.default_in(flag) or lane.flags.get(flag, Allowance()).total > 0

    clangs = [lane for lane in lanes if not lane.compiler or lane.compiler.family == "clang"]
    return {
        child: WARN if clangs else action
        for child, action in children.items()
        if all(
            cannot_surprise(each, lane) for each in (child, *catalogue.descendants(child)) for lane in clangs
        )
    }


def _how_surely_on(child: str, parent: str, option_sets: Collection[str] | None, catalogue: Catalogue) -> int:
    if not option_sets:
        # A parent that is off by default and printed was turned on, and its children with it.
        was_turned_on = not (catalogue.default_in(parent) or catalogue.partly_default_in(parent))
        return _LIKELY if was_turned_on or catalogue.default_in(child) else _OFF
    on = {
        version: all(clang_has_on(child, options.split(), version, catalogue) for options in option_sets)
        for version in catalogue.prints_in(child)
    }
    return _PROVEN if all(on.values()) else _LIKELY if on[max(on)] else _OFF
