"""Deleting the unused pragmas from the sources, once compiles have shown that nothing new prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof.prove import prove
from warnbudget.edits.sources import Sources
from warnbudget.experiment.coverage.markers import Marker, reached_markers
from warnbudget.experiment.lane import LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.source.pragmas import Pragma
from warnbudget.suppressions.prune.all_lanes import ProjectSearch
from warnbudget.suppressions.prune.deletion import deletion
from warnbudget.suppressions.prune.findings import UNUSED
from warnbudget.suppressions.prune.one_lane import LaneSearch
from warnbudget.suppressions.prune.pragma_scope import PragmaScope


@dataclass(frozen=True)
class PragmaRemoval:
    pragmas: Sequence[Pragma] = ()
    # The new content of each edited file, by real path.
    contents: Mapping[str, bytes] = field(default_factory=dict)
    remarks: Sequence[str] = ()


def search_and_remove(search: ProjectSearch, pragmas: Sequence[Pragma], sources: Sources) -> PragmaRemoval:
    """Run the search, and delete what it finds unused among `pragmas`, the project's own.

    The search would end with a round that confirms its answer. Compiling the edited files confirms it just
    as well, so that is tried in its place. Only if it fails is each file's edit proved by itself.
    """
    search.run(confirm=False)
    unused, remarks = _deletable(search, sources)
    is_plain = not any(_is_macro_call(pragma) or sources.refusal(pragma.file.path) for pragma in unused)
    if is_plain and not (remarks or search.problems):
        contents = Draft(sources, _changes(unused, pragmas)).contents
        if _nothing_new_prints(search, contents):
            return PragmaRemoval(unused, contents, remarks)
    search.run()
    unused, remarks = _deletable(search, sources)
    if search.problems or not unused:
        return PragmaRemoval(remarks=remarks)
    proved = _proved_by_file(search, unused, pragmas, sources)
    return replace(proved, remarks=[*remarks, *proved.remarks])


def _deletable(search: ProjectSearch, sources: Sources) -> tuple[list[Pragma], list[str]]:
    """The unused pragmas that may be deleted, and a remark about each one that must stay."""
    findings = search.pragmas()
    unused = [scope for scope in search.scopes if findings[scope.pragma].status == UNUSED]
    skipped_lines = _first_skipped_lines(search, unused, sources)
    deletable, remarks = [], []
    for pragma in (scope.pragma for scope in unused):
        kept = f"{pragma.file.path}:{pragma.line} is kept"
        if not pragma.removable:
            remarks.append(f"{kept}, as its macro does more than ignore {pragma.flag}")
        elif pragma in skipped_lines:
            branch = f"the #if branch at line {skipped_lines[pragma]}"
            remarks.append(f"{kept}, as it covers {branch}, which no lane compiles")
        else:
            deletable.append(pragma)
    return deletable, remarks


def _first_skipped_lines(
    search: ProjectSearch, scopes: Sequence[PragmaScope], sources: Sources
) -> dict[Pragma, int]:
    """For each pragma that covers code which every lane skips, the line of that code's #if or #else."""
    files = {sources.file(scope.pragma.file.path): scope.pragma.file for scope in scopes}
    branches = {
        scope.pragma: [
            Marker.of_branch(sources.file(scope.pragma.file.path), scope.pragma.file, branch)
            for branch in scope.branches_with_code
        ]
        for scope in scopes
    }
    outcomes = {unit: outcome for lane in search.lanes for unit, outcome in lane.baseline.outcomes.items()}
    asked = {branch for of_pragma in branches.values() for branch in of_pragma}
    taken = reached_markers(search.experiment, search.experiment.base, outcomes, files, asked)
    return {
        pragma: pragma.file.line_of(min(skipped).offset - 1)
        for pragma, of_pragma in branches.items()
        if (skipped := set(of_pragma) - taken)
    }


def _is_macro_call(pragma: Pragma) -> bool:
    """Deleting such a call may delete more than the pragma, so the generated code has to be compared."""
    return not pragma.file.text.startswith(("#", "_Pragma"), pragma.start)


def _changes(unused: Sequence[Pragma], pragmas: Sequence[Pragma]) -> list[Change]:
    by_file = {file: list(in_file) for file, in_file in groupby(pragmas, lambda pragma: pragma.file)}
    unused_by_file = groupby(unused, lambda pragma: pragma.file)
    return [deletion(set(in_file), by_file[file]) for file, in_file in unused_by_file]


def _nothing_new_prints(search: ProjectSearch, contents: Mapping[str, bytes]) -> bool:
    """With these contents, and without the options and entries that were found unused."""
    flags = [finding.flag for finding in search.flags() if finding.status == UNUSED]

    def variant(lane: LaneSearch) -> Variant:
        overrides = lane.silenced.overrides_without(flags)
        return Variant(contents, lambda _: overrides)

    def affected(lane: LaneSearch) -> list[LaneUnit]:
        return [
            unit
            for unit, outcome in lane.baseline.outcomes.items()
            if unit in lane.units_with_hidden_sites or not outcome.reads.isdisjoint(contents)
        ]

    trials = {variant(lane): affected(lane) for lane in search.lanes if flags or contents}
    differences = search.experiment.compare_all(trials).values()
    return all(found.compiled and not found.new_sites for of_lane in differences for found in of_lane)


def _proved_by_file(
    search: ProjectSearch, unused: Sequence[Pragma], pragmas: Sequence[Pragma], sources: Sources
) -> PragmaRemoval:
    """The proof of `fix`, which keeps the edit of each file that passes."""
    compares_code = any(map(_is_macro_call, unused))
    units = (unit for lane in search.lanes for unit in lane.baseline.outcomes)
    lanes = [
        replace(lane, entries=[unit.entry for unit in of_lane], compares_code=compares_code and lane.is_own)
        for lane, of_lane in groupby(units, lambda unit: unit.lane)
    ]
    proof = prove(search.experiment.session, sources, lanes, _changes(unused, pragmas))
    contents = proof.draft.contents
    remarks = [
        f"{change.splices[0].path} keeps its pragmas: {why.sentence}" for change, why in proof.refused.items()
    ]
    removed = [pragma for pragma in unused if sources.file(pragma.file.path) in contents]
    return PragmaRemoval(removed, contents, remarks)
