"""Deleting the unused pragmas from the sources, once compiles have shown that nothing new prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof.prove import prove
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.source.pragmas import Pragma
from warnbudget.suppressions.prune.all_lanes import ProjectSearch
from warnbudget.suppressions.prune.deletion import deletion
from warnbudget.suppressions.prune.findings import UNUSED
from warnbudget.suppressions.prune.one_lane import LaneSearch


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
    unused = _unused(search)
    if not search.problems and all(_is_easy_to_delete(pragma, sources) for pragma in unused):
        contents = Draft(sources, _changes(unused, pragmas)).contents
        if _nothing_new_prints(search, contents):
            return PragmaRemoval(unused, contents)
    search.run()
    unused = _unused(search)
    if search.problems or not unused:
        return PragmaRemoval()
    return _proved_by_file(search, unused, pragmas, sources)


def _unused(search: ProjectSearch) -> list[Pragma]:
    return [pragma for pragma, finding in search.pragmas().items() if finding.status == UNUSED]


def _is_easy_to_delete(pragma: Pragma, sources: Sources) -> bool:
    return pragma.removable and not _is_macro_call(pragma) and sources.refusal(pragma.file.path) is None


def _is_macro_call(pragma: Pragma) -> bool:
    """Deleting such a call may delete more than the pragma, so the generated code has to be compared."""
    return not pragma.file.text.startswith(("#", "_Pragma"), pragma.start)


def _changes(unused: Sequence[Pragma], pragmas: Sequence[Pragma]) -> list[Change]:
    by_file = {file: list(in_file) for file, in_file in groupby(pragmas, lambda pragma: pragma.file)}
    removable = groupby((pragma for pragma in unused if pragma.removable), lambda pragma: pragma.file)
    return [deletion(set(in_file), by_file[file]) for file, in_file in removable]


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
    compares_code = any(_is_macro_call(pragma) for pragma in unused if pragma.removable)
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
    remarks += [
        f"{pragma.file.path}:{pragma.line} is kept, as its macro does more than ignore {pragma.flag}"
        for pragma in unused
        if not pragma.removable
    ]
    removed = [pragma for pragma in unused if pragma.removable and sources.file(pragma.file.path) in contents]
    return PragmaRemoval(removed, contents, remarks)
