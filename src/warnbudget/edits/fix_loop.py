"""Trying changes round by round, until every unit that reads one has compiled with exactly those that stay.

A compile is dear, and an edit to a header makes most units stale. So a round tries only the few units that
show the open questions, and the others take their turn when there are none.
"""

import logging
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from warnbudget.edits.attribute_probe import AttributeProbe
from warnbudget.edits.bench import Bench, LaneUnit, SiteIdentity, Trial
from warnbudget.edits.blame import Blame, Blamed, for_new_site
from warnbudget.edits.change import Change, without
from warnbudget.edits.draft import Draft
from warnbudget.edits.reasons import Reason, Why
from warnbudget.model.site import Site
from warnbudget.support.words import count, listing

# Given whether the site is new: what could be done about it, the best first, or why nothing can.
Offer = Callable[[Trial, Site, Draft, bool], Iterable[Change | Reason]]
# The turns that all the units are split into. An early find then spares the later turns a second compile.
_TURNS = 4
_log = logging.getLogger(__name__)


class Step(NamedTuple):
    """How a change came to be proposed."""

    round: int
    unit: LaneUnit
    sites: dict[SiteIdentity, Site]


class FixLoop:
    def __init__(self, bench: Bench, changes: Iterable[Change] = (), offer: Offer | None = None) -> None:
        self._bench, self._blame, self._offer = bench, Blame(bench), offer or (lambda *_: ())
        self._scouts = AttributeProbe(bench)
        self.draft = Draft(bench.untouched.sources, changes)
        self.refused: Blamed = {}
        self.steps: dict[Change, Step] = {}
        self.latest = dict(bench.first)
        # A round ends when changes are proposed. It can take many turns of compiling.
        self._round, self._turn = 0, 0
        # Trials that leave nothing to do, and never will.
        self._settled: dict[LaneUnit, Trial] = {}
        self._tried_in = dict.fromkeys(bench.first, 0)
        # For each new site, the changes that its unit had gained when it first printed.
        self._causes: dict[SiteIdentity, frozenset[Change]] = {}
        # Refused changes whose followers are still in the draft.
        self._withdrawn: set[Change] = set()

    def run(self) -> None:
        while True:
            before = self.draft
            units = self._stale(self._respond()) or self._next_turn()
            if units:
                self._try(units)
            elif self.draft is before:
                return

    def withhold(self, changed: Collection[str]) -> None:
        """Take back the changes whose proof rests on these files, and then those that rested on them."""
        void, size = set(changed), 0
        while len(void) > size:
            size = len(void)
            for unit, trial in self.latest.items():
                if not void.isdisjoint(trial.reads):
                    paths = (splice.path for change in trial.changes for splice in change.splices)
                    void.update(map(self.draft.sources.file, paths))
                    self.latest[unit] = self._bench.first[unit]
        self._bench.withheld = void
        self.draft = Draft(self.draft.sources, without(self.draft.changes, set(self.draft.reaching(void))))

    def answer(self, trial: Trial, site: Site, is_new: bool = False) -> Change | Reason | None:
        """The best change that is still open for the site, or why there is none."""
        reason = None
        for each in self._offer(trial, site, self.draft, is_new):
            if isinstance(each, Change) and each not in self.refused:
                return each
            reason = reason or (self.refused[each] if isinstance(each, Change) else each)
        return reason

    def _respond(self) -> list[LaneUnit]:
        """Act on the most pressing thing that the trials show. Returns the units to show how that went."""
        unsettled = (trial for unit, trial in self.latest.items() if self._settled.get(unit) is not trial)
        trials = [trial for trial in unsettled if trial.holds_for(self.draft)]
        damaged = {trial: damage for trial in trials if (damage := self._blame.damage(trial))}
        proposals: dict[Trial, dict[Site, Change]] = {}
        unwanted: dict[Trial, dict[Site, Reason]] = {}
        for trial in (each for each in trials if each not in damaged):
            proposals[trial], unwanted[trial] = self._weigh(trial)
        questions: dict[LaneUnit, set[Hashable]] = {
            trial.unit: {*proposals[trial].values(), *map(trial.mark, unwanted[trial])} for trial in proposals
        }
        self._settled |= {trial.unit: trial for trial in proposals if not questions[trial.unit]}
        if damaged:
            blamed = self._refuse(damaged, lambda trial: self._blame.for_damage(trial, damaged[trial]))
            questions |= {unit: {unit} for unit in blamed}
        elif any(proposals.values()):
            self._propose(proposals)
        # Only now, since a later step of the cascade can take a new site away again.
        elif any(unwanted.values()):
            self._refuse(filter(unwanted.get, unwanted), lambda trial: self._behind(trial, unwanted[trial]))
        else:
            return self._drop_followers()
        return list(_covering(questions))

    def _weigh(self, trial: Trial) -> tuple[dict[Site, Change], dict[Site, Reason]]:
        """The sites that have a change to try, and the new ones that have none."""
        lane, new = trial.unit.lane, set(trial.new)
        claimed = self._bench.claimed(lane, trial.draft) if new else {}
        proposals, unwanted = {}, {}
        for site in trial.outcome.snapshot.sites:
            is_new = bool(new) and site in new
            if is_new and trial.mark(site).spot(trial.draft) in claimed:
                unwanted[site] = Reason(Why.STAYS, "the warning stays after the edit", None, lane.compiler)
            elif isinstance(answer := self.answer(trial, site, is_new), Change):
                proposals[site] = answer
            elif is_new and answer and answer.compiler:
                unwanted[site] = answer  # Its own fix failed a proof, and so does what led to it.
            elif is_new:
                unwanted[site] = for_new_site(site, lane)
        return proposals, unwanted

    def _propose(self, proposals: Mapping[Trial, Mapping[Site, Change]]) -> None:
        printed: dict[Change, dict[Hashable, tuple[Trial, Site]]] = {}
        for trial, changes in proposals.items():
            for site, change in changes.items():
                printed.setdefault(change, {}).setdefault((trial.unit.lane, site.key), (trial, site))
        self._round += 1
        accepted = list(_apart(printed))
        for change in accepted:
            sightings = printed[change].values()
            self._bench.claims[change] = [(trial.unit.lane, trial.mark(site)) for trial, site in sightings]
            first = self.steps[change].round if change in self.steps else self._round
            sites = {trial.mark(site): site for trial, site in sightings}
            self.steps[change] = Step(first, next(iter(sightings))[0].unit, sites)
            if reason := self._scouts.refusal(change, self.draft):
                self.refused[change] = reason
        kept = [change for change in accepted if change not in self.refused]
        self.draft = Draft(self.draft.sources, [*self.draft.changes, *kept])

    def _behind(self, trial: Trial, sites: Mapping[Site, Reason]) -> Blamed:
        likely = {change for site in sites for change in self._causes[trial.mark(site)]}
        return self._blame.for_sites(trial, sites, likely)

    def _refuse(self, trials: Iterable[Trial], blame: Callable[[Trial], Blamed]) -> list[LaneUnit]:
        """A trial that an earlier refusal makes stale may have shown the same harm, so it waits."""
        units = []
        for trial in trials:
            if trial.holds_for(self.draft):
                blamed = blame(trial)
                for change, reason in blamed.items():
                    _log.debug("refused an edit to %s: %s", change.splices[0].path, reason.sentence)
                self.refused |= blamed
                self._withdrawn.update(blamed)
                self.draft = Draft(self.draft.sources, without(self.draft.changes, blamed))
                units.append(trial.unit)
        return units

    def _drop_followers(self) -> list[LaneUnit]:
        """Take back what may have followed from a refused change. What is still called for comes again."""
        gone, self._withdrawn = self._withdrawn, set()
        followers = []
        for change in self.draft.changes:
            marks = self.steps[change].sites if change in self.steps else ()
            if marks and all(gone.intersection(self._causes.get(mark, ())) for mark in marks):
                gone.add(change)
                followers.append(change)
        if followers:
            self.draft = Draft(self.draft.sources, without(self.draft.changes, gone))
        return list(dict.fromkeys(self.steps[change].unit for change in followers))

    def _stale(self, units: Iterable[LaneUnit]) -> list[LaneUnit]:
        return [unit for unit in units if not self.latest[unit].holds_for(self.draft)]

    def _next_turn(self) -> list[LaneUnit]:
        waiting = sorted(self._stale(self.latest), key=self._tried_in.__getitem__)
        return waiting[: max(2, -(-len(self.latest) // _TURNS))]

    def _try(self, units: Sequence[LaneUnit]) -> None:
        self._turn += 1
        edits = count(len(self.draft.changes), "edit")
        self._bench.session.title = f"Round {self._round}, {edits}" if self._round else f"Proving {edits}"
        _log.debug("%s: on %s", self._bench.session.title, listing(unit.name for unit in units))
        # A unit that no change reaches any more has nothing to blame, whatever it would print now.
        untouched = {
            unit: trial for unit in units if (trial := self._bench.first[unit]).holds_for(self.draft)
        }
        self.latest |= untouched
        for trial in self._bench.run((unit for unit in units if unit not in untouched), self.draft):
            gained = frozenset(trial.changes).difference(self.latest[trial.unit].changes)
            for site in trial.new:
                self._causes.setdefault(trial.mark(site), gained)
            self.latest[trial.unit], self._tried_in[trial.unit] = trial, self._turn


def _apart(changes: Collection[Change]) -> Iterator[Change]:
    """Those that touch no earlier one. The others wait for the text that this round leaves."""
    taken: dict[str, set[int]] = {}
    for change in changes:
        spans = [
            (taken.setdefault(each.path, set()), range(each.start, each.end + 1)) for each in change.splices
        ]
        if all(places.isdisjoint(span) for places, span in spans):
            for places, span in spans:
                places.update(span)
            yield change


def _covering(questions: Mapping[LaneUnit, set[Hashable]]) -> Iterator[LaneUnit]:
    """Few units that between them show every question."""
    waiting = {unit: each for unit, each in questions.items() if each}
    while waiting:
        best = max(waiting, key=lambda unit: len(waiting[unit]))
        shown = waiting[best]
        waiting = {unit: rest for unit, each in waiting.items() if (rest := each - shown)}
        yield best
