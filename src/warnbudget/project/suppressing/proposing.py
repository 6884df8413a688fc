"""Reading the input of `suppress`, and judging it against the right config."""

from dataclasses import replace

from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes.choosing import choose_lanes
from warnbudget.project.lanes.recording import with_build
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input
from warnbudget.project.warnings.reading import read_lanes
from warnbudget.support.errors import WarnbudgetError
from warnbudget.suppressions.saving import SaveTarget


def read_input(project: Project, given: Input) -> tuple[Snapshot, SaveTarget]:
    """The warnings of one lane, and the config that they are judged against and saved in."""
    with read_lanes(project, choose_lanes(project, [given])) as (lane, *others):
        if others:
            raise WarnbudgetError(
                f"`suppress` proposes for one lane. Name it with --config. {project.configs.choices}"
            )
        by_folder = lane.build.config if lane.build and lane.build.is_own_folder else None
        name = lane.given.config or (by_folder.config if by_folder else None)
        target = SaveTarget.of(lane.snapshot, project.configs, name)
        if lane.build and any(config.build for config in project.configs):
            target = replace(target, as_compiled=with_build(target.judged_against, lane))
        return lane.snapshot, target
