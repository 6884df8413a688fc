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
    hidden = [child for child in catalogue.printing_descendants(parent) if child not in silenced]
    certainty = {child: _how_surely_on(child, parent, option_sets, catalogue) for child in hidden}
    certainty |= {child: max(certainty[child], _LIKELY) for child in hidden if child in printing}
    restored: dict[str, str] = {}
    covered: set[str] = set()
    for child in sorted(hidden, key=lambda flag: -len(catalogue.descendants(flag))):
        # Turning a child on also turns on its own children, so the least certain of them decides.
        group = {child, *catalogue.descendants(child)} & certainty.keys()
        least = min(certainty[member] for member in group)
        if least != _OFF and child not in covered:
            restored[child] = KEEP if least == _PROVEN else WARN
            covered |= group
    return dict(sorted(restored.items()))


def safe_on_lanes(
    children: Mapping[str, str], lanes: Sequence[Budget], catalogue: Catalogue
) -> dict[str, str]:
    """The children that can come back without adding warnings to lanes whose commands are not known."""

    def adds_no_warning(flag: str, lane: Budget) -> bool:
        """True if the lane has the flag on already: by default, or as its budget shows."""
        version = catalogue.version_of(lane.compiler)
        versions = catalogue.prints_in(flag) & {version} if version else catalogue.prints_in(flag)
        return versions <= catalogue.default_in(flag) or lane.flags.get(flag, Allowance()).total > 0

    clangs = [lane for lane in lanes if not lane.compiler or lane.compiler.family == "clang"]
    return {
        child: WARN if clangs else action
        for child, action in children.items()
        if all(
            adds_no_warning(flag, lane) for flag in (child, *catalogue.descendants(child)) for lane in clangs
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
