"""What the commands that compile share. Every command loads this, so it imports what compiles late."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from warnbudget.cli import options
from warnbudget.cli.progress import CompileDisplay
from warnbudget.support.machine import parse_size

if TYPE_CHECKING:
    from warnbudget.project.lanes.build import Build


# Some CI services end a job that prints nothing for ten minutes.
MOST_SILENT_SECONDS = 60
SCHEDULER_VARIABLE = "WARNBUDGET_SCHEDULER"
_FIELDS_OF_BUILD = (
    "jobs",
    "codegen",
    "codegen_paths",
    "extra",
    "timeout",
    "refresh",
    "scheduler",
    "memory_per_job",
)

compiler = click.option(
    "--compiler", metavar="EXE", help="Compile with this, in place of the compiler in the database."
)


def build_options(required: bool, repeatable: bool = False) -> Callable[[options.Command], options.Command]:
    return options.together(
        click.option(
            "-p",
            "build",
            required=required,
            multiple=repeatable,
            type=click.Path(),
            metavar="BUILD",
            help=f"The directory with compile_commands.json{'; repeatable' if repeatable else ''}.",
        ),
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(1, 4096),
            metavar="N",
            help="How many compilers run at once. Default: one for each core.",
        ),
        click.option(
            "--memory-per-job",
            type=options.Parsed("size", parse_size),
            help="Run only as many compilers as fit in the available memory at this size, such as 4G.",
        ),
        click.option(
            "--scheduler",
            envvar=SCHEDULER_VARIABLE,
            metavar="ADDRESS",
            help=f"Compile on this Dask cluster (or set {SCHEDULER_VARIABLE}).",
        ),
        click.option(
            "--refresh", is_flag=True, help="Let CMake or meson regenerate an out-of-date database first."
        ),
        click.option("--codegen", is_flag=True, help="Generate code too, for back-end warnings."),
        click.option(
            "--codegen-for",
            "codegen_paths",
            multiple=True,
            metavar="PATTERN",
            help="Generate code for these source files, and not for all; repeatable.",
        ),
        click.option(
            "--extra-arg",
            "extra",
            multiple=True,
            metavar="ARG",
            help="Add this argument to each compile command; repeatable.",
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 1e6, min_open=True),
            default=3600,
            metavar="SECONDS",
            help="The time limit for one file. Default: 3600.",
        ),
        click.option(
            "--cache",
            type=click.Path(readable=False),
            metavar="DIR",
            help="Keep results here (or set WARNBUDGET_CACHE). Default: your cache folder.",
        ),
        click.option("--no-cache", is_flag=True, help="Compile every file, and keep nothing."),
    )


def take(given: dict[str, Any], roots: Sequence[str] = (), compiler: str | None = None) -> "Build | None":
    """Remove `build_options` from a command's keyword arguments. None without -p."""
    return next(iter(take_all(given, roots, compiler)), None)


def take_all(
    given: dict[str, Any], roots: Sequence[str] = (), compiler: str | None = None, or_lanes: bool = False
) -> list["Build"]:
    """A build for each -p. With `or_lanes` and no -p, one with no path: it stands for the budget's lanes."""
    paths, folder, no_cache = (given.pop(name) for name in ("build", "cache", "no_cache"))
    fields = {name: given.pop(name) for name in _FIELDS_OF_BUILD}
    cache = not no_cache and (folder or True)
    if not (paths or or_lanes):
        return []
    from warnbudget.project.lanes.build import Build

    display = CompileDisplay(MOST_SILENT_SECONDS)
    return [
        Build(path, compiler, cache=cache, roots=tuple(roots), progress=display.show, **fields)
        for path in (paths if paths and not isinstance(paths, str) else [paths or None])
    ]
