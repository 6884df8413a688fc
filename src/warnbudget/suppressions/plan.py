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
class Step:
    flag: str
    # silence or demote; or for a child that is turned back on, keep or warn.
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
        return [self.flag] * self.restores + demoting * (self.action != KEEP)


@dataclass(frozen=True)
class Plan:
    # Parents before their children, because the last option or section that covers a warning wins.
    entries: Mapping[str, Suppression]
    catalogue: Catalogue
    lanes: BudgetConfigs
    demotes_budgeted: bool = False
    # Set when a list of options is for one compiler only, or for `c` or `c++` only.
    only_for: Compiler | None = None
    language: str | None = None
    # The compiler of the config that a list is asked for. The list still suits the others as far as it can.
    must_suit: Compiler | None = None

    def headline(self, syntax: str) -> str:
        options = f"--format {syntax}{' --demote-budgeted' * self.demotes_budgeted}"
        return f"{GENERATED_MARK} from the budget. To refresh: warnbudget suppress {options} -o FILE"

    @property
    def scoped(self) -> list[str]:
        return [flag for flag, entry in self.entries.items() if entry.paths]

    def known_to(self, compiler: Compiler | None) -> frozenset[str] | None:
        """The flags that a compiler has, or None when that is not known."""
        known = accepted_flags(compiler, self.catalogue)
        if known is not None or compiler is None or compiler.family != "gcc":
            return known
        # A gcc that was only named has at least the flags that it printed.
        printed = [lane.flags for lane in self.lanes if lane.compiler and lane.compiler.name == compiler.name]
        silenced = silenced_everywhere(self.entries)  # gcc passes over an unknown -Wno-x.
        not_clangs = self.entries.keys() - self.catalogue.names
        is_newer = (compiler.version or 0) > (self.catalogue.gcc.version or 0)
        return self.catalogue.gcc_flags.union(*printed, *([silenced, not_clangs] if is_newer else []))

    def steps(self, family: str = "clang") -> list[Step]:
        """Those that hold for the whole project."""
        steps = {}
        everywhere = {flag: entry for flag, entry in self.entries.items() if not entry.paths}
        for flag, entry in everywhere.items():
            for child, action in (entry.children or {}).items():
                if child not in everywhere or everywhere[child].mode == DEMOTE:
                    how = KEEP if child in everywhere else action  # Its own entry demotes it.
                    steps[child, 0] = Step(child, how, f"{child}: turned back on after {flag}")
            steps[flag, 1] = Step(flag, entry.mode, self.comment(flag))
        for flag in self.scoped if self.demotes_budgeted else ():
            if flag in self.lanes.debt:
                steps[flag, 1] = Step(flag, DEMOTE, f"{flag}: has a budget outside its paths")
        order = sorted(steps, key=lambda key: (depth(key[0], self.catalogue), key))
        found = [steps[key] for key in order]
        return self._for_gcc(found) if family == "gcc" else found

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

    @property
    def remarks(self) -> list[str]:
        """What holds for every syntax."""
        wanted = {*self.lanes.shared.suppress, *(self.lanes.debt if self.demotes_budgeted else ())}
        numbers = sorted(filter(flags.is_number, wanted))
        return [about_numbers(numbers)] if numbers else []

    def _for_gcc(self, steps: list[Step]) -> list[Step]:
        """gcc's flags nest differently, so no child is turned back on."""
        steps = [step for step in steps if not (step.restores or gcc.is_foreign(step.flag, self.catalogue))]
        if any((step.flag, step.action) == ("-Wformat", SILENCE) for step in steps):
            steps += [
                Step(flag, SILENCE, f"{flag}: gcc refuses it without -Wformat") for flag in gcc.NEED_FORMAT
            ]
        return steps


def make_plan(lanes: BudgetConfigs, catalogue: Catalogue, demote_budgeted: bool = False) -> Plan:
    """One plan for all lanes, since they share the generated file."""
    debt = lanes.debt
    entries = {
        flag: Suppression(DEMOTE, allowance.reason or "has a budget")
        for flag, allowance in debt.items()
        if demote_budgeted
    }
    recorded = lanes.shared.suppress
    silenced = silenced_everywhere(recorded)
    for flag, entry in recorded.items():
        if entry.children is None and flag in silenced:
            children = to_restore(flag, silenced, debt, None, catalogue)
            sharing = list(lanes) if len(lanes) > 1 else []
            entry = replace(entry, children=safe_on_lanes(children, sharing, catalogue))
        entries[flag] = entry
    order = sorted(filter(flags.can_be_suppressed, entries), key=lambda flag: (depth(flag, catalogue), flag))
    return Plan({flag: entries[flag] for flag in order}, catalogue, lanes, demote_budgeted)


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


def with_entries(lanes: BudgetConfigs, entries: Mapping[str, Suppression]) -> BudgetConfigs:
    """The budget with these suppressions, which all of its configs share."""
    return lanes.with_config(replace(next(iter(lanes)), suppress=entries))
