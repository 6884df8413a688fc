"""The suppressions to render, and the order in which they must apply."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from warnbudget.budget.model import DEMOTE, KEEP, SILENCE, WARN, Budget, Suppression
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.support.words import printable
from warnbudget.suppressions.children import to_restore


@dataclass(frozen=True)
class Step:
    flag: str
    # silence or demote; or for a child that is turned back on, keep or warn.
    action: str
    comment: str

    @property
    def restores(self) -> bool:
        return self.action in (KEEP, WARN)

    @property
    def options(self) -> list[str]:
        turn_on = [self.flag] if self.restores else []
        if self.action == SILENCE:
            return [flags.silencing(self.flag)]
        return turn_on if self.action == KEEP else [*turn_on, flags.demoting(self.flag)]


@dataclass(frozen=True)
class Rendered:
    text: str
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    # Parents before their children, because the last option or section that covers a warning wins.
    entries: Mapping[str, Suppression]
    catalogue: Catalogue
    # Set when the output is for one compiler only.
    only_for: Compiler | None = None
    demotes_budgeted: bool = False

    def headline(self, syntax: str) -> str:
        options = f"--format {syntax}{' --demote-budgeted' * self.demotes_budgeted}"
        return f"{flags.GENERATED_MARK} from the budget. To refresh: warnbudget suppress {options} -o FILE"

    @property
    def scoped(self) -> list[str]:
        return [flag for flag, entry in self.entries.items() if entry.paths]

    def steps(self) -> list[Step]:
        """For the entries that hold for the whole project."""
        steps = {}
        everywhere = {flag: entry for flag, entry in self.entries.items() if not entry.paths}
        for flag, entry in everywhere.items():
            for child, action in (entry.children or {}).items():
                if child not in everywhere or everywhere[child].mode == DEMOTE:
                    how = KEEP if child in everywhere else action  # Its own entry demotes it.
                    steps[child, 0] = Step(child, how, f"{child}: turned back on after {flag}")
            steps[flag, 1] = Step(flag, entry.mode, self.comment(flag))
        return [steps[key] for key in sorted(steps, key=lambda key: (depth(key[0], self.catalogue), key))]

    def comment(self, flag: str) -> str:
        entry = self.entries[flag]
        parts = [entry.reason, f"expires {entry.expires}" if entry.expires else None]
        return printable(": ".join(filter(None, [flag, "; ".join(filter(None, parts))])))

    def left_out_for_scope(self, syntax: str) -> list[str]:
        return [
            f"{flag} is left out: it is limited to some paths, and {syntax} would widen it to the "
            "whole project. Use --format cmake or --format mappings"
            for flag in self.scoped
        ]


def make_plan(budget: Budget, catalogue: Catalogue, demote_budgeted: bool, only_for: Compiler | None) -> Plan:
    budgeted = [flag for flag, allowance in budget.flags.items() if allowance.total]
    entries = {}
    if demote_budgeted:
        for flag in filter(flags.can_be_suppressed, budgeted):
            entries[flag] = Suppression(DEMOTE, budget.flags[flag].reason or "has a budget")
    silenced = silenced_everywhere(budget.suppress)
    for flag, entry in budget.suppress.items():
        if entry.children is None and flag in silenced:
            entry = replace(entry, children=to_restore(flag, silenced, budgeted, None, catalogue))
        entries[flag] = entry
    order = sorted(entries, key=lambda flag: (depth(flag, catalogue), flag))
    return Plan({flag: entries[flag] for flag in order}, catalogue, only_for, demote_budgeted)


def silenced_everywhere(entries: Mapping[str, Suppression]) -> set[str]:
    return {flag for flag, entry in entries.items() if entry.mode == SILENCE and not entry.paths}


def depth(flag: str, catalogue: Catalogue) -> int:
    """Sorts each flag after all of its ancestors."""
    return -len(catalogue.descendants(flag))
