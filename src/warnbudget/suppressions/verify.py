"""Proving suppressions by compiling with them, as the real build would: with -Werror, and generating code."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.budget.model import SILENCE, Budget
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.session import CompileSession
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.words import listing
from warnbudget.suppressions.entries import silenced_everywhere
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat
from warnbudget.suppressions.plan import Plan
from warnbudget.suppressions.reconfigure import language_of

_MOST_ROUNDS = 12
# Suppressing this would hide a bad option, whether it is the project's or ours.
_NEVER_ADDED = ("-Wunknown-warning-option",)


@dataclass(frozen=True)
class Attempt:
    """What one lane printed with the suppressions."""

    executable: str
    compiler: Compiler
    output: Snapshot
    # The flags that print although they are silenced.
    unsilenced: tuple[str, ...]
    lane: str

    @property
    def problems(self) -> tuple[str, ...]:
        return (
            *self.output.incomplete_because,
            *(f"{flag} is silenced and still prints" for flag in self.unsilenced),
        )


@dataclass(frozen=True)
class Verification:
    budget: Budget
    files: tuple[str, ...]
    files_in_project: int
    attempts: tuple[Attempt, ...]
    # (flag, the compiler that printed it) for each suppression that was added to make the files compile.
    added: tuple[tuple[str, str], ...]

    @property
    def passed(self) -> bool:
        return not any(attempt.problems for attempt in self.attempts)


class Verifier:
    def __init__(
        self,
        session: CompileSession,
        lanes: Sequence[Lane],
        output_format: OutputFormat,
        plan_for: Callable[[Budget], Plan],
        extend: Callable[[Budget, Sequence[str], Snapshot], Budget],
    ) -> None:
        """`extend` gives the budget with suppressions for these flags of this output."""
        self._format, self._plan_for, self._extend = output_format, plan_for, extend
        # gcc gets other options for C than for C++, so the experiment has a lane for each language.
        self._whole_lanes = {part: lane for lane in lanes for part in _by_language(lane)}
        self._experiment = Experiment(session, self._whole_lanes)

    def verify(self, budget: Budget, sites: Iterable[Site], not_to_hide: Collection[str]) -> Verification:
        """Compile the files that have these sites. Add suppressions until they pass or none may be added."""
        units = _units_that_print(sites, self._experiment.units)
        added: dict[str, str] = {}
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            plan = self._plan_for(budget)
            attempts = self._attempts(plan, units)
            # A child that is turned back on compiles, but its sites would then fail `check`.
            children = {child for flag in plan.entries for child in catalogue().descendants(flag)}
            extended = budget
            for attempt in attempts:
                shown = {
                    site.label for site in attempt.output.sites if site.is_fatal or site.label in children
                }
                found = sorted(filter(flags.can_be_suppressed, shown - {*not_to_hide, *_NEVER_ADDED}))
                extended = self._extend(extended, found, attempt.output)
                added = {flag: attempt.compiler.name for flag in found if flag not in budget.suppress} | added
            if extended == budget or not rounds_left:
                break
            budget = extended
        kept = tuple(sorted((flag, compiler) for flag, compiler in added.items() if flag in budget.suppress))
        every_file = {unit.name for unit in self._experiment.units}
        return Verification(
            budget, tuple(sorted({unit.name for unit in units})), len(every_file), attempts, kept
        )

    def _attempts(self, plan: Plan, units: Sequence[LaneUnit]) -> tuple[Attempt, ...]:
        outputs: dict[Lane, list[Snapshot]] = {}
        for unit, snapshot in self._compile(plan, units):
            outputs.setdefault(self._whole_lanes[unit.lane], []).append(snapshot)
        attempts = []
        for lane, snapshots in outputs.items():
            output = merge([*snapshots, Snapshot(remarks=tuple(self._options_that_may_win(lane, plan)))])
            executable = lane.overrides.compiler or lane.entries[0].compiler
            unsilenced = tuple(sorted(silenced_everywhere(plan.entries) & output.by_flag().keys()))
            attempts.append(Attempt(executable, lane.compiler, output, unsilenced, lane.name))
        return tuple(attempts)

    def _compile(self, plan: Plan, units: Sequence[LaneUnit]) -> Iterator[tuple[LaneUnit, Snapshot]]:
        """Generates code if this machine can, since a back-end warning also breaks a -Werror build."""
        text = self._format.render(plan).text
        suppressed = Variant(overrides=lambda lane: self._overrides(lane, plan, text))
        with_code = Variant(overrides=lambda lane: replace(suppressed.overrides(lane), codegen=True))
        outcomes = self._experiment.compile(with_code, units)
        errors = {unit: error for unit in units if (error := _driver_error(outcomes[unit].snapshot))}
        outcomes |= self._experiment.compile(suppressed, errors)
        for unit, outcome in outcomes.items():
            yield unit, outcome.snapshot
            if unit in errors and outcome.compiled:
                remark = (
                    f"{unit.lane.name} cannot generate code on this machine ({errors[unit]}), so a back-end "
                    "warning may still break its build. With --codegen that is a failure"
                )
                yield unit, Snapshot(remarks=(remark,))

    def _options_that_may_win(self, lane: Lane, plan: Plan) -> Iterator[str]:
        """We compiled with our options last. With meson and make, the project's own can come later."""
        if not self._format.variable or lane.compiler.family != "gcc":
            return
        undoing = {
            step.flag if step.action == SILENCE else f"-Werror={step.flag[2:]}" for step in plan.steps("gcc")
        }
        own = {word for entry in lane.entries for word in entry.arguments}
        if found := sorted(word for word in own if re.sub(r"=\d*$", "", word) in undoing):
            yield (
                f"{lane.name} has {listing(found)}, which gcc obeys if the build puts it after the generated "
                f"options. That order was not tried. If it still warns, put {self._format.variable} after it"
            )

    def _overrides(self, lane: Lane, plan: Plan, text: str) -> CompileOverrides:
        contents: dict[str, bytes] = {}

        def file_with(content: str) -> Path:
            # It is never written. Its name comes from its content, so the cache knows it the next time.
            digest = hashlib.sha256(content.encode()).hexdigest()[:16]
            path = Path(lane.entries[0].directory, f"warnbudget-{digest}")
            contents[str(path)] = content.encode()
            return path

        options = self._format.arguments(
            text, BuildCompiler(lane.compiler, language_of(lane.entries[0]), file_with)
        )
        return replace(
            lane.overrides,
            keep_fatal=True,
            # The database may hold the options that an earlier list gave to another compiler.
            without=frozenset(_options_we_may_have_added(plan)),
            without_our_mappings=True,
            extra=(*lane.overrides.extra, *options),
            contents=contents,
        )


def _driver_error(output: Snapshot) -> str | None:
    """The error of a compile that failed for no fault of the code, as when a GPU's linker is missing."""
    is_about_code = any(site.is_fatal for site in output.sites) or any(error.path for error in output.errors)
    return None if is_about_code or not output.errors else output.errors[0].message


def _by_language(lane: Lane) -> list[Lane]:
    entries: dict[str, list[Entry]] = {}
    for entry in lane.entries:
        entries.setdefault(language_of(entry), []).append(entry)
    return [replace(lane, entries=own, compares_code=False) for own in entries.values()]


def _units_that_print(sites: Iterable[Site], units: Sequence[LaneUnit]) -> list[LaneUnit]:
    """The units behind the sites. All units, if there is no site or the unit behind one is not known."""
    known = {unit.name for unit in units}
    names: set[str] = set()
    for source in {site.unit or site.path for site in sites}:
        if source is None:
            names.add(min(known))  # The site is about the command line, so any file shows it.
            continue
        # A log from another directory or checkout spells the start of the path differently.
        found = {source} & known or {name for name in known if Path(name).name == Path(source).name}
        if not found:
            return list(units)
        names |= found
    return [unit for unit in units if unit.name in names or not names]


def _options_we_may_have_added(plan: Plan) -> list[str]:
    """The options that this plan gives to any compiler.

    An option that turns on a flag which gcc also has is not listed, as it may be the project's own.
    """
    steps = [step for step in plan.steps() if not (step.restores and step.flag in catalogue().gcc_flags)]
    return [option for step in steps for family in ("clang", "gcc") for option in step.options(family)]
