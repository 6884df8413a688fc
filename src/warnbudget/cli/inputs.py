"""Turning a command's options into what it works on."""

import contextlib
import glob
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from warnbudget.cli import compiling, console, options
from warnbudget.cli.progress import Bar
from warnbudget.compile.command.build_folder import DATABASE
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.machine import cores

# With more, the processes that read one log would together take over 100 MB.
_MOST_PROCESSES = 4


def _lane_option(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not (name and path):
        raise ValueError(f"'{text}' must be NAME=INPUT: a config, and its log, glob or build folder")
    return name, path


_logs = click.argument("logs", nargs=-1, type=options.LOG, metavar="[LOG...]")
of_one_build = options.together(_logs, options.reading, compiling.build_options(required=False))
of_several_builds = options.together(
    click.option(
        "--lane",
        "lanes",
        multiple=True,
        type=options.Parsed("NAME=INPUT", _lane_option),
        help="A lane's name with its build folder, log or glob; repeatable.",
    ),
    _logs,
    options.reading,
    compiling.build_options(required=False, repeatable=True),
)
of_lanes = options.together(options.budget, options.lanes, of_several_builds)


def take(given: dict[str, Any], bare: bool = False) -> Input:
    """Remove the options that say what to read from a command's keyword arguments.

    With `bare` and no -p, the input keeps options such as -j for the folders that the budget names.
    """
    return _take_all(given, bare)[0]


def take_required(given: dict[str, Any]) -> Input:
    source = take(given)
    if source.is_empty:
        raise click.UsageError("Missing argument 'LOG...': give a log, or -p BUILD.")
    return source


def take_lanes(given: dict[str, Any]) -> list[Input]:
    """One input for each name of --lane or each -p. With no input at all, one that only carries options."""
    paths_by_name: dict[str, list[str]] = {}
    for name, pattern in given.pop("lanes"):
        matches = [] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        paths_by_name.setdefault(name, []).extend(matches or [pattern])
    if not paths_by_name:
        if given["logs"] and len(given["build"]) > 1:
            raise click.UsageError("a LOG goes with one -p. Give several lanes as --lane NAME=INPUT.")
        return _take_all(given, bare=not given["logs"])
    if given["logs"] or given["build"] or (len(paths_by_name) > 1 and given["compiler"]):
        raise click.UsageError(
            "--lane NAME=INPUT names all the input, so it goes with no LOG, -p or --compiler."
        )
    lanes = [_lane(name, paths, given) for name, paths in paths_by_name.items()]
    take(given)
    if "configs" in given:
        given["configs"] = ()  # WARNBUDGET_CONFIG may be set for other jobs, and --lane is more exact.
    return lanes


def files_read(sources: Sequence[Input]) -> list[str | Path]:
    databases = [source.build.database_file for source in sources if source.build and source.has_folder]
    return [*(name for source in sources for name in source.names), *databases]


def _take_all(given: dict[str, Any], bare: bool) -> list[Input]:
    roots, compiler = given.pop("roots"), given.pop("compiler")
    source = Input(
        logs=given.pop("logs"),
        config=given.pop("config", None),
        roots=roots,
        build_dir=given.pop("build_dir"),
        compiler=compiler,
        progress=_reading,
        say=lambda remark: console.remarks([remark]),
        processes=min(_MOST_PROCESSES, cores()),
    )
    builds = compiling.take_all(given, roots, compiler, or_lanes=bare) if "build" in given else []
    return [replace(source, build=build) for build in builds] or [source]


def _lane(name: str, paths: list[str], given: dict[str, Any]) -> Input:
    builds = [path for path in paths if os.path.isdir(path) or path.endswith(DATABASE)]
    if len(builds) > 1:
        raise click.UsageError(f"--lane {name} has {len(builds)} build folders, and a lane is one build.")
    logs = [path for path in paths if path not in builds]
    return take(given | {"logs": logs, "build": builds, "config": name})


@contextlib.contextmanager
def _reading() -> Iterator[Callable[[int, int | None], None]]:
    with Bar("Reading") as bar:
        yield bar.update
