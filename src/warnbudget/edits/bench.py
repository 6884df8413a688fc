"""Compiling drafts on each lane, beside what the same units gave before any edit."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.session import CompileSession
from warnbudget.edits.change import Change
from warnbudget.edits.draft import Draft, Origin
from warnbudget.edits.reasons import Reason, Why
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane
from warnbudget.model.site import Site, SiteKey
from warnbudget.support.errors import IncompleteError
from warnbudget.support.words import count

_MOST_PROBLEMS = 5
_CHANGED_MEANWHILE = Reason(
    Why.CHANGED_MEANWHILE, "the file, or one compiled with it, changed while warnbudget ran; run again"
)


@dataclass(frozen=True, eq=False)
class LaneUnit:
    lane: Lane
    name: str
    before: Outcome


class SiteIdentity(NamedTuple):
    """Which site this is, in whatever draft it was printed."""

    label: str
    place: Origin | SiteKey

    def spot(self, draft: Draft) -> Hashable:
        return self.label, draft.spot(self.place) if isinstance(self.place, Origin) else self.place


@dataclass(frozen=True, eq=False)
class Trial:
    unit: LaneUnit
    draft: Draft
    outcome: Outcome
    # The sites that the lane did not have, and those that a change was meant to remove.
    new: Sequence[Site] = ()

    @property
    def compiled(self) -> bool:
        return _is_whole(self.outcome)

    @cached_property
    def reads(self) -> frozenset[str]:
        return self.unit.before.reads | self.outcome.reads

    @cached_property
    def changes(self) -> list[Change]:
        return self.draft.reaching(self.reads)

    def holds_for(self, draft: Draft) -> bool:
        ours, theirs = self.draft.contents, draft.contents
        return all(ours.get(file) == theirs.get(file) for file in self.reads & {*ours, *theirs})

    def mark(self, site: Site) -> SiteIdentity:
        return SiteIdentity(
            site.label, self.draft.origin(site, self.unit.lane.compiler, self.reads) or site.key
        )


class Bench:
    def __init__(self, session: CompileSession, sources: Sources, lanes: Sequence[Lane]) -> None:
        """Compiles everything as it is. Raises IncompleteError if a lane's own commands fail."""
        self.session, self.untouched = session, Draft(sources)
        self.first: dict[LaneUnit, Trial] = {}
        # The units that another compiler fails on as they are. Nothing can be proved with them.
        self.failed: list[LaneUnit] = []
        self.skipped: list[LaneUnit] = []
        self.sites_before: dict[Lane, dict[SiteIdentity, Site]] = {}
        # The sites that each change is meant to remove.
        self.claims: dict[Change, list[tuple[Lane, SiteIdentity]]] = {}
        # Files whose proof a change by someone else has made void.
        self.withheld: set[str] = set()
        self.reads = frozenset[str]()
        self.add(lanes)

    def add(self, lanes: Iterable[Lane]) -> None:
        for lane in lanes:
            self._begin(lane)
        self.reads = frozenset().union(*(trial.reads for trial in self.first.values()))

    def refusal(self, paths: Iterable[str]) -> Reason | None:
        """Why these files cannot all be edited, if they cannot."""
        sources = self.untouched.sources
        for path in paths:
            if sources.file(path) in self.withheld:
                return _CHANGED_MEANWHILE
            why = sources.refusal(path) or (None if sources.file(path) in self.reads else "is not compiled")
            if why:
                return Reason(Why.NOT_EDITABLE, f"the file {why}", path)
        return None

    def run(self, units: Iterable[LaneUnit], draft: Draft) -> list[Trial]:
        done = []
        for lane, group in groupby(sorted(units, key=self._lane_order), lambda unit: unit.lane):
            members, allowed = list(group), self._allowed(lane, draft)
            overrides = _overrides(lane, draft)
            outcomes = self.session.each(
                [unit.before.entry for unit in members], overrides, lane.compares_code
            )
            for unit, outcome in zip(members, outcomes, strict=True):
                trial = Trial(unit, draft, outcome)
                done.append(replace(trial, new=_beyond(trial, allowed)))
        return done

    def one(self, unit: LaneUnit, changes: Iterable[Change]) -> Trial:
        return self.run([unit], Draft(self.untouched.sources, changes))[0]

    def claimed(self, lane: Lane, draft: Draft) -> Counter[Hashable]:
        claims = (claim for change in draft.changes for claim in self.claims.get(change, ()))
        return Counter(mark.spot(draft) for its_lane, mark in claims if its_lane is lane)

    def _begin(self, lane: Lane) -> None:
        outcomes = self.session.each(lane.entries, _overrides(lane, self.untouched), lane.compares_code)
        if lane.is_own and (broken := [each for each in outcomes if not _is_whole(each)]):
            problems = [problem_of(each) for each in broken[:_MOST_PROBLEMS]]
            raise IncompleteError(
                f"no edit can be proved, as {count(len(broken), 'file')} of {len(outcomes):,} failed with "
                "warnings not fatal. Nothing was written." + "".join(f"\n  {each}" for each in problems)
            )
        sites = self.sites_before[lane] = {}
        for outcome in outcomes:
            unit = LaneUnit(lane, self.session.name_of(outcome.entry), outcome)
            if not _is_whole(outcome):
                (self.skipped if outcome.skipped else self.failed).append(unit)
                continue
            trial = self.first[unit] = Trial(unit, self.untouched, outcome)
            for site in outcome.snapshot.sites:
                mark = trial.mark(site)
                sites[mark] = sites[mark].joined(site) if mark in sites else site

    def _allowed(self, lane: Lane, draft: Draft) -> Counter[Hashable]:
        return Counter(mark.spot(draft) for mark in self.sites_before[lane]) - self.claimed(lane, draft)

    def _lane_order(self, unit: LaneUnit) -> int:
        return list(self.sites_before).index(unit.lane)


def problem_of(outcome: Outcome) -> str:
    return next(iter(outcome.snapshot.problems), f"{outcome.entry.file} did not compile")


def _overrides(lane: Lane, draft: Draft) -> CompileOverrides:
    file = draft.sources.file
    masks = [
        Change((each,)) for each in lane.masks if not draft.change_at(Origin(file(each.path), each.start))
    ]
    masked = Draft(draft.sources, [*draft.changes, *masks]) if masks else draft
    return replace(lane.overrides, contents={**lane.overrides.contents, **masked.contents})


def _is_whole(outcome: Outcome) -> bool:
    return outcome.compiled and outcome.snapshot.complete


def _beyond(trial: Trial, allowed: Counter[Hashable]) -> list[Site]:
    seen: Counter[Hashable] = Counter()
    beyond = []
    for site in trial.outcome.snapshot.sites:
        spot = trial.mark(site).spot(trial.draft)
        seen[spot] += 1
        if seen[spot] > allowed[spot]:
            beyond.append(site)
    return beyond
