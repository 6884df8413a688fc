"""What the commands that compile share. Every command loads this, so it imports what compiles late."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from warnbudget.cli import console, options
from warnbudget.cli.progress import Bar
from warnbudget.support.words import count

if TYPE_CHECKING:
    from warnbudget.compile.session import Progress
    from warnbudget.project.build import Build


# Some CI services end a job that prints nothing for ten minutes.
MOST_SILENT_SECONDS = 60

compiler = click.option("--compiler", metavar="EXE", help="Default: the one that each command records.")


def build_options(required: bool, repeatable: bool = False) -> Callable[[options.Command], options.Command]:
    return options.together(
        click.option(
            "-p",
            "build",
            required=required,
            multiple=repeatable,
            type=click.Path(),
            metavar="BUILD",
            help=f"The directory with compile_commands.json{'; repeatable' * repeatable}.",
        ),
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(1, 4096),
            metavar="N",
            help="Compilers at once. Default: one a core.",
        ),
        click.option("--codegen", is_flag=True, help="Generate code too, for back-end warnings."),
        click.option(
            "--extra-arg", "extra", multiple=True, metavar="ARG", help="Add to each command; repeatable."
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 1e6, min_open=True),
            default=3600,
            metavar="SECONDS",
            help="For one file. Default: 3600.",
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


def take_all(given: dict[str, Any], roots: Sequence[str] = (), compiler: str | None = None) -> list["Build"]:
    """A build for each -p."""
    paths, folder, no_cache = (given.pop(name) for name in ("build", "cache", "no_cache"))
    shared = {name: given.pop(name) for name in ("jobs", "codegen", "extra", "timeout")}
    cache = not no_cache and (folder or True)
    if not paths:
        return []
    from warnbudget.project.build import Build

    return [
        Build(path, compiler, cache=cache, roots=tuple(roots), progress=_Display().show, **shared)
        for path in ([paths] if isinstance(paths, str) else paths)
    ]


class _Display:
    """A bar while compilers run, or off a terminal a line now and then, and at last what was reused."""

    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._spoke_at = 0.0

    def show(self, progress: "Progress") -> None:
        if progress.done < progress.total and not progress.finished:
            title = progress.title or "Compiling"
            self._bar = self._bar or Bar(title, patient=False, counts=True)
            self._bar.update(progress.done, progress.total)
            if progress.seconds - self._spoke_at >= MOST_SILENT_SECONDS and not sys.stderr.isatty():
                self._spoke_at = progress.seconds
                console.aside(f"{title}: {progress.done:,} of {progress.total:,}, {progress.seconds:.0f} s\n")
        elif self._bar:
            self._bar.close()
            self._bar = None
        if progress.finished:
            console.remarks(filter(None, [progress.trouble]))
            console.aside(_reuse(progress))


def _reuse(progress: "Progress") -> str:
    trials = progress.compiled + progress.cached
    files = count(progress.units, "file") + f" in {trials:,} trials" * (trials > progress.units)
    parts = [f"{progress.compiled:,} compiled"]
    parts += [f"{progress.cached:,} from the cache"] if progress.cached else []
    subject = progress.title and f"{progress.title}: "
    return f"{subject}{files}: {', '.join(parts)}, {progress.seconds:.1f} s\n" if trials else ""
