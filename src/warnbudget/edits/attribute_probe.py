"""Learning from one edit that another compiler rejects an attribute, before a cascade is built on it."""

from warnbudget.edits.bench import Bench, LaneUnit
from warnbudget.edits.blame import for_new_site, in_own_text
from warnbudget.edits.change import Change
from warnbudget.edits.draft import Draft
from warnbudget.edits.reasons import Reason
from warnbudget.edits.writers.attributes import inserted_by
from warnbudget.experiment.lane import Lane


class AttributeProbe:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._answers: dict[tuple[Lane, str], Reason | None] = {}

    def refusal(self, change: Change, draft: Draft) -> Reason | None:
        """None proves nothing: the change still has to pass every trial."""
        for attribute in inserted_by(change):
            files = {draft.sources.file(splice.path) for splice in change.splices}
            for unit, trial in self._bench.first.items():
                if unit.lane.is_own or files.isdisjoint(trial.reads):
                    continue
                if (unit.lane, attribute) not in self._answers:
                    self._answers[unit.lane, attribute] = self._rejection(unit, change, draft)
                if reason := self._answers[unit.lane, attribute]:
                    return reason
        return None

    def _rejection(self, unit: LaneUnit, change: Change, draft: Draft) -> Reason | None:
        """Only a complaint that the attribute is unknown holds for its other uses too."""
        trial = self._bench.one(unit, [*draft.changes, change])
        complaints = ((site, for_new_site(site, unit.lane)) for site in trial.new)
        return in_own_text(trial, (each for each in complaints if each[1].is_unknown_syntax)).get(change)
