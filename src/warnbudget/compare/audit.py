"""What changed between two builds, and why."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from warnbudget.budget.model import Budget
from warnbudget.compare.matching import Matching, match
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot


@dataclass(frozen=True)
class FlagChange:
    flag: str
    old: int
    new: int
    # new-flag, widened, code or unknown for new sites; else regrouped, dropped, narrowed, code or None.
    cause: str | None
    # For a new flag, the new group that it shares with others.
    group: str | None = None


@dataclass(frozen=True)
class Audit:
    old: Snapshot
    new: Snapshot
    # The new build's sites, less those that the budget ignores.
    sites: tuple[Site, ...]
    flags: tuple[FlagChange, ...]
    new_sites: tuple[Site, ...]
    fixed_sites: tuple[Site, ...]
    regrouped: tuple[tuple[Site, Site], ...]
    # Budgeted or suppressed flags that the new compiler does not know.
    obsolete: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return not self.incomplete_because

    @property
    def incomplete_because(self) -> tuple[str, ...]:
        return (
            *(f"in the old build, {reason}" for reason in self.old.incomplete_because),
            *(f"in the new build, {reason}" for reason in self.new.incomplete_because),
        )


def compare(old: Snapshot, new: Snapshot, budget: Budget, catalogue: Catalogue) -> Audit:
    old_sites, new_sites = budget.counted(old.sites), budget.counted(new.sites)
    matching = match(old_sites, new_sites)
    before, after = _per_flag(old_sites), _per_flag(new_sites)
    fixed = tuple(
        site
        for site in matching.gone
        if new.complete
        and not (new.syntax_only and not old.syntax_only and catalogue.needs_codegen(site.label))
    )
    knew, knows = catalogue.flags_of(old.compiler), catalogue.flags_of(new.compiler)
    added = {flag for flag in after if knew and flag not in knew and flag not in before} - {UNFLAGGED}
    dropped = {flag for flag in before if knows and flag not in knows and flag not in after} - {UNFLAGGED}
    bumped = bool(added or dropped) or any(
        a.differs_from(b) for a in old.compilers[:1] for b in new.compilers[:1]
    )
    same = bool(old.compiler and new.compiler and not bumped)
    # Fewer sites are put down to the code only when the compiler is known to be the same.
    causes = _causes(matching, fixed if bumped or same else (), bumped)
    if knew is None and not same:
        causes |= {flag: "unknown" for flag in after if flag not in before and causes[flag] != "regrouped"}
    causes |= dict.fromkeys(added, "new-flag") | dict.fromkeys(dropped, "dropped")
    groups = _groups(added, knew or frozenset(), catalogue)
    listed = {*budget.flags, *budget.suppress} - {UNFLAGGED, *after}
    return Audit(
        old,
        new,
        tuple(new_sites),
        tuple(
            FlagChange(flag, before[flag], after[flag], causes.get(flag), groups.get(flag))
            for flag in sorted(before | after)
        ),
        matching.new,
        fixed,
        matching.regrouped,
        tuple(sorted(listed - knows)) if knows else (),
    )


def _per_flag(sites: Iterable[Site]) -> Counter[str]:
    return Counter(site.label for site in sites)


def _causes(matching: Matching, fixed: Iterable[Site], bumped: bool) -> dict[str, str]:
    """Later entries win: new sites say the most about a flag."""
    return (
        {site.label: "regrouped" for pair in matching.regrouped for site in pair}
        | {site.label: "narrowed" if bumped else "code" for site in fixed}
        | {site.label: "widened" if bumped else "code" for site in matching.new}
    )


def _groups(added: set[str], knew: frozenset[str], catalogue: Catalogue) -> dict[str, str]:
    """For each new flag, the smallest new group that holds the most of the others."""
    groups = {}
    for flag in added:
        members = {
            group: {group, *catalogue.descendants(group)}
            for group in {flag, *catalogue.ancestors(flag)} - knew
        }
        best = min(members, key=lambda group: (-len(members[group] & added), len(members[group]), group))
        if len(members[best] & added) > 1:
            groups[flag] = best
    return groups
