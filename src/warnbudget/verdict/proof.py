"""What a snapshot proves about a budget.

A log that stops early can show too many warnings, but it cannot show that there are few enough. So every
command checks with this module before it passes a build, lowers a number or calls a site fixed.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from warnbudget.budget.model import SILENCE, Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import AT_LINK_TIME, is_number
from warnbudget.model.options import turns_off
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, group_by_flag
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import count, listing

# A log with fewer than this share of the budget's `units` is taken for an incremental build.
FULL_BUILD_PERCENT = 90


def why_a_survey_misses(snapshot: Snapshot, flag: str, catalogue: Catalogue) -> str | None:
    """Why a real build may print this flag although the survey did not. None if it cannot."""
    if snapshot.syntax_only and catalogue.needs_codegen(flag):
        return "a syntax-only survey may not see it (survey --codegen does)"
    if snapshot.lists_every_unit and flag in AT_LINK_TIME and snapshot.has_gccs_lto:
        return "under -flto gcc finds it when it links, which a survey does not do"
    return None


@dataclass(frozen=True)
class Proof:
    snapshot: Snapshot
    budget: Budget
    catalogue: Catalogue
    # Set to ask about one GPU target only.
    target: str | None = None

    @cached_property
    def sites(self) -> dict[str, list[Site]]:
        """Each flag's sites that count against the budget."""
        counted = self.budget.counted(self.snapshot.sites)
        return group_by_flag(site for site in counted if self.target is None or site.may_be_on(self.target))

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Why the counts are only a lower bound."""
        if self.of_the_input:
            found = list(self.of_the_input)
        elif too_few := self.too_few_units(FULL_BUILD_PERCENT):
            found = [too_few]
        else:
            found = [
                Problem(f"{flag} fell below its budget, but {why}", ProblemKind.TURNED_OFF)
                for flag, why in self.turned_off.items()
            ]
        return (*found, *self._target_problems())

    @cached_property
    def of_the_input(self) -> tuple[Problem, ...]:
        """The problems that the input has with any budget, such as a cut log or a failed compile."""
        options = self.snapshot.warning_options
        if options and all("-w" in command.split() for command in options):
            muted = Problem("every command has -w, which turns all warnings off", ProblemKind.NO_FLAGS)
            return (*self.snapshot.incomplete_because, muted)
        return self.snapshot.incomplete_because

    def too_few_units(self, percent: int) -> Problem | None:
        """The problem, if the input has less than this share of the budget's `units`."""
        compiled, full = len(self.snapshot.units), self.budget.units
        if full is None or compiled * 100 >= full * percent or self._units_by_name * 100 >= full * percent:
            return None
        hint = "" if compiled else " (a quiet build, such as make -s, shows none)"
        files = count(compiled, "file")
        shown = (
            f"the survey has {files}" if self.snapshot.lists_every_unit else f"the log shows {files} compiled"
        )
        shown += f"{hint}, and a full build has {full:,}"
        return Problem(shown, ProblemKind.TOO_FEW_UNITS)

    def why_hidden(self, flag: str) -> str | None:
        """Why the input may lack sites of this flag that nobody has fixed. None if its count is exact."""
        if flag in self.silenced:
            return self.silenced[flag]
        if why := why_a_survey_misses(self.snapshot, flag, self.catalogue) or self.turned_off.get(flag):
            return why
        missing = listing(self.missing_gpu_targets, last="or")
        return f"the input does not show that {missing} was compiled" if missing else None

    @cached_property
    def turned_off(self) -> dict[str, str]:
        """The flags whose count fell because the commands turn them off, each with the cause in words."""
        found = {
            flag: self._how_turned_off(flag, allowance)
            for flag, allowance in self.budget.flags.items()
            if flag not in self.silenced and allowance.slack(self.sites.get(flag, ()))
        }
        return {flag: how for flag, how in found.items() if how}

    @cached_property
    def fatal_though_ignored(self) -> list[str]:
        """New flags that fail the build under -Werror, although all their sites are in ignored paths."""
        known = self.catalogue.flags_of(self.budget.compiler)
        if not (known and self.budget.ignore):
            return []
        counted = known.union(
            self.budget.flags, (site.label for site in self.budget.counted(self.snapshot.sites))
        )
        unseen = (site for site in self.snapshot.sites if site.flag and site.flag not in counted)
        return [
            flag
            for flag, sites in group_by_flag(unseen).items()
            # No warning is fatal in a survey, so look for -Werror in its commands.
            if any(site.is_fatal for site in sites)
            or (flag not in self.budget.suppress and self.snapshot.makes_fatal(flag))
        ]

    def units_with_flag_off(self, flag: str) -> int:
        """How many units have the flag turned off. Units in ignored paths do not count."""
        return sum(
            units
            for (options, compiler), units in self._commands.items()
            if turns_off(options, flag, compiler, self.catalogue)
        )

    @property
    def knows_targets(self) -> bool:
        """Whether the input shows every GPU target. One that printed no warning is only in the commands."""
        return bool(self.snapshot.targets) or self.snapshot.lists_every_unit

    @cached_property
    def missing_gpu_targets(self) -> list[str]:
        """The config's `gpu_targets` for which the input has no command and no warning."""
        wanted = () if self.target else self.budget.gpu_targets
        return [target for target in wanted if not self.has_target(target)]

    def has_target(self, target: str) -> bool:
        """Whether the input has a command or a warning for this GPU target."""
        return target in self.snapshot.targets_seen

    def _how_turned_off(self, flag: str, allowance: Allowance) -> str | None:
        if self.snapshot.lists_every_unit and is_number(flag) and not any(map(is_number, self.sites)):
            return "a survey does not run nvcc or cl.exe"
        with_budget = [target for target, sites in (allowance.targets or {}).items() if sites]
        unbuilt = [target for target in with_budget if self.snapshot.targets and not self.has_target(target)]
        unbuilt = unbuilt or (self.missing_gpu_targets if self.knows_targets else [])
        if unbuilt and not self.target:
            return f"nothing was compiled for {listing(unbuilt)}"
        off, units = self.units_with_flag_off(flag), len(self.snapshot.results)
        if off <= allowance.off_in:
            return None
        if off == sum(self._commands.values()) and self.snapshot.warning_options is not None:
            # If the flag has sites even so, a pragma turns it on, and the options hide nothing.
            return None if flag in self.sites else "the commands turn it off"
        # A unit that was added with the flag off hides no site that was counted before.
        was_on_in = (self.budget.units or 0) - allowance.off_in
        if units - off >= was_on_in:
            return None
        return f"the commands turn it off in {off:,} of {count(units, 'file')}"

    def _target_problems(self) -> Iterator[Problem]:
        # A survey has every command. If none of them names a GPU target, it compiled for the host only.
        is_known = self.snapshot.targets or (self.snapshot.lists_every_unit and self.target != "host")
        if self.target and is_known and not self.has_target(self.target):
            built = listing(sorted(self.snapshot.targets_seen)) or "host"
            yield Problem(f"nothing was compiled for {self.target}, only for {built}", ProblemKind.NO_TARGET)
        for flag, allowance in self.budget.flags.items():
            sites = self.sites.get(flag, ()) if allowance.targets is not None else ()
            if any(site.targets_uncertain for site in sites):
                mixed = f"the jobs' output is mixed, which hides the targets of {flag}; build with `make -O`"
                yield Problem(mixed, ProblemKind.NO_TARGET)

    @cached_property
    def _commands(self) -> Counter[tuple[tuple[str, ...], Compiler | None]]:
        """How many units have each pair of options and compiler, apart from those in ignored paths."""
        ignored = Patterns(self.budget.ignore)
        return Counter(
            (result.options, result.compiler or self.snapshot.compiler)
            for result in self.snapshot.results
            if result.options is not None and not (result.unit.source and ignored.match(result.unit.source))
        )

    @cached_property
    def silenced(self) -> Mapping[str, str]:
        """Each flag that the budget's suppressions hide, with the cause in words."""
        causes: dict[str, str] = {}
        for flag, entry in self.budget.suppress.items():
            if entry.mode == SILENCE:
                hidden = self.catalogue.descendants(flag) - set(entry.children or ())
                if (compiler := self.snapshot.main_compiler) and compiler.family == "gcc":
                    hidden |= self.catalogue.gcc_descendants(flag)
                causes |= dict.fromkeys(hidden, f"silencing {flag} hides it") | {flag: "it is silenced"}
        return causes

    @property
    def _units_by_name(self) -> int:
        """The units as release 0.1.0 counted them: a libtool unit once for each of its names."""
        if self.budget.units_exact:
            return 0
        return sum(result.unit.libtool_names or 1 for result in self.snapshot.results)
