"""What one lane prints today, and which flags it cannot give an answer about."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import Entry
from warnbudget.experiment.difference import is_whole
from warnbudget.experiment.experiment import Experiment, Outcomes
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.experiment.variant import Variant, with_source
from warnbudget.model.flags import AT_LINK_TIME
from warnbudget.model.options import turns_off
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_source
from warnbudget.support.words import listing
from warnbudget.suppressions.prune.findings import NOT_APPLICABLE, UNKNOWN, UNUSED, Judgement
from warnbudget.verdict.proof import FULL_BUILD_PERCENT, Proof


def survey_lanes(experiment: Experiment, lanes: Sequence[Lane], shared: Budget) -> list["LaneBaseline"]:
    """Compile every lane as it is. After a `check` it is all cached.

    `shared` has the keys that all configs share, for a lane that has no config.
    """
    experiment.baseline()
    baselines = [LaneBaseline(experiment, lane, lane.config or shared) for lane in lanes]
    for baseline in baselines:
        # A build that has gcc for C and clang for HIP is two lanes of one name, with one config.
        name = baseline.lane.name
        build = merge(other.snapshot for other in baselines if other.lane.name == name)
        baseline.problems |= dict.fromkeys(_missing_parts(name, build, baseline.budget))
    return baselines


class LaneBaseline:
    def __init__(self, experiment: Experiment, lane: Lane, budget: Budget) -> None:
        self.experiment, self.lane, self.budget = experiment, lane, budget
        recorded = experiment.baseline(experiment.units_of(lane))
        self.snapshot = merge(outcome.snapshot for outcome in recorded.values())
        # A file in a unity build may rely on a neighbour's pragma, so each is also compiled by itself.
        alone = experiment.baseline(experiment.add(replace(lane, entries=list(_included_sources(recorded)))))
        self.outcomes = recorded | {unit: outcome for unit, outcome in alone.items() if is_whole(outcome)}
        self.sites = merge(outcome.snapshot for outcome in self.outcomes.values()).sites
        self.reads = frozenset[str]().union(*(outcome.reads for outcome in self.outcomes.values()))
        self.known_flags = catalogue().flags_of(lane.compiler) or frozenset()
        # Problems such as a unit that fails to compile. With any, this lane cannot call a suppression unused.
        # The compiles of `new_sites` can add more.
        self.problems: dict[Problem, None] = {}
        # The flags that -Wno-x turns off in this lane's compiler: x and the members of its group.
        self.covered_by = cache(lambda flag: catalogue().switched_by([flag], lane.compiler))

    def new_sites(self, variant: Variant, units: Iterable[LaneUnit]) -> dict[LaneUnit, list[Site]]:
        """The sites that each unit has in the variant and lacks today."""
        differences = self.experiment.compare(variant, units)
        self.problems |= {problem: None for found in differences for problem in found.after.snapshot.problems}
        return {found.unit: found.new_sites for found in differences}

    def judge_without_sites(self, flag: str) -> Judgement:
        """For a suppression that hid nothing. It is unused only if this lane could have shown its sites."""
        name, covered = self.lane.compiler.name, self.covered_by(flag)
        if flag not in self.known_flags and flag != "-Weverything":
            return Judgement(NOT_APPLICABLE, f"{name} does not know it")
        if self.snapshot.syntax_only and any(map(catalogue().needs_codegen, covered)):
            return Judgement(UNKNOWN, "not judged without --codegen")
        if self.snapshot.has_gccs_lto and not AT_LINK_TIME.isdisjoint(covered):
            return Judgement(UNKNOWN, "not judged, as under -flto gcc finds it when it links")
        if self.problems:
            return Judgement(UNKNOWN, "not judged, as the survey is incomplete")
        if self._runs_another_familys_commands and self._is_never_on(flag):
            return Judgement(
                UNKNOWN, f"these commands do not turn it on, but {name}'s own may. Add its build with -p"
            )
        return Judgement(UNUSED)

    @cached_property
    def _runs_another_familys_commands(self) -> bool:
        """True for gcc on clang's commands. A project often turns on different warnings for the two."""
        recorded = {entry.compiler for entry in self.lane.entries} if self.lane.overrides.compiler else ()
        try:
            families = {self.experiment.session.compiler(command).family for command in recorded}
        except WarnbudgetError:
            return True
        return bool(families - {self.lane.compiler.family})

    def _is_never_on(self, flag: str) -> bool:
        """Whether every command leaves the flag off, even without its -Wno-x options."""
        commands = {result.options or () for result in self.snapshot.results}
        bare = ([word for word in command if not word.startswith("-Wno-")] for command in commands)
        return all(turns_off(command, flag, self.lane.compiler, catalogue()) for command in bare)


def _missing_parts(name: str, snapshot: Snapshot, config: Budget) -> Iterator[Problem]:
    """What this build lacks of the one that the config's numbers are for: files, or GPU targets."""
    proof = Proof(snapshot, config, catalogue())
    yield from filter(None, [*proof.of_the_input, proof.too_few_units(FULL_BUILD_PERCENT)])
    counted = {target for allowance in config.flags.values() for target in allowance.targets or ()}
    wanted = {*config.gpu_targets, *counted} - {"host"}
    if missing := sorted(target for target in wanted if not proof.has_target(target)):
        yield Problem(
            f"{name} does not build for {listing(missing)}, which the budget's numbers were taken on. "
            "A suppression may be needed only there",
            ProblemKind.MISSING_TARGET,
        )


def _included_sources(outcomes: Outcomes) -> Iterator[Entry]:
    """A command for each source file that a unit includes, and that has no command of its own."""
    compiled = {os.path.realpath(unit.entry.file) for unit in outcomes}
    for unit, outcome in outcomes.items():
        sources = sorted(filter(is_source, outcome.reads - compiled))
        yield from (with_source(unit.entry, source) for source in sources)
