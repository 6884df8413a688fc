"""Proving that the sources still build cleanly once their unused pragmas are deleted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof.prove import prove
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.source.pragmas import Pragma
from warnbudget.suppressions.prune.findings import UNUSED
from warnbudget.suppressions.prune.judge import ProjectJudge
from warnbudget.suppressions.prune.lane_judge import LaneJudge
from warnbudget.suppressions.prune.removal import removal


@dataclass(frozen=True)
class PragmaRemoval:
    pragmas: Sequence[Pragma]
    # The new content of each edited file, by real path.
    contents: Mapping[str, bytes]
    remarks: Sequence[str] = ()


def search_and_remove(judge: ProjectJudge, pragmas: Sequence[Pragma], sources: Sources) -> PragmaRemoval:
    """Run the judge's search, and delete what it finds unused among `pragmas`, the project's own.

    The search would end with a round that confirms its answer. Compiling the edited files confirms it just
    as well, so that is tried in its place. Only if it fails is each file's edit proved by itself.
    """
    judge.search(confirm=False)
    unused = _unused(judge)
    if not judge.problems and all(_is_simple(pragma, sources) for pragma in unused):
        contents = Draft(sources, _changes(unused, pragmas)).contents
        if _nothing_new_prints(judge, contents):
            return PragmaRemoval(unused, contents)
    judge.search()
    unused = [] if judge.problems else _unused(judge)
    return _proved_by_file(judge, unused, pragmas, sources) if unused else PragmaRemoval((), {})


def _unused(judge: ProjectJudge) -> list[Pragma]:
    return [pragma for pragma, finding in judge.pragmas() if finding.status == UNUSED]


def _is_simple(pragma: Pragma, sources: Sources) -> bool:
    return pragma.removable and _is_written_out(pragma) and sources.refusal(pragma.file.path) is None


def _is_written_out(pragma: Pragma) -> bool:
    """False for one that a macro call makes. Deleting that call may delete more than the pragma."""
    return pragma.file.text.startswith(("#", "_Pragma"), pragma.start)


def _changes(unused: Sequence[Pragma], pragmas: Sequence[Pragma]) -> list[Change]:
    by_file = {file: list(own) for file, own in groupby(pragmas, lambda pragma: pragma.file)}
    removable = groupby((pragma for pragma in unused if pragma.removable), lambda pragma: pragma.file)
    return [removal(set(own), by_file[file]) for file, own in removable]


def _nothing_new_prints(judge: ProjectJudge, contents: Mapping[str, bytes]) -> bool:
    """With these contents, and without the options and entries that were found unused."""
    flags = [finding.flag for finding in judge.flags() if finding.status == UNUSED]

    def variant(lane: LaneJudge) -> Variant:
        overrides = lane.overrides_without(flags)
        return Variant(contents, lambda _: overrides)

    def affected(lane: LaneJudge) -> list[LaneUnit]:
        return [
            unit
            for unit, outcome in lane.facts.outcomes.items()
            if unit in lane.units_with_hidden_sites or not outcome.reads.isdisjoint(contents)
        ]

    trials = {variant(lane): affected(lane) for lane in judge.lanes if flags or contents}
    differences = judge.lanes[0].facts.experiment.compare_all(trials)
    return all(found.compiled and not found.new_sites for own in differences.values() for found in own)


def _proved_by_file(
    judge: ProjectJudge, unused: Sequence[Pragma], pragmas: Sequence[Pragma], sources: Sources
) -> PragmaRemoval:
    compares_code = not all(_is_written_out(pragma) for pragma in unused if pragma.removable)
    lanes: list[Lane] = [
        replace(lane, entries=[unit.entry for unit in units], compares_code=compares_code and lane.is_own)
        for judged in judge.lanes
        for lane, units in groupby(judged.facts.units, lambda unit: unit.lane)
    ]
    proof = prove(judge.lanes[0].facts.experiment.session, sources, lanes, _changes(unused, pragmas))
    contents = proof.draft.contents
    remarks = [
        f"{change.splices[0].path} keeps its pragmas: {why.sentence}" for change, why in proof.refused.items()
    ]
    remarks += [
        f"{pragma.file.path}:{pragma.line} is kept, as its macro does more than ignore {pragma.flag}"
        for pragma in unused
        if not pragma.removable
    ]
    removed = [pragma for pragma in unused if pragma.removable and sources.file(pragma.file.path) in contents]
    return PragmaRemoval(removed, contents, remarks)
