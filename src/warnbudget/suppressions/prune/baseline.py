"""One lane as it builds today, to compare with how it builds without some suppressions."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, cached_property

from warnbudget.budget.model import Budget
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.session import CompileSession
from warnbudget.experiment.lane import Lane
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import AT_LINK_TIME
from warnbudget.model.options import turns_off
from warnbudget.model.problem import Problem
from warnbudget.model.site import Site
from warnbudget.model.snapshot import merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.suppressions.prune.findings import IDLE, UNKNOWN, UNUSED, Judgement
from warnbudget.suppressions.prune.search import Revealed
from warnbudget.verdict.proof import FULL_BUILD_PERCENT, vouch


class Baseline:
    def __init__(self, session: CompileSession, lane: Lane, budget: Budget, catalogue: Catalogue) -> None:
        """`budget` is the lane's config, or what all configs share."""
        self._session, self.lane, self.budget, self.catalogue = session, lane, budget, catalogue
        # With nothing to look past, the commands stay those that `check -p` has cached.
        self.overrides = lane.overrides.without_generated_files() if budget.suppress else lane.overrides
        self.outcomes = session.each(lane.entries, self.overrides)
        self.snapshot = merge(each.snapshot for each in self.outcomes)
        proof = vouch(self.snapshot, budget, catalogue)
        self.problems: dict[Problem, None] = dict.fromkeys(
            filter(None, [*proof.of_the_input, proof.lacking_units(FULL_BUILD_PERCENT)])
        )
        # A build may have a second compiler beside its main one, such as gcc for its C files.
        self.compilers = self.snapshot.compilers or (lane.compiler,)
        self.known = frozenset[str]().union(*(catalogue.flags_of(each) or () for each in self.compilers))
        self.covered_by = cache(self._covered_by)

    def having(self, overrides: CompileOverrides) -> "Baseline":
        other = Baseline(
            self._session,
            replace(self.lane, overrides=overrides),
            replace(self.budget, suppress={}),
            self.catalogue,
        )
        self.problems |= other.problems
        other.problems = self.problems
        return other

    def new_sites(self, overrides: CompileOverrides, units: Collection[int]) -> Revealed:
        """The sites that these units have with this recipe, and do not have today."""
        outcomes = self._session.each([self.lane.entries[unit] for unit in units], overrides)
        revealed: dict[int, list[Site]] = {}
        for unit, outcome in zip(units, outcomes, strict=True):
            self.problems |= dict.fromkeys(outcome.snapshot.problems)
            before = {site.key for site in self.outcomes[unit].snapshot.sites}
            if sites := [site for site in outcome.snapshot.sites if site.key not in before]:
                revealed[unit] = sites
        return revealed

    def without_sites(self, flag: str) -> Judgement:
        """For a suppression that was not seen to hide anything."""
        if flag not in self.known and flag != "-Weverything":
            return Judgement(IDLE, f"{self.lane.compiler.name} does not know it")
        if self.snapshot.syntax_only and any(map(self.catalogue.needs_codegen, self.covered_by(flag))):
            return Judgement(UNKNOWN, "not judged without --codegen")
        if self.snapshot.has_gccs_lto and not AT_LINK_TIME.isdisjoint(self.covered_by(flag)):
            return Judgement(UNKNOWN, "not judged, as under -flto gcc finds it when it links")
        if self.problems:
            return Judgement(UNKNOWN, "not judged, as the survey is incomplete")
        if self._has_another_familys_commands and self._is_never_on(flag):
            name = self.lane.compiler.name
            return Judgement(
                UNKNOWN, f"these commands do not turn it on, but {name}'s own may. Add its build with -p"
            )
        return Judgement(UNUSED)

    @cached_property
    def _has_another_familys_commands(self) -> bool:
        """A project often gives gcc and clang different warnings."""
        recorded = {entry.compiler for entry in self.lane.entries} if self.lane.overrides.compiler else ()
        try:
            return any(ask(each).family != self.lane.compiler.family for each in recorded)
        except WarnbudgetError:
            return True

    def _is_never_on(self, flag: str) -> bool:
        """Even with every -Wno-x taken away."""
        commands = {result.options or () for result in self.snapshot.results}
        bare = ([word for word in each if not word.startswith("-Wno-")] for each in commands)
        return all(turns_off(each, flag, self.lane.compiler, self.catalogue) for each in bare)

    def _covered_by(self, flag: str) -> set[str]:
        """The flags that -Wno-x turns off, by the groups of the lane's own compilers."""
        return set[str]().union(*(self.catalogue.switched_by([flag], each) for each in self.compilers))
