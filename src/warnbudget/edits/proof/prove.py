"""Keeping, of some changes, those that trial compiles show to be harmless."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from warnbudget.compile.session import CompileSession
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof.fix_loop import FixLoop
from warnbudget.edits.proof.safety import EditSafety
from warnbudget.edits.proof.trial import TrialRunner, problem_of
from warnbudget.edits.reasons import Reason
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane
from warnbudget.model.site import Site
from warnbudget.model.snapshot import merge
from warnbudget.support.words import count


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
    """The changes must not overlap. Raises IncompleteError if a lane's own commands fail without them."""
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
    return ProvedEdits(loop.result, loop.refused, sites, *compilers_tried(runner), tuple(failures(runner)))


def compilers_tried(runner: TrialRunner) -> tuple[tuple[str, ...], frozenset[str]]:
    """The names of those that the proof holds for, and of those that it does not."""
    failed = (unit for unit, outcome in runner.failed.items() if not (outcome.skipped or unit.lane.is_own))
    unproved = frozenset(unit.lane.compiler.name for unit in failed)
    return tuple(sorted({unit.lane.compiler.name for unit in runner.first} - unproved)), unproved


def failures(runner: TrialRunner) -> Iterator[str]:
    """A remark for each lane that could not compile some units before any edit."""
    for lane in runner.lanes:
        outcomes = [outcome for unit, outcome in runner.failed.items() if unit.lane is lane]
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
