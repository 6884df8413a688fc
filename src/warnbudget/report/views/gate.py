"""A verdict, put in the words and the order that every format of `check` shares."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.model.problem import Kind
from warnbudget.model.site import Diagnostic, Site, SiteKey
from warnbudget.project.inputs import Input
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count
from warnbudget.verdict import model
from warnbudget.verdict.model import FlagResult, Verdict
from warnbudget.verdict.proof import Proof

if TYPE_CHECKING:
    from warnbudget.project.new_sites import NewSites
    from warnbudget.vcs.changes import Changes

TITLES = {
    model.PASS: "PASS",
    model.OVER: "OVER BUDGET",
    model.AVALANCHE: "AVALANCHE",
    model.INCOMPLETE: "INCOMPLETE",
}


@dataclass(frozen=True, eq=False)
class Gate:
    verdict: Verdict
    invocation: Invocation
    today: date
    lanes: BudgetConfigs
    # The git ref that new sites were found from, when there was no baseline.
    since: str | None = None
    changes: "Changes | None" = None
    novelty: "NewSites | None" = None

    @property
    def config(self) -> str:
        return self.verdict.budget.config

    @property
    def subject(self) -> str:
        return "survey" if self.verdict.snapshot.lists_every_unit else "log"

    @property
    def proof(self) -> Proof:
        assert self.verdict.proof is not None
        return self.verdict.proof

    @property
    def title(self) -> str:
        verdict = self.verdict
        if verdict.status == model.PASS and not verdict.complete:
            return "UNPROVED"
        only_expired = verdict.expired and not self.failing
        return "EXPIRED" if verdict.status == model.OVER and only_expired else TITLES[verdict.status]

    @property
    def remarks(self) -> list[str]:
        verdict = self.verdict
        remarks = [*verdict.snapshot.remarks, *verdict.remarks]
        if verdict.status == model.PASS:
            remarks += [f"allowed: {reason}" for reason in verdict.incomplete_because]
        if verdict.another_compiler and not verdict.over and verdict.budget.compiler:
            remark = f"the {self.subject} is not from the budget's {verdict.budget.compiler.name}"
            remarks.append(remark + self._how_to_add_a_lane())
        return remarks

    def _how_to_add_a_lane(self) -> str:
        """A bump that adds no warning has no failing screen to say how it is recorded."""
        theirs = self.verdict.snapshot.main_compiler
        known = {lane.compiler.name for lane in self.lanes if lane.compiler}
        if theirs is None or theirs.name in known or not self.can_accept:
            return ""
        return f". `init --config {self.lanes.name_for(theirs)}` on it gives {theirs.name} a lane of its own"

    @property
    def failing(self) -> list[FlagResult]:
        return [result for result in self.verdict.over if result.fails]

    @property
    def summary(self) -> str:
        verdict = self.verdict
        if verdict.status == model.AVALANCHE:
            return self._avalanche()
        if len(self.failing) == 1:
            return self.standing(self.failing[0])
        if self.failing:
            excess = sum(each.excess for each in self.failing)
            return f"{len(self.failing)} flags are over by {self._sites(excess)}"
        if verdict.expired:
            return f"{count(len(verdict.expired), 'date')} in the budget passed"
        if verdict.fails_on_new:
            return f"{count(len(self.new_keys), 'new site')}, and --fail-on-new allows none"
        if verdict.slack_failures:
            return f"the budget is {count(self.slack, 'site')} too high, and --strict allows no slack"
        if verdict.status == model.INCOMPLETE:
            return f"nothing is over budget, but this {self.subject} cannot vouch for the build"
        return self._passed()

    @property
    def slack(self) -> int:
        return sum(result.slack for result in self.verdict.flags)

    def standing(self, result: FlagResult) -> str:
        overruns = [each for each in result.overruns if not each.target] or result.overruns[:1]
        if len(overruns) > 1:
            return f"{result.flag}: over by {self._sites(result.excess)} in {len(overruns):,} of its paths"
        sites, budget, where = len(result.sites), result.budget, ""
        for overrun in overruns:
            sites, budget = overrun.sites, overrun.budget
            if overrun.target:
                where = f" on {overrun.target}"
            elif sites < len(result.sites) or budget < result.budget:
                where = f" in {overrun.pattern}" if overrun.pattern else " outside its paths"
        return f"{result.flag}: {self._sites(sites)}{where}, budget {budget:,}"

    def _sites(self, number: int) -> str:
        return f"{'' if self.verdict.complete else 'at least '}{count(number, 'site')}"

    @cached_property
    def new_keys(self) -> frozenset[SiteKey]:
        return frozenset(site.key for site in self.verdict.new_sites or ())

    @cached_property
    def culprits(self) -> list[Site]:
        """The sites to show an author: the new ones, and where none is known, the likeliest."""
        over = self.verdict.over
        place = {site.key: index for index, result in enumerate(over) for site in result.suspects}
        new = sorted(self.verdict.new_sites or (), key=lambda site: place.get(site.key, len(over)))
        explained = {site.label for site in new if site.key in place}
        # Each flag's likeliest first, so that one long list does not crowd out the others.
        ranked = [
            (turn, site)
            for result in over
            if result.flag not in explained
            for turn, site in enumerate(sorted(result.suspects, key=self._distance))
        ]
        return [*new, *(site for _, site in sorted(ranked, key=lambda pair: pair[0]))]

    @cached_property
    def all_sites(self) -> list[Site]:
        """Culprits first, so that a limit cuts the others."""
        first = {site.key for site in self.culprits}
        rest = (site for result in self.verdict.flags for site in result.sites if site.key not in first)
        return [*self.culprits, *rest]

    @cached_property
    def blamed_keys(self) -> frozenset[SiteKey]:
        """The culprits that fail the check."""
        failing = {site.key for result in self.failing for site in result.suspects}
        if self.verdict.fails_on_new:
            failing |= self.new_keys
        return frozenset(site.key for site in self.culprits) & failing

    @property
    def novelty_is_exact(self) -> bool:
        """Whether the new sites come from comparing two builds, and not from the lines that changed."""
        return self.novelty is not None and self.novelty.is_exact

    @property
    def fixed_sites(self) -> tuple[Site, ...]:
        return self.novelty.fixed if self.novelty else ()

    @property
    def placed(self) -> Input | None:
        return self.novelty.placed if self.novelty else None

    @property
    def fixable(self) -> list[Site]:
        """The sites of failing flags for which the compiler offers its own fix."""
        return [site for result in self.failing for site in result.suspects if site.has_own_fixit]

    def changed_note(self, site: Site) -> Diagnostic | None:
        """For a site on an untouched line, the changed line that led there, such as an instantiation."""
        if self.changes is None or self.changes.touch(site):
            return None
        return next(filter(self.changes.touch, (*site.notes, *site.chain)), None)

    @property
    def is_foreign(self) -> bool:
        """Whether the input is from an older compiler than the budget's, or from another make."""
        ours, theirs = self.verdict.budget.compiler, self.verdict.snapshot.main_compiler
        return bool(ours and theirs and ours.differs_from(theirs) and not theirs.may_succeed(ours))

    @property
    def has_debt(self) -> bool:
        return bool(self.lanes.debt)

    @property
    def has_werror(self) -> bool:
        snapshot = self.verdict.snapshot
        in_commands = any("-Werror" in each for each in snapshot.warning_options or ())
        return (
            in_commands
            or any(site.is_fatal for site in snapshot.sites)
            or self.invocation.generated.demotes_budgeted
        )

    @property
    def can_raise(self) -> bool:
        """Whether `update --no-lower` would take this input."""
        return all(each.kind in (Kind.TURNED_OFF, Kind.UNPLACED) for each in self.verdict.incomplete_because)

    @property
    def can_accept(self) -> bool:
        """Whether `update --accept-new` would."""
        return self.can_raise and not self.proof.lacking_units(100)

    @property
    def can_update(self) -> bool:
        return self.can_accept and not self.verdict.another_compiler

    def _distance(self, site: Site) -> int:
        return self.changes.distance(site) if self.changes else 0

    def _avalanche(self) -> str:
        results = [result for result in self.failing if result.cause != model.CODE]
        new = sum(result.cause == model.NEW_FLAG for result in results)
        budget = self.verdict.budget
        compiler = budget.bumped_from or budget.compiler
        kinds = [f"{count(new, 'flag')} that {compiler.name} does not have"] if new and compiler else []
        if others := len(results) - new:
            grew = "grew with the compiler" if self.verdict.another_compiler else "the budget does not list"
            kinds.append(f"{count(others, 'flag')} that {grew}")
        return f"{' and '.join(kinds)}: {self._sites(sum(each.excess for each in results))}"

    def _passed(self) -> str:
        results = self.verdict.flags
        text = self._sites(sum(len(each.sites) for each in results))
        text += f", budget {sum(each.budget for each in results):,}" + f" ({self.config})" * (
            len(self.lanes) > 1
        )
        if excused := self.verdict.over:
            return f"{text}; {count(len(excused), 'new flag')} reported only (action: propose)"
        if not self.verdict.complete:
            return f"{text}; the {self.subject} is incomplete, as allowed"
        if not (self.slack and self.can_update):
            return text
        ran = self.invocation
        is_short = ran.given.build or (len(ran.given.names) == 1 and not ran.read_a_pipe)
        update = ran.on_input("update") if is_short else "warnbudget update LOG"
        return f"{text}; `{update}` locks in {self.slack:,} fewer"
