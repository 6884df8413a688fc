"""warnbudget survey: compile a lane with no warning fatal, and keep every site in a snapshot."""

from collections.abc import Sequence
from dataclasses import replace

from warnbudget.compile.session import Interrupted
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.snapshot import NewSiteKeys, Snapshot
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.build_lane import BuildLane, mismatches, open_build, open_session
from warnbudget.project.lanes.choosing import choose_lanes
from warnbudget.project.project import Project
from warnbudget.project.warnings.from_build import warnings_now
from warnbudget.project.warnings.inputs import Input
from warnbudget.project.warnings.new_sites import find_new_sites
from warnbudget.project.warnings.reading import LaneWarnings
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.unsuppressed import unsuppressed as without_suppressions
from warnbudget.vcs import changes as git_changes
from warnbudget.vcs.changes import Changes

_UNSUPPRESSED = Problem(
    "it was made with --unsuppressed, so it has sites that no build prints", ProblemKind.UNSUPPRESSED
)


def survey(
    build: Build | PathLike | None = None,
    paths: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
    unsuppressed: bool = False,
    *,
    config: str | None = None,
    since: str | None = None,
    budget: PathLike | None = None,
) -> Snapshot:
    """The snapshot of one lane. With `since`, it also says exactly which sites are new since that git ref.

    After Ctrl-C, the `KeyboardInterrupt` has the units that were done as `gathered`.
    """
    if since and (paths or shard or unsuppressed):
        raise WarnbudgetError(
            "--since needs the whole lane, so it cannot go with --path, --shard or --unsuppressed."
        )
    options = Input(build=Build.of(build) if build else Build(None), config=config)
    project = Project.open_if_readable(budget, options.roots, required=bool(budget or config))
    given = _one_lane(project, options)
    changes = git_changes.since(since, project.roots) if since else None
    assert given.build is not None
    with open_session(project, given.build) as session:
        lane = open_build(project, session, given, for_budget=False)
        # With --compiler, the folder's config is only a guess at what the snapshot will be checked against.
        name = given.config or (lane.config.config if lane.config and not given.compiler else None)

        def labelled(snapshot: Snapshot) -> Snapshot:
            problems = (*snapshot.problems, _UNSUPPRESSED) if unsuppressed else snapshot.problems
            return replace(
                snapshot, problems=problems, config=name, remarks=(*snapshot.remarks, *mismatches([lane]))
            )

        try:
            if name and not unsuppressed:
                snapshot, lane = warnings_now(lane, None, paths, shard)
            else:
                snapshot = _as_printed(lane, paths, shard, unsuppressed)
            return labelled(_with_new_sites(snapshot, lane, changes) if changes else snapshot)
        except Interrupted as stop:
            raise Interrupted(labelled(stop.gathered)) from None


def did_all_it_was_asked(snapshot: Snapshot) -> bool:
    """A part of the build, or one without its suppressions, is incomplete on purpose."""
    return all(
        problem.kind in (ProblemKind.NARROWED, ProblemKind.UNSUPPRESSED) for problem in snapshot.problems
    )


def _one_lane(project: Project, options: Input) -> Input:
    if options.has_folder and not project.budget:
        return replace(options, project=project)  # A first budget can be made from named snapshots.
    inputs = choose_lanes(project, [options])
    if len(inputs) > 1:
        raise WarnbudgetError(f"a snapshot is of one lane. Pass --config NAME. {project.configs.choices}")
    return inputs[0]


def _as_printed(
    lane: BuildLane, paths: Sequence[str], shard: tuple[int, int] | None, unsuppressed: bool
) -> Snapshot:
    overrides = lane.overrides
    if unsuppressed:
        overrides = without_suppressions(lane.database, overrides, lane.project.root)
    return lane.session.survey(lane.database, overrides, paths, shard)


def _with_new_sites(snapshot: Snapshot, lane: BuildLane, changes: Changes) -> Snapshot:
    config = lane.config or lane.project.configs.shared
    found = find_new_sites(lane.project, LaneWarnings(lane.given, snapshot, lane), config, None, changes)
    if found.merge_base and not found.merge_base.complete:
        remark = f"the new sites are not known: at the merge base, {found.merge_base.incomplete_because[0]}"
        return replace(snapshot, remarks=(*snapshot.remarks, remark))
    return replace(snapshot, new_sites=NewSiteKeys(frozenset(site.key for site in found.new), changes.base))
