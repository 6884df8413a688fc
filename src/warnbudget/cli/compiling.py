"""What the commands that compile share."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from warnbudget.cli import exits, options
from warnbudget.cli.progress import Bar
from warnbudget.compile import database
from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Database
from warnbudget.compile.process import find_executable
from warnbudget.compile.trial import Surveyor
from warnbudget.support import files

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def build_options(required: bool) -> Callable[[options.Command], options.Command]:
    return options.together(
        click.option(
            "-p",
            "build",
            required=required,
            type=click.Path(),
            metavar="BUILD",
            help=f"The directory with {database.NAME}.",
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
    )


@dataclass(frozen=True)
class Build:
    """A compilation database, with the options that say how to compile it."""

    path: str
    jobs: int | None
    codegen: bool
    extra: tuple[str, ...]
    timeout: float

    @classmethod
    def take(cls, given: dict[str, Any]) -> "Build":
        """Remove its options from a command's keyword arguments."""
        return cls(*(given.pop(name) for name in ("build", "jobs", "codegen", "extra", "timeout")))

    @property
    def database_file(self) -> Path | None:
        return database.file_in(Path(self.path)) if self.path else None

    def database(self) -> Database:
        return database.load(Path(self.path))

    def recipe(self, compiler: str | None) -> Recipe:
        return Recipe(compiler and find_executable(compiler), self.codegen, extra=self.extra)

    @contextlib.contextmanager
    def surveyor(self, roots: Sequence[str]) -> Iterator[Surveyor]:
        """While it is open, Ctrl-C ends the compilers and leaves us running."""
        with Bar("Compiling", patient=False) as bar:
            surveyor = Surveyor(
                files.local_roots(list(roots)), self.jobs or options.cores(), self.timeout, bar.update
            )
            handlers = {each: signal.signal(each, lambda *_: surveyor.interrupt()) for each in _STOP_SIGNALS}
            try:
                yield surveyor
            finally:
                for each, handler in handlers.items():
                    signal.signal(each, handler)


def exit_if_interrupted(surveyor: Surveyor) -> None:
    if surveyor.interrupted:
        sys.exit(exits.INTERRUPTED)
