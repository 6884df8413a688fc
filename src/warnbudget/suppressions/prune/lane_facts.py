"""What one lane prints today, and what its compiler knows."""

import os
from collections.abc import Iterable, Iterator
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
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_source
from warnbudget.suppressions.prune.findings import IDLE, UNKNOWN, UNUSED, Judgement


class LaneFacts:
    def __init__(self, experiment: Experiment, lane: Lane, budget: Budget) -> None:
        """`budget` is the lane's config, or else the keys that all configs share."""
        self.experiment, self.lane, self.budget = experiment, lane, budget
        recorded = experiment.baseline(experiment.units_of(lane), with_code=True)
        self.snapshot = merge(outcome.snapshot for outcome in recorded.values())
        # A file in a unity build may rely on a neighbour's pragma, so each is also tried by itself.
        included = replace(lane, entries=list(_included_sources(recorded)))
        alone = experiment.baseline(experiment.add(included), with_code=True)
        self.outcomes = recorded | {unit: outcome for unit, outcome in alone.items() if is_whole(outcome)}
        self.units = list(self.outcomes)
        self.sites = merge(outcome.snapshot for outcome in self.outcomes.values()).sites
        self.reads = frozenset[str]().union(*(outcome.reads for outcome in self.outcomes.values()))
        self.known = catalogue().flags_of(lane.compiler) or frozenset()
        # Why this lane cannot show that a suppression is unused. The search adds what goes wrong later.
        self.problems: dict[Problem, None] = {}
        self.covered_by = cache(self._covered_by)

    def new_sites(self, variant: Variant, units: Iterable[LaneUnit]) -> dict[LaneUnit, list[Site]]:
        """The sites that each unit has in the variant and lacks today."""
        differences = self.experiment.compare(variant, units)
        self.problems |= {problem: None for found in differences for problem in found.after.snapshot.problems}
        return {found.unit: found.new_sites for found in differences}

    def judge_without_sites(self, flag: str) -> Judgement:
        """The judgement on a suppression that was not seen to hide anything."""
        name, covered = self.lane.compiler.name, self.covered_by(flag)
        if flag not in self.known and flag != "-Weverything":
            return Judgement(IDLE, f"{name} does not know it")
        if self.snapshot.syntax_only and any(map(catalogue().needs_codegen, covered)):
            return Judgement(UNKNOWN, "not judged without --codegen")
        if self.snapshot.has_gccs_lto and not AT_LINK_TIME.isdisjoint(covered):
            return Judgement(UNKNOWN, "not judged, as under -flto gcc finds it when it links")
        if self.problems:
            return Judgement(UNKNOWN, "not judged, as the survey is incomplete")
        if self._has_another_familys_commands and self._is_never_on(flag):
            return Judgement(
                UNKNOWN, f"these commands do not turn it on, but {name}'s own may. Add its build with -p"
            )
        return Judgement(UNUSED)

    @cached_property
    def _has_another_familys_commands(self) -> bool:
        """A project often turns on different warnings for gcc and for clang."""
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

    def _covered_by(self, flag: str) -> set[str]:
        """The flags that -Wno-x turns off in this lane's compiler."""
        return catalogue().switched_by([flag], self.lane.compiler)


def _included_sources(outcomes: Outcomes) -> Iterator[Entry]:
    """A command for each source file that a unit includes, and that has no command of its own."""
    compiled = {os.path.realpath(unit.entry.file) for unit in outcomes}
    for unit, outcome in outcomes.items():
        sources = sorted(filter(is_source, outcome.reads - compiled))
        yield from (with_source(unit.entry, source) for source in sources)
