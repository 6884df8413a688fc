"""The loop that proposes changes, compiles them, and takes back those that do harm.

It ends when every unit that reads a change has compiled with exactly the changes that stay. Compiles are
slow, and most units read an edited header. So the loop first works on the few units that show a site to fix
or a harm, and compiles the others only when those have nothing left to do.
"""

import logging
import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from warnbudget.edits.drafts.change import Change, not_touching
from warnbudget.edits.drafts.draft import Draft, Origin
from warnbudget.edits.proof import safety
from warnbudget.edits.proof.blame import Blamed, HarmedTrial, blame
from warnbudget.edits.proof.layout import Layout
from warnbudget.edits.proof.safety import EditSafety, Harm, Harms
from warnbudget.edits.proof.trial import SiteIdentity, Trial, TrialRunner
from warnbudget.edits.reasons import Reason, Why
from warnbudget.experiment.lane import LaneUnit
from warnbudget.model.site import Site
from warnbudget.support.words import count, listing

# The type of `Offers.for_site`, which gives the next change to try for a site.
Offer = Callable[[Trial, Site, bool, Blamed], Change | Reason | None]
# The other units are compiled in this many batches, so that a harm which an early batch shows does not
# make the later batches compile twice.
_BATCHES = 4
_log = logging.getLogger(__name__)


class ProposedChange(NamedTuple):
    """In which round, on which unit and for which sites a change was proposed."""

    round: int
    unit: LaneUnit
    sites: dict[SiteIdentity, Site]


class FixLoop:
    def __init__(
        self,
        runner: TrialRunner,
        rules: EditSafety,
        changes: Sequence[Change] = (),
        offer: Offer | None = None,
        layout: Layout | None = None,
    ) -> None:
        """It starts with `changes`, which can come from anywhere. `offer` adds changes for the sites."""
        self._runner, self._rules, self._layout = runner, rules, layout
        self._offer: Offer = offer or (lambda *_: None)
        self._compares_code = offer is not None or not all(change.may_alter_code for change in changes)
        self.draft = runner.untouched.plus(changes)
        # The draft after clang-format. It is what gets written.
        self.result = self.draft
        self.refused: Blamed = {}
        self.proposals: dict[Change, ProposedChange] = {}
        self._latest: dict[LaneUnit, Trial] = {}
        self._round = 0
        # The trials that have no harm, and no site with a change to try.
        self._settled: dict[LaneUnit, Trial] = {}
        # For each new site, the changes that its unit had gained when it first printed.
        self._causes: dict[SiteIdentity, frozenset[Change]] = {}
        # The changes that were refused since the last `_drop_followers`.
        self._withdrawn: set[Change] = set()

    @property
    def latest(self) -> dict[LaneUnit, Trial]:
        """Each unit's last trial. The unit that has waited longest comes first."""
        untried = {unit: trial for unit, trial in self._runner.first.items() if unit not in self._latest}
        return untried | self._latest

    @property
    def _edit_count(self) -> str:
        return count(len(self.draft.changes), "edit")

    def run(self) -> None:
        while True:
            before = self.draft
            if units := self._stale(self._act_on_trials(), self.draft):
                step = (
                    f"Round {self._round}, {self._edit_count}"
                    if self._round
                    else f"Trying {self._edit_count}"
                )
                self._runner.name_step(f"{step}, {len(self.refused):,} refused" if self.refused else step)
                self._try(units, self.draft)
            elif self.draft is before and not self._prove_more():
                return

    def take_back_for(self, changed: Collection[str]) -> None:
        """Someone changed these files during the run. Take back each change whose proof read one of them.

        The proof of any other change in such a unit rested on those changes, so it goes too.
        """
        unproved, sources = set(changed), self.draft.sources
        while units := [unit for unit, trial in self._latest.items() if not unproved.isdisjoint(trial.reads)]:
            for trial in map(self._latest.pop, units):
                unproved |= trial.reads.intersection(trial.draft.contents)
                splices = (splice for change in trial.changes for splice in change.all_splices)
                unproved.update(sources.file(splice.path) for splice in splices)
        self._rules.changed_meanwhile = unproved
        self.draft = self.draft.minus(self.draft.reaching(unproved))
        self.result = self.result.minus(self.result.reaching(unproved))

    def answer(self, trial: Trial, site: Site, is_new: bool = False) -> Change | Reason | None:
        return self._offer(trial, site, is_new, self.refused)

    # Acting on trials.

    def _act_on_trials(self) -> list[LaneUnit]:
        """Refuse harmful changes, or else propose new ones. Returns the units to compile next."""
        unsettled = (trial for unit, trial in self.latest.items() if self._settled.get(unit) is not trial)
        trials = [trial for trial in unsettled if trial.holds_for(self.draft)]
        damaged = {trial: harms for trial in trials if (harms := self._rules.damage(trial))}
        if damaged:
            cases = [HarmedTrial(trial, harms, self._rules.damage) for trial, harms in damaged.items()]
            self._take_back(blame(self._runner, cases))
            return list(_covering({trial.unit: set(harms) for trial, harms in damaged.items()}))
        offers: dict[Trial, dict[Site, Change]] = {}
        new_sites: dict[Trial, Harms] = {}
        to_do: dict[LaneUnit, set[Hashable]] = {}
        for trial in trials:
            offers[trial], new_sites[trial] = self._offers_and_new_sites(trial)
            to_do[trial.unit] = {*offers[trial].values(), *new_sites[trial]}
            if not to_do[trial.unit]:
                self._settled[trial.unit] = trial
        if any(offers.values()):
            self._propose(offers)
        # New sites come last, since a later step of a cascade can remove one again.
        elif any(new_sites.values()):
            cases = [self._harmed_by_new_sites(trial, harms) for trial, harms in new_sites.items() if harms]
            self._take_back(blame(self._runner, cases))
        else:
            return self._drop_followers()
        return list(_covering(to_do))

    def _offers_and_new_sites(self, trial: Trial) -> tuple[dict[Site, Change], Harms]:
        """The sites that have a change to try, and the new sites that have none."""
        lane, new = trial.unit.lane, set(trial.new)
        claimed = self._runner.claimed(lane, trial.draft) if new else {}
        offers: dict[Site, Change] = {}
        harms: Harms = {}
        for site in trial.sites:
            is_new = bool(new) and site in new
            answer: Change | Reason | None
            if is_new and trial.identity(site).anchor(trial.draft) in claimed:
                answer = Reason(Why.STAYS, "the warning stays after the edit", None, lane.compiler)
            else:
                answer = self.answer(trial, site, is_new)
            if isinstance(answer, Change):
                offers[site] = answer
            elif is_new:
                identity = trial.identity(site)
                # If a compiler rejected the site's own fix, that is also the reason for what led to the site.
                reason = answer if answer and answer.compiler else safety.new_site(trial, site)
                harms[identity] = Harm(reason, identity.place if isinstance(identity.place, Origin) else None)
        return offers, harms

    def _propose(self, offers: Mapping[Trial, Mapping[Site, Change]]) -> None:
        sightings: dict[Change, dict[Hashable, tuple[Trial, Site]]] = {}
        # Where clang and gcc offer different edits for one place, clang's is made.
        for trial in sorted(offers, key=lambda trial: trial.unit.lane.compiler.family != "clang"):
            for site, change in offers[trial].items():
                sightings.setdefault(change, {}).setdefault((trial.unit.lane, site.key), (trial, site))
        self._round += 1
        # A change that touches another one is offered again in the next round, for the new text.
        accepted = list(not_touching(sightings))
        for change in accepted:
            seen = list(sightings[change].values())
            self._runner.claims[change] = [(trial.unit.lane, trial.identity(site)) for trial, site in seen]
            first_round = self.proposals[change].round if change in self.proposals else self._round
            sites = {trial.identity(site): site for trial, site in seen}
            self.proposals[change] = ProposedChange(first_round, seen[0][0].unit, sites)
        self.draft = self.draft.plus(accepted)

    def _harmed_by_new_sites(self, trial: Trial, new_sites: Harms) -> HarmedTrial:
        def harms_of(probe: Trial) -> Harms:
            if not probe.compiled:
                return self._rules.damage(probe)
            return {key: new_sites[key] for key in map(probe.identity, probe.new) if key in new_sites}

        likely = {change for site in trial.new for change in self._causes[trial.identity(site)]}
        return HarmedTrial(trial, new_sites, harms_of, likely)

    def _take_back(self, blamed: Blamed) -> None:
        for change, reason in blamed.items():
            _log.debug("refused an edit to %s: %s", change.splices[0].path, reason.sentence)
        self.refused |= blamed
        self._withdrawn.update(blamed)
        self.draft = self.draft.minus(blamed)

    def _drop_followers(self) -> list[LaneUnit]:
        """Take back each follower: a change that only fixed sites which a refused change had brought up.

        If such a site still prints, its change is proposed again.
        """
        gone, self._withdrawn = self._withdrawn, set()
        followers = []
        for change in self.draft.changes:
            sites = self.proposals[change].sites if change in self.proposals else ()
            if sites and all(gone.intersection(self._causes.get(site, ())) for site in sites):
                gone.add(change)
                followers.append(change)
        if followers:
            self.draft = self.draft.minus(gone)
        return list(dict.fromkeys(self.proposals[change].unit for change in followers))

    # Choosing what to compile.

    def _prove_more(self) -> bool:
        """Take the next step towards a proof on every unit. False when the proof is complete."""
        if self.draft.changes and self._runner.unsurveyed:
            self._runner.name_step("Surveying the other lanes")
            self._runner.survey(self._runner.unsurveyed)
            return True
        self._runner.name_step("Generating the code before the edits")
        if unproved := self._rules.unproved(self.draft):
            self._take_back(unproved)
            return True
        self.result = self._layout.formatted(self.draft) if self._layout else self.draft
        waiting = self._stale(self._runner.first, self.result)
        batch_size = max(2, math.ceil(len(self._runner.first) / _BATCHES))
        self._runner.name_step(f"Proving {self._edit_count}, {count(len(waiting), 'unit')} to go")
        trials = self._try(waiting[:batch_size], self.result)
        self._check_layout([trial for trial in trials if not trial.holds_for(self.draft)])
        return bool(waiting)

    def _check_layout(self, formatted: Sequence[Trial]) -> None:
        """Where a formatted trial shows a harm or a site, find out whether the formatting is the cause.

        If the unformatted text shows it too, the loop goes on from that text.
        """
        open_trials = [trial for trial in formatted if self._has_more_to_do(trial)]
        plain_trials = self._try([trial.unit for trial in open_trials], self.draft)
        for trial, plain in zip(open_trials, plain_trials, strict=True):
            if self._has_more_to_do(plain):
                continue
            if self._layout and (trial.new or self._rules.damage(trial)):
                self._layout.leave_out_what_harms(trial, self.draft)
            else:
                self._latest[trial.unit] = trial

    def _has_more_to_do(self, trial: Trial) -> bool:
        return bool(trial.new or self._rules.damage(trial) or self._offers_and_new_sites(trial)[0])

    def _stale(self, units: Iterable[LaneUnit], draft: Draft) -> list[LaneUnit]:
        """Those of the units whose last trial had other text than this draft has."""
        wanted = set(units)
        return [unit for unit, trial in self.latest.items() if unit in wanted and not trial.holds_for(draft)]

    def _try(self, units: Sequence[LaneUnit], draft: Draft) -> list[Trial]:
        if not units:
            return []
        first = self._runner.first
        _log.debug("trying %s on %s", self._edit_count, listing(unit.name for unit in units))
        # A unit that no change reaches any more is back at its first trial.
        reached = [unit for unit in units if not first[unit].holds_for(draft)]
        trials = {trial.unit: trial for trial in self._runner.run(reached, draft, self._compares_code)}
        for unit in units:
            previous = self._latest.pop(unit, first[unit])
            trial = self._latest[unit] = trials.get(unit, first[unit])
            gained = frozenset(trial.changes).difference(previous.changes)
            for site in trial.new:
                self._causes.setdefault(trial.identity(site), gained)
        return [self._latest[unit] for unit in units]


def _covering(to_do: Mapping[LaneUnit, set[Hashable]]) -> Iterator[LaneUnit]:
    """A few units that together show every change and harm in `to_do`. The one with most comes first."""
    waiting = {unit: shown for unit, shown in to_do.items() if shown}
    while waiting:
        best = max(waiting, key=lambda unit: len(waiting[unit]))
        covered = waiting[best]
        waiting = {unit: rest for unit, shown in waiting.items() if (rest := shown - covered)}
        yield best
