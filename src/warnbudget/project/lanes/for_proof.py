"""The lanes that an edit or a suppression is proved on: for fix, prove, prune, --verify and --in-place."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import Entry
from warnbudget.compile.session import CompileSession
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.build_lane import BuildLane, mismatches, open_build, open_session
from warnbudget.project.lanes.installed_compilers import find_installed
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.paths import PathLike


@dataclass
class OpenLanes:
    session: CompileSession
    # How many build folders the user chose.
    folders_given: int
    # The build folders: first those that the user chose, then those of the other lanes that are here.
    builds: list[BuildLane] = field(default_factory=list)
    # Everything to prove on: those folders in the same order, then the old compilers that some folders still
    # have, and then the borrowed compilers (`is_own` is False).
    # A folder that has gcc for its C files and clang for HIP gives two lanes of one name.
    lanes: list[Lane] = field(default_factory=list)
    # The lanes of the folders that the user chose. The others are only there for the proof.
    chosen: list[Lane] = field(default_factory=list)
    # The configs that no lane stands for, not even a borrowed compiler.
    untried: list[Budget] = field(default_factory=list)
    # One sentence for each lane that is not here, saying what was tried in its place.
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def sources(self) -> Sources:
        """The project's files, and which of them may be edited."""
        project = self.builds[0].project
        return Sources(project.roots, project.configs.shared.ignore, self.build_folders)

    def installed(self, compiler: Compiler) -> str | None:
        """An executable of this compiler on PATH that can run the commands of one of the folders."""
        return find_installed(compiler, self.session.compiler, _lender(self, compiler).uses_hipcc)

    @property
    def build_folders(self) -> list[Path]:
        """Files in these are generated, and are never edited."""
        return [Path(lane.database.home) for lane in self.builds if not lane.database.is_among_sources]


@contextlib.contextmanager
def open_lanes(
    project: Project,
    builds: Sequence[Build | PathLike] = (),
    configs: Sequence[str] = (),
    compilers: Sequence[str] = (),
    all_lanes: bool = False,
    may_borrow: Callable[[Budget], bool] = lambda config: True,
) -> Iterator[OpenLanes]:
    """The arguments are the options -p, --config, --with and --all-lanes.

    With no folder in `builds`, the user chose each lane that is configured here, or those of `configs`.
    `may_borrow` says for which absent lanes we may look for their compiler on PATH.
    """
    inputs = choosing.choose_lanes(project, list(map(Build.of, builds)), configs)
    assert inputs[0].build is not None
    with open_session(project, inputs[0].build) as session:
        opened = OpenLanes(session, len(inputs))
        for given in inputs:
            _add_build(opened, open_build(project, session, given))
        opened.chosen = list(opened.lanes)
        # --compiler is for the chosen folders. Every other lane keeps its own compiler.
        options = Input(build=replace(inputs[0].build, compiler=None), project=project)
        for config in _without_a_lane(project, opened):
            if choosing.why_absent(project, config) is None and not _is_open(config, opened):
                _add_build(opened, open_build(project, session, choosing.input_for(project, config, options)))
        opened.lanes += _as_configured(opened.builds)
        opened.remarks += mismatches(opened.builds)
        if all_lanes:
            present = [build.config.config for build in opened.builds if build.config]
            choosing.require_all(choosing.absent_lanes(project, present))
        for executable in dict.fromkeys(compilers):
            for lender in opened.builds[: len(inputs)]:
                if session.compiler(executable) != lender.compiler:
                    _borrow(opened, lender, executable, _without_a_lane(project, opened))
        for config in _without_a_lane(project, opened):
            if may_borrow(config):
                _stand_in_for(project, opened, config)
            else:
                opened.untried.append(config)
        yield opened


def _is_open(config: Budget, opened: OpenLanes) -> bool:
    return any(
        build.config == config and build.is_own_folder and not build.given.compiler for build in opened.builds
    )


def _add_build(opened: OpenLanes, build: BuildLane) -> None:
    config = build.config
    is_taken = build.is_another_kind or any(lane.config == config for lane in opened.lanes)
    # On another release than its config's, the lane is worth proving on, and so is the config's compiler.
    if is_taken or (config and not choosing.speaks_for(build.compiler, config)):
        config = None
    is_named = config and config.build and len(build.project.configs) > 1
    name = config.config if config and is_named else _name(opened, build.compiler, build, build.build.path)
    by_compiler: dict[Compiler, list[Entry]] = {}
    overrides = build.overrides
    for entry in build.database.entries:
        by_compiler.setdefault(opened.session.main_compiler([entry], overrides), []).append(entry)
    build.database.require_current()
    opened.builds.append(build)
    opened.remarks += build.database.remarks
    opened.lanes += [
        Lane(compiler, entries, overrides, compares_code=True, name=name, config=config)
        for compiler, entries in by_compiler.items()
    ]


def _as_configured(builds: Sequence[BuildLane]) -> Iterator[Lane]:
    """A lane for each folder whose own compiler no lane runs, because the config names an `executable`.

    After a `bump`, the real build has the old compiler until someone configures the folder again.
    """
    by_folder: dict[Path, list[BuildLane]] = {}
    for build in builds:
        by_folder.setdefault(build.build.database_file.resolve(), []).append(build)
    for first, *others in by_folder.values():
        own = None if first.given.compiler else first.folder_compiler
        if own and all(build.compiler != own for build in (first, *others)):
            plain, name = first.with_compiler(None), f"{own.name} in {first.build.path}"
            yield Lane(own, plain.database.entries, plain.overrides, compares_code=True, name=name)


def _name(opened: OpenLanes, compiler: Compiler, build: BuildLane, detail: object) -> str:
    """The compiler's name, with as much more as tells the lane from the others."""
    name = f"{compiler.name} in {build.build.path}" if opened.folders_given > 1 else compiler.name
    return f"{name} ({detail})" if any(lane.name == name for lane in opened.lanes) else name


def _without_a_lane(project: Project, opened: OpenLanes) -> list[Budget]:
    taken = [lane.config for lane in opened.lanes]
    return [
        config
        for config in choosing.runnable(project.configs if project.budget else ())
        if config not in taken
    ]


def _stand_in_for(project: Project, opened: OpenLanes, config: Budget) -> None:
    """The lane is not here, so its compiler is tried on the commands of one that is."""
    wanted = config.compiler
    if wanted is None or any(lane.compiler.name == wanted.name for lane in opened.lanes):
        why = "another lane has the same compiler, and only that lane's options were tried"
        why = why if wanted else "it names no compiler"
    elif executable := choosing.executable_of(project, config) or opened.installed(wanted):
        _borrow(opened, _lender(opened, wanted), executable, [config])
        return
    else:
        why = f"{wanted.name} is not on PATH. Name its executable with --with"
    opened.untried.append(config)
    opened.remarks.append(f"the config {config.config} was not tried, as {why}")


def _borrow(opened: OpenLanes, lender: BuildLane, executable: str, wanting: Sequence[Budget]) -> None:
    """Add a lane that runs this compiler on another lane's commands. It stands for a config of `wanting`."""
    compiler = opened.session.compiler(executable)
    config = next((config for config in wanting if choosing.speaks_for(compiler, config)), None)
    env = tuple(config.env.items()) if config and config.env else lender.build.env
    build = replace(lender, build=replace(lender.build, compiler=executable, env=env))
    name = _name(opened, compiler, lender, executable)
    overrides = replace(build.overrides, foreign=True)
    opened.lanes.append(Lane(compiler, build.database.entries, overrides, False, name=name, config=config))
    if config:
        opened.remarks.append(
            f"the lane {config.config} is not configured here, so {compiler.name} was tried on the commands "
            f"of {lender.build.path}. That is a weaker proof than the lane's own commands"
        )


def _lender(opened: OpenLanes, compiler: Compiler) -> BuildLane:
    """The build whose commands suit this compiler best."""
    return max(opened.builds, key=lambda build: build.compiler.family == compiler.family)
