"""Getting each lane's warnings, from its logs or from its build folder.

What compiles is imported only when there is a build folder, so that `check LOG` starts quickly.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from warnbudget.budget.model import Budget
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.project.warnings import from_logs
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.errors import WarnbudgetError

if TYPE_CHECKING:
    from warnbudget.compile.session import CompileSession
    from warnbudget.project.lanes.build_lane import BuildLane
    from warnbudget.vcs.changes import Changes


@dataclass(frozen=True)
class LaneWarnings:
    given: Input
    snapshot: Snapshot
    # None if the warnings are from logs alone.
    build: "BuildLane | None" = None

    def config(self, project: Project) -> Budget:
        """The lane's config. If that is not clear, the error lists the choices."""
        if self.build and self.build.config:
            return self.build.config
        chosen = project.configs.choose(self.given.config, self.snapshot.main_compiler)
        if self.build:
            raise WarnbudgetError(
                f"{self.build.build.path} has the compiler of the config {chosen.config}, but is built with "
                f"other options than {chosen.build}. Pass --config NAME. {project.configs.choices}"
            )
        return chosen

    def before(self, changes: "Changes", title: str = "At the merge base") -> Snapshot | None:
        """The warnings before these changes. Only a build folder can show them."""
        if self.build is None:
            return None
        from warnbudget.project.warnings.from_build import warnings_before

        return warnings_before(self.build, changes, title)


@contextlib.contextmanager
def read_lanes(project: Project, inputs: Sequence[Input]) -> Iterator[list[LaneWarnings]]:
    """The warnings of each input, as the budget counts them. Snapshots of several lanes give one each."""
    with _session(project, inputs) as session:
        lanes: list[LaneWarnings] = []
        for given in inputs:
            with about_lane(given, len(inputs) > 1):
                if session and given.has_folder:
                    lanes.append(_compile(project, session, given))
                else:
                    lanes += [LaneWarnings(*lane) for lane in from_logs.read_by_lane(project, given)]
        yield lanes


def read_one(project: Project, given: Input, for_budget: bool, newest_wins: bool = False) -> Snapshot:
    """The warnings of an input that is one lane. Without `for_budget`, they are just as they were printed."""
    if for_budget:
        with read_lanes(project, [given]) as lanes:
            if len(lanes) > 1:
                raise WarnbudgetError("the snapshots are from several lanes, and this command takes one.")
            return lanes[0].snapshot
    if not (given.build and given.has_folder):
        return from_logs.read_together(project, given, newest_wins)
    from warnbudget.project.lanes.build_lane import open_build, open_session

    with open_session(project, given.build) as session:
        if given.logs:
            return _compile(project, session, given).snapshot
        lane = open_build(project, session, given, for_budget=False)
        return session.survey(lane.database, lane.overrides)


def folder_remarks(lanes: Sequence[LaneWarnings]) -> list[str]:
    """What to say of the build folders' compilers. An incomplete lane says it among its problems."""
    builds = [lane.build for lane in lanes if lane.build and lane.snapshot.results]
    if not builds:
        return []
    from warnbudget.project.lanes.build_lane import mismatches

    return mismatches(builds)


def configs_of(project: Project, lanes: Sequence[LaneWarnings]) -> list[Budget]:
    """The config of each lane. Two inputs for one config are refused, since one would hide the other."""
    configs = []
    for lane in lanes:
        with about_lane(lane.given, len(lanes) > 1):
            configs.append(lane.config(project))
    if len({config.config for config in configs}) < len(configs):
        raise WarnbudgetError(f"each of several lanes needs a config of its own. {project.configs.choices}")
    return configs


@contextlib.contextmanager
def about_lane(given: Input, is_one_of_several: bool) -> Iterator[None]:
    """Put the lane's name before the message of an error."""
    try:
        yield
    except WarnbudgetError as error:
        name = given.config or (given.build and given.build.path)
        if not (is_one_of_several and name):
            raise
        raise type(error)(f"{name}: {error}") from error


def _session(
    project: Project, inputs: Sequence[Input]
) -> "contextlib.AbstractContextManager[CompileSession | None]":
    build = next((given.build for given in inputs if given.has_folder), None)
    if build is None:
        return contextlib.nullcontext()
    from warnbudget.project.lanes.build_lane import open_session

    return open_session(project, build)


def _compile(project: Project, session: "CompileSession", given: Input) -> LaneWarnings:
    from warnbudget.project.lanes.build_lane import open_build
    from warnbudget.project.warnings.from_build import warnings_now

    logged = None
    if given.logs and given.build:
        # The log comes first, since the build that writes it may also write the database again.
        logs = replace(given, build=None, compiler=None, build_dir=given.build_dir or given.build.home)
        logged = from_logs.read_together(project, replace(logs, say=lambda remark: None))
    snapshot, lane = warnings_now(open_build(project, session, given), logged)
    return LaneWarnings(given, snapshot, lane)
