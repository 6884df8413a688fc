"""What a config records about its build folder, so that later commands need no options."""

import os
from dataclasses import replace

from warnbudget.budget.model import Budget
from warnbudget.compile.command.build_folder import DATABASE
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.warnings.reading import LaneWarnings


def with_build(config: Budget, lane: LaneWarnings) -> Budget:
    """The config with the lane's `build`, `executable`, `compiler_version` and `gpu_targets`."""
    if lane.build is None:
        # Only a survey's snapshot shows every GPU target. A log shows those that printed a warning.
        targets = gpu_targets_of(lane.snapshot) if lane.snapshot.lists_every_unit else ()
        return replace(config, compiler_version=lane.snapshot.compiler_version, gpu_targets=targets)
    build, project = lane.build.build, lane.build.project
    database = build.database_file
    folder = project.from_root(database.parent if database.name == DATABASE else database)
    # A link such as ./compile_commands.json follows whichever folder was configured last.
    if database.is_symlink():
        folder = project.from_root(build.home)
    executable = build.compiler
    if executable is None or _is_the_folders_compiler(lane):
        executable = None
    elif lane.given.compiler is None:
        executable = config.executable
    elif os.sep in executable:
        inside = project.from_root(os.path.expanduser(executable))
        executable = f"./{inside}" if inside else os.path.abspath(os.path.expanduser(executable))
    return replace(
        config,
        build=folder,
        executable=executable if folder else None,
        env=dict(build.env),
        compiler_version=lane.snapshot.compiler_version,
        gpu_targets=gpu_targets_of(lane.snapshot),
        codegen_for=codegen_patterns_of(lane),
    )


def codegen_patterns_of(lane: LaneWarnings) -> tuple[str, ...]:
    """The sources that generated code, if only some did. A later count must generate code for the same."""
    if lane.build is None or lane.build.build.codegen:
        return ()
    return tuple(dict.fromkeys(lane.build.build.codegen_paths))


def gpu_targets_of(snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(sorted(snapshot.targets_seen - {"host"}))


def _is_the_folders_compiler(lane: LaneWarnings) -> bool:
    assert lane.build is not None
    found = lane.build.folder_compiler
    if found is None or found != lane.build.compiler:
        return False
    # Two nightlies can have the same name and flags.
    return lane.build.with_compiler(None).compiler_version == lane.build.compiler_version
