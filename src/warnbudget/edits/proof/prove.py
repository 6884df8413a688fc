"""Proving edits that do not come from `fix`, such as the pragmas that `prune` removes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from warnbudget.compile.session import CompileSession
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof.fix_loop import FixLoop
from warnbudget.edits.proof.safety import EditSafety
from warnbudget.edits.proof.trial import TrialRunner
from warnbudget.edits.reasons import Reason
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane
from warnbudget.model.site import Site
from warnbudget.model.snapshot import merge


@dataclass(frozen=True)
class ProvedEdits:
    # Its changes are those that were kept.
    draft: Draft
    refused: Mapping[Change, Reason]
    # What each lane prints with the draft.
    sites: Mapping[Lane, tuple[Site, ...]]
    # The names of the compilers that took part, and of those that failed on some unit before any edit.
    proved_on: tuple[str, ...]
    unproved_on: frozenset[str]
    remarks: tuple[str, ...]


def prove(
    session: CompileSession, sources: Sources, lanes: Sequence[Lane], changes: Iterable[Change]
) -> ProvedEdits:
    """Keep those of the changes that do no harm. They must not overlap.

    Raises IncompleteError if a lane's own commands fail without them.
    """
    runner = TrialRunner(session, sources, lanes)
    runner.survey(runner.unsurveyed)
    rules = EditSafety(runner)
    refusals = {change: rules.file_refusal(splice.path for splice in change.splices) for change in changes}
    loop = FixLoop(runner, rules, [change for change, reason in refusals.items() if reason is None])
    loop.refused |= {change: reason for change, reason in refusals.items() if reason}
    loop.run()
    sites = {
        lane: merge(trial.outcome.snapshot for unit, trial in loop.latest.items() if unit.lane is lane).sites
        for lane in lanes
    }
    return ProvedEdits(
        loop.result, loop.refused, sites, *runner.compilers_tried(), tuple(runner.failure_remarks())
    )
