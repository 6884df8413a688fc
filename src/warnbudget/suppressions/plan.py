"""The suppressions to render, and the order in which they must apply."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, KEEP, SILENCE, WARN, Suppression
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.words import listing, printable
from warnbudget.suppressions import gcc
from warnbudget.suppressions.children import safe_on_lanes, to_restore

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
    catalogue: Catalogue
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

    def known_to(self, compiler: Compiler | None) -> frozenset[str] | None:
        """The flags that a compiler has, or None when that is not known."""
        known = accepted_flags(compiler, self.catalogue)
        if known is not None or compiler is None or compiler.family != "gcc":
            return known
        # A gcc that was only named has at least the flags that it printed.
        named_alike = (
            config for config in self.configs if config.compiler and config.compiler.name == compiler.name
        )
        known = self.catalogue.gcc_flags.union(*(config.flags for config in named_alike))
        if (compiler.version or 0) > (self.catalogue.gcc.version or 0):
            # A newer gcc may have any flag that is not clang's, and it passes over an unknown -Wno-x.
            return known.union(self.entries.keys() - self.catalogue.names, silenced_everywhere(self.entries))
        return known

    def steps(self, family: str = "clang") -> list[PlanStep]:
        """The steps that hold for the whole project, in the order in which they must apply."""
        # A child is turned back on (0) before its own entry demotes it (1).
        steps = {}
        everywhere = {flag: entry for flag, entry in self.entries.items() if not entry.paths}
        for flag, entry in everywhere.items():
            for child, action in (entry.children or {}).items():
                if child not in everywhere or everywhere[child].mode == DEMOTE:
                    how = KEEP if child in everywhere else action  # Its own entry demotes it.
                    steps[child, 0] = PlanStep(child, how, f"{child}: turned back on after {flag}")
            steps[flag, 1] = PlanStep(flag, entry.mode, self.comment(flag))
        for flag in self.scoped if self.demotes_budgeted else ():
            if flag in self.configs.debt:
                steps[flag, 1] = PlanStep(flag, DEMOTE, f"{flag}: has a budget outside its paths")
        order = sorted(steps, key=lambda key: (depth(key[0], self.catalogue), key))
        found = [steps[key] for key in order]
        return self._for_gcc(found) if family == "gcc" else found

    def comment(self, flag: str) -> str:
        entry = self.entries[flag]
        parts = [entry.reason, f"expires {entry.expires}" if entry.expires else None]
        return printable(": ".join(filter(None, [flag, "; ".join(filter(None, parts))])))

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

    def _for_gcc(self, steps: list[PlanStep]) -> list[PlanStep]:
        """gcc's flags nest differently, so no child is turned back on."""
        steps = [step for step in steps if not (step.restores or gcc.is_foreign(step.flag, self.catalogue))]
        if any((step.flag, step.action) == ("-Wformat", SILENCE) for step in steps):
            steps += [
                PlanStep(flag, SILENCE, f"{flag}: gcc refuses it without -Wformat")
                for flag in gcc.NEED_FORMAT
            ]
        return steps


def make_plan(configs: BudgetConfigs, catalogue: Catalogue, demote_budgeted: bool = False) -> Plan:
    """One plan for all lanes, since they share the generated file."""
    debt = configs.debt
    entries = {
        flag: Suppression(DEMOTE, allowance.reason or "has a budget")
        for flag, allowance in debt.items()
        if demote_budgeted
    }
    recorded = configs.shared.suppress
    silenced = silenced_everywhere(recorded)
    for flag, entry in recorded.items():
        if entry.children is None and flag in silenced:
            children = to_restore(flag, silenced, debt, None, catalogue)
            sharing = list(configs) if len(configs) > 1 else []
            entry = replace(entry, children=safe_on_lanes(children, sharing, catalogue))
        entries[flag] = entry
    order = sorted(filter(flags.can_be_suppressed, entries), key=lambda flag: (depth(flag, catalogue), flag))
    return Plan({flag: entries[flag] for flag in order}, catalogue, configs, demote_budgeted)


def accepted_flags(compiler: Compiler | None, catalogue: Catalogue) -> frozenset[str] | None:
    """The flags that the compiler takes after -W, or None when that is not known."""
    known = catalogue.flags_of(compiler)
    return known and known - _REMARKS


def about_numbers(numbers: list[str]) -> str:
    return (
        f"{listing(numbers)}: suppressions are for clang and gcc, and do not cover the numbers of nvcc and "
        "cl.exe. Give nvcc --diag-suppress=NUMBER, and cl.exe /wdNUMBER"
    )


def silenced_everywhere(entries: Mapping[str, Suppression]) -> set[str]:
    return {flag for flag, entry in entries.items() if entry.mode == SILENCE and not entry.paths}


def depth(flag: str, catalogue: Catalogue) -> int:
    """Sorts each flag after all of its ancestors."""
    return -len(catalogue.descendants(flag))


def with_entries(configs: BudgetConfigs, entries: Mapping[str, Suppression]) -> BudgetConfigs:
    """The budget with these suppressions, which all of its configs share."""
    return configs.with_config(replace(next(iter(configs)), suppress=entries))
