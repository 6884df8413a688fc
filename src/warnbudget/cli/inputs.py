"""Turning a command's options into what it works on."""

import contextlib
import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from warnbudget.cli import compiling, console, options
from warnbudget.cli.progress import Bar
from warnbudget.project.inputs import Input
from warnbudget.support.machine import cores

# More would take the memory of them all past 100 MB.
_MOST_PROCESSES = 4


def _lane_option(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not (name and path):
        raise ValueError(f"'{text}' must be NAME=INPUT: a config, and its log, glob or build folder")
    return name, path


of_one_build = options.together(
    click.argument("logs", nargs=-1, type=options.LOG, metavar="[LOG...]"),
    options.reading,
    compiling.build_options(required=False),
)
of_lanes = options.together(
    options.budget,
    options.config,
    click.option(
        "--lane",
        "lanes",
        multiple=True,
        type=options.Parsed("NAME=INPUT", _lane_option),
        help="A config with its own log, glob or build folder; repeatable.",
    ),
    of_one_build,
)


def take(given: dict[str, Any]) -> Input:
    """Remove the options that say what to read from a command's keyword arguments."""
    roots, compiler = given.pop("roots"), given.pop("compiler")
    return Input(
        given.pop("logs"),
        compiling.take(given, roots, compiler) if "build" in given else None,
        given.pop("config", None),
        roots,
        given.pop("build_dir"),
        compiler,
        progress=_reading,
        say=lambda remark: console.remarks([remark]),
        processes=min(_MOST_PROCESSES, cores()),
    )


def take_required(given: dict[str, Any]) -> Input:
    source = take(given)
    if not (source.logs or source.build):
        raise click.UsageError("Missing argument 'LOG...': give a log, or -p BUILD.")
    return source


def take_lanes(given: dict[str, Any], required: bool = True) -> list[Input]:
    """One input for each name in --lane, or else the command's own."""
    words: dict[str, list[str]] = {}
    for name, pattern in given.pop("lanes"):
        words.setdefault(name, []).extend(
            [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
        )
    if not words:
        source = take_required(given) if required else take(given)
        return [source] if source.logs or source.build else []
    if given["logs"] or given["build"] or (len(words) > 1 and given["compiler"]):
        raise click.UsageError(
            "--lane NAME=INPUT names all the input, so it goes with no LOG, -p or --compiler."
        )
    lanes = [_lane(name, paths, given) for name, paths in words.items()]
    take(given)
    return lanes


def files_read(sources: list[Input]) -> list[str | Path]:
    databases = [source.build.database_file for source in sources if source.build]
    return [*(name for source in sources for name in source.names), *databases]


def _lane(name: str, paths: list[str], given: dict[str, Any]) -> Input:
    builds = [path for path in paths if os.path.isdir(path) or path.endswith("compile_commands.json")]
    if len(builds) > 1:
        raise click.UsageError(f"--lane {name} has {len(builds)} build folders, and a lane is one build.")
    logs = [path for path in paths if path not in builds]
    return take(given | {"logs": logs, "build": builds[0] if builds else None, "config": name})


@contextlib.contextmanager
def _reading() -> Iterator[Callable[[int, int | None], None]]:
    with Bar("Reading") as bar:
        yield bar.update
