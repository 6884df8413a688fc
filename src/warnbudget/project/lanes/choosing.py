"""Which lanes a command works on, and which config a build folder belongs to."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.compile.command.build_folder import database_of
from warnbudget.model.compiler import Compiler
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input, Source
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import count


class AbsentLane(NamedTuple):
    config: Budget
    # Such as "build/gcc has no compile_commands.json".
    why: str

    def __str__(self) -> str:
        return f"{self.config.config} ({self.why})"


def choose_lanes(project: Project, sources: Sequence[Source], configs: Sequence[str] = ()) -> list[Input]:
    """One input for each lane to work on. `configs` are the names of --config.

    If the user gave no log and no folder, these are the lanes whose folders are configured here.
    """
    inputs = [replace(Input.of(source), project=project) for source in sources] or [Input(project=project)]
    names = list(dict.fromkeys(configs))
    for name in (*names, *(given.config for given in inputs if given.config is not None)):
        project.configs.choose(name)  # A mistyped name shows before a log is read, which can take long.
    if all(given.is_empty for given in inputs):
        names += [given.config for given in inputs if given.config and given.config not in names]
        return _lanes_of_the_budget(project, inputs[0], names)
    if names and len(names) != len(inputs):
        raise WarnbudgetError(
            f"there are {count(len(inputs), 'input')} and {count(len(names), '--config option')}. "
            "Give one --config for each input, or give each input as --lane NAME=INPUT."
        )
    return (
        [replace(given, config=name) for given, name in zip(inputs, names, strict=True)] if names else inputs
    )


def input_for(project: Project, config: Budget, options: Input) -> Input:
    """The config's own build folder, with the user's other options, such as -j."""
    from warnbudget.project.lanes.build import Build

    folder = project.as_typed(config.build or "")
    build = replace(options.build, path=folder) if options.build else Build(folder)
    return replace(options, logs=(), build=build, config=config.config, from_budget=True)


def why_absent(project: Project, config: Budget) -> str | None:
    """Why the lane cannot be compiled on this machine. None if it can."""
    if config.build is None:
        return "the budget names no build folder for it"
    if project.build_folder(config) is None:
        return f"there is no {project.as_typed(database_of(project.root / config.build))}"
    if config.executable and executable_of(project, config) is None and _shares_folder(project, config):
        return f"{config.executable} is not installed"
    return None


def absent_lanes(
    project: Project, used: Iterable[str], wanted: Sequence[str] = (), had_input: bool = False
) -> list[AbsentLane]:
    """The configs that the command did not work on. `wanted` are the names of --config, if there are any.

    With `had_input`, the user named logs or folders, so it does not matter which folders are here.
    """
    left_out = set(wanted or project.configs.configs).difference(used)
    return [
        AbsentLane(config, (not had_input and why_absent(project, config)) or "no input was given for it")
        for config in project.configs
        if config.config in left_out
    ]


def describe_absent(absent: Sequence[AbsentLane]) -> str:
    return f"{count(len(absent), 'lane')} {'is' if len(absent) == 1 else 'are'} not here: " + ", ".join(
        map(str, absent)
    )


def require_all(absent: Sequence[AbsentLane]) -> None:
    """For --all-lanes."""
    if absent:
        raise IncompleteError(f"--all-lanes needs every lane, and {describe_absent(absent)}.")


def executable_of(project: Project, config: Budget) -> str | None:
    """The config's `executable` on this machine. A relative path starts at the project's root."""
    if config.executable is None:
        return None
    command = os.path.expanduser(config.executable)
    return shutil.which(project.root / command if os.sep in command else command, path=config.env.get("PATH"))


def configs_naming(project: Project, folder: PathLike) -> list[Budget]:
    """The configs whose `build` is this folder, however the user spelled it."""
    database = _database_in(folder)
    return [
        config
        for config in project.configs
        if config.build and _database_in(project.root / config.build) == database
    ]


def config_for_folder(
    project: Project,
    folder: PathLike,
    compiler: Compiler,
    is_explicit: bool,
    is_built_alike: Callable[[Budget], bool],
) -> Budget | None:
    """The config of a build folder that came without --config. None if that is not clear.

    `is_explicit` says that the compiler is from --compiler. `is_built_alike` says whether a config's own
    folder has the same kind of build, so that a Release folder is never judged by the numbers of Debug.
    """
    if len(project.configs) == 1:
        return project.configs.choose()
    # A lane that compiles the folder as it is comes before one that has an `executable`.
    naming = sorted(configs_naming(project, folder), key=lambda config: config.executable is not None)
    fitting = list(filter(is_built_alike, project.configs.fitting(compiler)))
    if both := [config for config in naming if config in fitting]:
        return both[0]
    related = [config for config in naming if (config.compiler or compiler).family == compiler.family]
    if related and not (is_explicit and fitting):
        closest = BudgetConfigs({config.config: config for config in related}).fitting(compiler)
        return (closest or related)[0]
    return fitting[0] if len(fitting) == 1 else None


def configs_by_size(
    builds: Mapping[str, int], configs: Iterable[Budget], fits: Callable[[str, Budget], bool]
) -> dict[str, Budget]:
    """The config of each build that `config_for_folder` leaves open. `builds` has their numbers of units.

    If the configs do not name these folders, as in a budget of release 0.2.0, nothing says which build is
    Debug. Each build then stands for one config at most, and the larger build for the one with more units.
    """
    free, matched = sorted(builds, key=lambda name: -builds[name]), {}
    for config in sorted(configs, key=lambda config: (config.compiler is None, -(config.units or 0))):
        if found := next((name for name in free if fits(name, config)), None):
            matched[found] = config
            free.remove(found)
    return matched


def speaks_for(compiler: Compiler, config: Budget, or_newer: bool = False) -> bool:
    """Whether this is the config's compiler, as far as the config says which that is."""
    wanted = config.compiler
    if wanted is None or wanted.is_vague:
        return wanted is None or wanted.family == compiler.family
    return compiler.name == wanted.name or (or_newer and compiler.is_same_or_newer_than(wanted))


def runnable(configs: Iterable[Budget]) -> list[Budget]:
    """The configs that warnbudget can compile for. For nvcc and cl.exe it only reads logs."""
    return [config for config in configs if not (config.compiler and config.compiler.has_options_of_its_own)]


def _lanes_of_the_budget(project: Project, options: Input, names: Sequence[str]) -> list[Input]:
    project.require_budget()
    wanted = [config for config in project.configs if not names or config.config in names]
    if not any(config.build for config in wanted):
        raise WarnbudgetError(
            f"no input was given, and {project.budget_path} names no build folder. Give a LOG or -p BUILD. "
            "`warnbudget update -p BUILD --remember` records a folder."
        )
    here = [config for config in wanted if why_absent(project, config) is None]
    if not here:
        raise WarnbudgetError(
            f"{describe_absent(absent_lanes(project, (), names))}. Configure a build folder, or give a LOG "
            "or -p BUILD."
        )
    if options.compiler and len(here) > 1:
        raise WarnbudgetError(
            f"--compiler is for one lane, and {len(here)} are configured here. Name one with --config, or "
            "try a new compiler on all its lanes with `warnbudget bump EXE --dry-run`."
        )
    return [input_for(project, config, options) for config in here]


def _shares_folder(project: Project, config: Budget) -> bool:
    """True for a lane that `bump --add` made. Without its executable it would only repeat the other lane."""
    return any(other.build == config.build and other.executable is None for other in project.configs)


def _database_in(folder: PathLike) -> str:
    return os.path.realpath(database_of(folder))
