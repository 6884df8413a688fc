"""A trial is one unit compiled with a draft. This runs trials through the experiment.

The experiment matches sites by line, since it has only two versions of a file. A draft knows its edits, so
here sites are matched byte by byte.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.session import CompileSession
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft, Origin
from warnbudget.edits.sources import Sources
from warnbudget.experiment.difference import Difference, is_whole
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.model.site import Site, SiteKey
from warnbudget.support.errors import IncompleteError
from warnbudget.support.words import count

_MOST_PROBLEMS = 5
# These change how gcc counts columns. They are left out, since we find a site's byte from its column.
_COLUMN_OPTIONS = ("-fdiagnostics-column-", "-ftabstop=")


class SiteIdentity(NamedTuple):
    """A site's key that survives edits."""

    label: str
    place: Origin | SiteKey

    def anchor(self, draft: Draft) -> Hashable:
        """A coarser key, which is the same for all the places of one change. See `Draft.anchor`."""
        return self.label, draft.anchor(self.place) if isinstance(self.place, Origin) else self.place


@dataclass(frozen=True, eq=False)
class Trial:
    unit: LaneUnit
    draft: Draft
    outcome: Outcome
    # The real paths that the unit reads, before the edits or after them.
    reads: frozenset[str]
    # None where the code was not compared.
    difference: Difference | None = None
    # The sites that the lane did not have, and those that a change should have removed.
    new: Sequence[Site] = ()

    @property
    def compiled(self) -> bool:
        return is_whole(self.outcome)

    @property
    def sites(self) -> Sequence[Site]:
        return self.outcome.snapshot.sites

    @cached_property
    def changes(self) -> list[Change]:
        return self.draft.reaching(self.reads)

    def holds_for(self, draft: Draft) -> bool:
        """Whether the unit reads the same text in that draft, so that this trial is its result too."""
        ours, theirs = self.draft.contents, draft.contents
        return all(ours.get(file) == theirs.get(file) for file in self.reads & {*ours, *theirs})

    def identity(self, site: Site) -> SiteIdentity:
        origin = self.draft.origin(site, self.unit.lane.compiler, self.reads)
        return SiteIdentity(site.label, origin or site.key)


class TrialRunner:
    def __init__(
        self, session: CompileSession, sources: Sources, lanes: Sequence[Lane], keep_going: bool = False
    ) -> None:
        """It compiles nothing yet. With `keep_going`, a unit that fails on its own lane is passed over."""
        self.sources, self.lanes, self._keep_going = sources, lanes, keep_going
        self.untouched = Draft(sources)
        self._column_options = {
            lane: {
                word for entry in lane.entries for word in entry.arguments if word.startswith(_COLUMN_OPTIONS)
            }
            for lane in lanes
        }
        self.experiment = Experiment(session, lanes, self._variant(self.untouched))
        # The trial without edits of each unit that has been surveyed and compiles.
        self.first: dict[LaneUnit, Trial] = {}
        # The units that fail before any edit, or whose language the compiler lacks.
        self.failed: dict[LaneUnit, Outcome] = {}
        self.reads: set[str] = set()
        self.sites_before: dict[Lane, dict[SiteIdentity, Site]] = {lane: {} for lane in lanes}
        # The sites that each change is meant to remove.
        self.claims: dict[Change, list[tuple[Lane, SiteIdentity]]] = {}
        # `sites_before`, and the sites that print only while code is generated.
        self._old_sites: dict[Lane, set[SiteIdentity]] = {lane: set() for lane in lanes}

    @property
    def unsurveyed(self) -> list[LaneUnit]:
        return [unit for unit in self.experiment.units if unit not in self.first and unit not in self.failed]

    @property
    def failed_on_own_lane(self) -> list[LaneUnit]:
        return [unit for unit in self.failed if unit.lane.is_own]

    def name_step(self, title: str) -> None:
        """What the progress line calls the next compiles. It counts only those, so say how far the run is."""
        self.experiment.session.title = title

    def survey(self, units: Iterable[LaneUnit]) -> list[Trial]:
        """Compile these units as they are, without code. After a `check` the cache has them all.

        Raises IncompleteError if one fails on its own lane.
        """
        wanted = [unit for unit in units if unit not in self.first and unit not in self.failed]
        outcomes = self.experiment.baseline(wanted)
        broken = [outcome for unit, outcome in outcomes.items() if unit.lane.is_own and not is_whole(outcome)]
        if broken and not self._keep_going:
            raise BrokenBuildError(
                f"no edit can be proved, as {count(len(broken), 'file')} of {len(outcomes):,} failed with "
                "warnings not fatal. Nothing was written."
                + "".join(f"\n  {problem_of(outcome)}" for outcome in broken[:_MOST_PROBLEMS])
            )
        for unit, outcome in outcomes.items():
            if is_whole(outcome):
                self._remember(Trial(unit, self.untouched, outcome, outcome.reads))
            else:
                self.failed[unit] = outcome
        return [self.first[unit] for unit in outcomes if unit in self.first]

    def run(self, units: Iterable[LaneUnit], draft: Draft, with_code: bool = True) -> list[Trial]:
        """One trial for each of these surveyed units, in order."""
        units, variant = list(units), self._variant(draft)
        compared = [unit for unit in units if with_code and unit.lane.compares_code]
        differences = {found.unit: found for found in self.experiment.compare(variant, compared)}
        outcomes = self.experiment.compile(variant, (unit for unit in units if unit not in differences))
        for unit, difference in differences.items():
            outcomes[unit] = difference.after
            self._old_sites[unit.lane].update(
                map(self.first[unit].identity, difference.before.snapshot.sites)
            )
        allowed = {lane: self._allowed(lane, draft) for lane in {unit.lane for unit in units}}
        trials = []
        for unit in units:
            reads = self.first[unit].reads | outcomes[unit].reads
            trial = Trial(unit, draft, outcomes[unit], reads, differences.get(unit))
            trials.append(replace(trial, new=_sites_beyond(trial, allowed[unit.lane])))
        return trials

    def compare(self, unit: LaneUnit, one: Draft, other: Draft) -> Difference:
        experiment = Experiment(self.experiment.session, [], base=self._variant(one))
        return experiment.compare(self._variant(other), [unit])[0]

    def claimed(self, lane: Lane, draft: Draft) -> Counter[Hashable]:
        """The anchors of the sites that the draft's changes are meant to remove from this lane."""
        claims = (claim for change in draft.changes for claim in self.claims.get(change, ()))
        return Counter(identity.anchor(draft) for claimed_on, identity in claims if claimed_on is lane)

    def compilers_tried(self) -> tuple[tuple[str, ...], frozenset[str]]:
        """The names of those that the proof holds for, and of those that it does not."""
        failed = (unit for unit, outcome in self.failed.items() if not (outcome.skipped or unit.lane.is_own))
        unproved = frozenset(unit.lane.compiler.name for unit in failed)
        return tuple(sorted({unit.lane.compiler.name for unit in self.first} - unproved)), unproved

    def failure_remarks(self) -> Iterator[str]:
        """One for each lane that could not compile some units before any edit."""
        for lane in self.lanes:
            outcomes = [outcome for unit, outcome in self.failed.items() if unit.lane is lane]
            if failed := [outcome for outcome in outcomes if not outcome.skipped]:
                effect = (
                    "no file that those may include was edited"
                    if lane.is_own
                    else "nothing is proved for it there"
                )
                yield (
                    f"{lane.name} fails on {len(failed):,} of {count(len(lane.entries), 'file')} before any "
                    f"edit, so {effect}. {problem_of(failed[0])}"
                )
            if skipped := len(outcomes) - len(failed):
                yield f"{lane.name} was not tried on {count(skipped, 'GPU file')}, which it cannot compile"

    def _remember(self, trial: Trial) -> None:
        lane = trial.unit.lane
        self.first[trial.unit] = trial
        self.reads |= trial.reads
        sites = self.sites_before[lane]
        for site in trial.sites:
            identity = trial.identity(site)
            sites[identity] = sites[identity].joined(site) if identity in sites else site
            self._old_sites[lane].add(identity)

    def _variant(self, draft: Draft) -> Variant:
        @cache
        def overrides(lane: Lane) -> CompileOverrides:
            masks = [
                Change((mask,))
                for mask in lane.masks
                if not draft.change_at(Origin(self.sources.file(mask.path), mask.start))
            ]
            masked, own = draft.plus(masks) if masks else draft, lane.overrides
            without = own.without | self._column_options[lane]
            return replace(own, contents={**own.contents, **masked.contents}, without=without)

        return Variant(overrides=overrides)

    def _allowed(self, lane: Lane, draft: Draft) -> Counter[Hashable]:
        """How many sites each anchor may have with this draft: the old ones, less those that it fixes."""
        old = Counter(identity.anchor(draft) for identity in self._old_sites[lane])
        return old - self.claimed(lane, draft)


class BrokenBuildError(IncompleteError):
    """A unit fails with its own command, before any edit."""


def problem_of(outcome: Outcome) -> str:
    return next(iter(outcome.snapshot.problems), f"{outcome.entry.file} did not compile")


def _sites_beyond(trial: Trial, allowed: Counter[Hashable]) -> list[Site]:
    seen: Counter[Hashable] = Counter()
    beyond = []
    for site in trial.sites:
        anchor = trial.identity(site).anchor(trial.draft)
        seen[anchor] += 1
        if seen[anchor] > allowed[anchor]:
            beyond.append(site)
    return beyond
