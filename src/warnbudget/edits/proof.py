"""Keeping, of some changes, those that trial compiles show to be harmless."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from warnbudget.compile.session import CompileSession
from warnbudget.edits.bench import Bench, problem_of
from warnbudget.edits.change import Change
from warnbudget.edits.draft import Draft
from warnbudget.edits.fix_loop import FixLoop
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
    bench = Bench(session, sources, lanes)
    refusals = {change: bench.refusal(each.path for each in change.splices) for change in changes}
    rounds = FixLoop(bench, (change for change, reason in refusals.items() if reason is None))
    rounds.refused |= {change: reason for change, reason in refusals.items() if reason}
    rounds.run()
    return proof_of(bench, rounds)


def proof_of(bench: Bench, rounds: FixLoop) -> ProvedEdits:
    sites = {
        lane: merge(
            trial.outcome.snapshot for unit, trial in rounds.latest.items() if unit.lane is lane
        ).sites
        for lane in bench.sites_before
    }
    remarks = []
    for lane in bench.sites_before:
        name, total = lane.compiler.name, len(lane.entries)
        if failed := [unit for unit in bench.failed if unit.lane is lane]:
            remarks.append(
                f"{name} fails on {len(failed):,} of {count(total, 'file')} before any edit, so nothing is "
                f"proved for it there. {problem_of(failed[0].before)}"
            )
        if skipped := sum(unit.lane is lane for unit in bench.skipped):
            remarks.append(f"{name} was not tried on {count(skipped, 'GPU file')}, which it cannot compile")
    unproved = frozenset(unit.lane.compiler.name for unit in bench.failed)
    proved = tuple(sorted({unit.lane.compiler.name for unit in bench.first} - unproved))
    return ProvedEdits(rounds.draft, rounds.refused, sites, proved, unproved, tuple(remarks))
