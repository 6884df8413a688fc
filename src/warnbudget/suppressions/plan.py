"""The suppressions to render, and the order in which they must apply."""

from collections.abc import Mapping
from dataclasses import dataclass

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, KEEP, SILENCE, WARN, Suppression
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.children import parents_first, with_children
from warnbudget.suppressions.entries import comment_on

# clang lists these among its warnings, but they are for -R, and it refuses them after -W.
_REMARKS = frozenset(
    f"-W{name}"
    for name in """ctu-remarks module-build module-import module-include-translation module-lock module-map
    module-validation modules-driver pass pass-analysis pass-missed remark-backend-plugin round-trip-cc1-args
    sanitize-address search-path-usage sloc-usage""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class PlanStep:
    """One thing that a generated file does to one flag."""

    flag: str
    # SILENCE or DEMOTE. For a child that is turned back on after its parent was silenced, KEEP or WARN.
    action: str
    comment: str

    @property
    def restores(self) -> bool:
        return self.action in (KEEP, WARN)

    def options(self, family: str) -> list[str]:
        """As `clang` or `gcc` spells it."""
        if self.action == SILENCE:
            return gcc.silencing(self.flag) if family == "gcc" else [flags.silencing(self.flag)]
        demoting = gcc.demoting(self.flag) if family == "gcc" else [flags.demoting(self.flag)]
        return {DEMOTE: demoting, KEEP: [self.flag], WARN: [self.flag, *demoting]}[self.action]


@dataclass(frozen=True)
class Plan:
    # Parents before their children, because the last option or section that covers a warning wins.
    entries: Mapping[str, Suppression]
    configs: BudgetConfigs
    demotes_budgeted: bool = False
    # Set when a list of options is for one compiler only, or for `c` or `c++` only.
    only_for: Compiler | None = None
    language: str | None = None
    # The compiler of the config that a list is asked for. The list still suits the others as far as it can.
    must_suit: Compiler | None = None

    def headline(self, format: str) -> str:
        options = f"--format {format} --demote-budgeted" if self.demotes_budgeted else f"--format {format}"
        return f"{GENERATED_MARK} from the budget. To refresh: warnbudget suppress {options} -o FILE"

    @property
    def scoped(self) -> list[str]:
        """The flags whose entry is limited to some paths."""
        return [flag for flag, entry in self.entries.items() if entry.paths]

    def steps(self, family: str | None = None) -> list[PlanStep]:
        """The steps that hold for the whole project, in the order in which they must apply.

        `family` is clang or gcc, or None for a list that either may be given.
        """
        everywhere = {flag: entry for flag, entry in self.entries.items() if not entry.paths}
        own, restoring = {}, {}
        for flag, entry in everywhere.items():
            own[flag] = PlanStep(flag, entry.mode, self.comment(flag))
            for child, action in (entry.children or {}).items():
                if child not in everywhere or everywhere[child].mode == DEMOTE:
                    how = KEEP if child in everywhere else action  # Its own entry demotes it.
                    restoring[child] = PlanStep(child, how, f"{child}: turned back on after {flag}")
        for flag in self.scoped if self.demotes_budgeted else ():
            if flag in self.configs.debt:
                own[flag] = PlanStep(flag, DEMOTE, f"{flag}: has a budget outside its paths")
        # A child is turned back on before its own entry demotes it.
        steps = [
            step
            for flag in parents_first({*own, *restoring})
            for step in (restoring.get(flag), own.get(flag))
            if step
        ]
        return _for_gcc(steps) if family == "gcc" else steps

    def comment(self, flag: str) -> str:
        return comment_on(flag, self.entries[flag])

    def left_out_for_scope(self, what: str) -> list[str]:
        return [
            f"{flag} is left out: it is limited to some paths, and {what} would widen it to the "
            "whole project. Use --format cmake or --format mappings"
            for flag in self.scoped
        ]

    @property
    def remarks(self) -> list[str]:
        """The remarks that hold for every format."""
        wanted = {*self.configs.shared.suppress, *(self.configs.debt if self.demotes_budgeted else ())}
        numbers = sorted(filter(flags.is_number, wanted))
        return [about_numbers(numbers)] if numbers else []


def make_plan(configs: BudgetConfigs, demote_budgeted: bool = False) -> Plan:
    """One plan for all lanes, since they share the generated file."""
    debt, recorded = configs.debt, configs.shared.suppress
    budgeted = {
        flag: Suppression(DEMOTE, allowance.reason or "has a budget")
        for flag, allowance in debt.items()
        if demote_budgeted and flag not in recorded
    }
    lanes = list(configs) if len(configs) > 1 else []
    entries = budgeted | with_children(recorded, recorded, debt, None, lanes)
    in_order = {flag: entries[flag] for flag in parents_first(filter(flags.can_be_suppressed, entries))}
    return Plan(in_order, configs, demote_budgeted)


def _for_gcc(steps: list[PlanStep]) -> list[PlanStep]:
    """gcc's flags nest differently, so no child is turned back on."""
    steps = [step for step in steps if not (step.restores or gcc.is_for_another_language(step.flag))]
    if any((step.flag, step.action) == ("-Wformat", SILENCE) for step in steps):
        steps += [
            PlanStep(flag, SILENCE, f"{flag}: gcc refuses it without -Wformat") for flag in gcc.NEED_FORMAT
        ]
    return steps


def accepted_flags(compiler: Compiler | None) -> frozenset[str] | None:
    """The flags that the compiler takes after -W, or None when that is not known."""
    known = catalogue().flags_of(compiler)
    return known and known - _REMARKS


def about_numbers(numbers: list[str]) -> str:
    return (
        f"{listing(numbers)}: suppressions are for clang and gcc, and do not cover the numbers of nvcc and "
        "cl.exe. Give nvcc --diag-suppress=NUMBER, and cl.exe /wdNUMBER"
    )
