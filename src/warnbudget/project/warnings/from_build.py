"""A build folder's warnings as the budget counts them: now, and before a change."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.compile.command import database as databases
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes.build_lane import BuildLane, mismatches
from warnbudget.project.suppressing.silenced import reconfigured, without_silenced_sites
from warnbudget.project.warnings.generated_sources import in_the_configs_folder
from warnbudget.support.words import listing

if TYPE_CHECKING:
    from warnbudget.vcs.changes import Changes


def warnings_now(
    lane: BuildLane,
    logged: Snapshot | None = None,
    paths: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
) -> tuple[Snapshot, BuildLane]:
    """The warnings, and the lane as it was compiled to get them.

    They come from the cache and the compiler. `logged`, the build's log, only shows which units have a
    back-end warning, and so must generate code.
    """
    if lane.has_old_compiler and lane.given.from_budget:
        # The old compiler's warnings say nothing about the config's numbers, so nothing is compiled.
        return Snapshot(
            problems=(Problem(mismatches([lane])[0], ProblemKind.MISSING_LANE),), lists_every_unit=True
        ), lane
    in_the_log = _back_end_sites(logged, lane) if logged else []
    if in_the_log:
        lane = replace(lane, codegen_sources=_sources_that_print(in_the_log, lane))
    snapshot = _as_counted(lane.session.survey(lane.database, lane.overrides, paths, shard), lane)
    seen = _back_end_sites(snapshot, lane) if snapshot.syntax_only else []
    partly_seen = sorted({site.label for site in seen} - {site.label for site in in_the_log})
    if partly_seen and snapshot.complete and not lane.build.codegen_paths:
        lane.given.say(
            f"compiling {lane.build.path} again with --codegen, to find every site of {listing(partly_seen)}"
        )
        return warnings_now(replace(lane, build=replace(lane.build, codegen=True)), None, paths, shard)
    if lane.config and lane.config.codegen_for:
        snapshot = replace(snapshot, syntax_only=False)  # It generated all the code that the config counts.
    return snapshot, lane


def warnings_before(lane: BuildLane, changes: "Changes", title: str) -> Snapshot:
    """The whole build with its files as they were before the changes, under today's commands."""
    # Imported here, so that a plain `check` starts without them.
    from warnbudget.experiment import merge_base
    from warnbudget.experiment.lane import Lane

    past = merge_base.before(changes, lane.project.roots, [Path(lane.build.home)])
    # The change may be to the database itself, or to a response file that it names.
    entries = reconfigured(
        databases.load(lane.build.folder, past.contents), lane.session, lane.overrides
    ).entries
    if lane.config and len(lane.project.configs) > 1:
        title = f"{title} on {lane.config.config}"
    with lane.session.reporting_apart(title):
        before = merge_base.survey_before(lane.session, Lane(lane.compiler, entries, lane.overrides), past)
    return _as_counted(before, lane)


def _as_counted(snapshot: Snapshot, lane: BuildLane) -> Snapshot:
    return in_the_configs_folder(without_silenced_sites(snapshot, lane), lane)


def _back_end_sites(snapshot: Snapshot, lane: BuildLane) -> list[Site]:
    counted = lane.project.configs.shared.counted(snapshot.sites)
    return [site for site in counted if catalogue().needs_codegen(site.label)]


def _sources_that_print(sites: Sequence[Site], lane: BuildLane) -> frozenset[str]:
    """A unit that prints each site. Every source, if the log does not show that for some site."""
    names = {entry.file: lane.session.name_of(entry) for entry in lane.database.entries}
    printing = {site.unit or site.path for site in sites}
    are_known = printing <= set(names.values())
    return frozenset(file for file, name in names.items() if name in printing or not are_known)
