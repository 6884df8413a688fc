"""A configured build folder, with the options that say how to compile it."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.compile.cache.store import Cache, default_folder
from warnbudget.compile.command import database as databases
from warnbudget.compile.command import staleness
from warnbudget.compile.command.build_folder import database_of, home_of
from warnbudget.compile.command.database import Database
from warnbudget.compile.command.rewrite import STOPS_EARLY, CompileOverrides
from warnbudget.compile.progress import Progress
from warnbudget.compile.run.process import find_executable
from warnbudget.compile.run.resources import Resources
from warnbudget.compile.session import CompileSession
from warnbudget.project.root import find_roots
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.machine import cores
from warnbudget.support.paths import Roots
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import listing

CACHE_VARIABLE = "WARNBUDGET_CACHE"


@dataclass(frozen=True)
class Build:
    """Each field means what the option of `warnbudget survey` does, and `path` is its `-p`.

    A `path` of None means "these options, for each lane of the budget".
    `cache` is a folder, True for the usual one, or False for none. `progress` is called as the work goes on.
    """

    path: str | os.PathLike[str] | None = None
    compiler: str | None = None
    jobs: int | None = None
    codegen: bool = False
    extra: Sequence[str] = ()
    timeout: float = 3600
    cache: bool | str | os.PathLike[str] = True
    roots: Sequence[str | os.PathLike[str]] = ()
    progress: Callable[[Progress], None] | None = None
    refresh: bool = False
    scheduler: str | None = None
    # In bytes.
    memory_per_job: int | None = None
    # Environment variables for the compilers, as (name, value).
    env: tuple[tuple[str, str], ...] = ()
    # The patterns of `--codegen-for`.
    codegen_paths: Sequence[str] = ()

    @classmethod
    def of(cls, given: "Build | str | os.PathLike[str]") -> "Build":
        return given if isinstance(given, Build) else cls(given)

    @property
    def folder(self) -> Path:
        """`path`, for the work that needs one."""
        if self.path is None:
            raise WarnbudgetError("no build folder was given. Name one with -p BUILD.")
        return Path(self.path)

    @property
    def database_file(self) -> Path:
        return database_of(self.folder)

    @property
    def home(self) -> str:
        return home_of(self.database_file)

    @property
    def known_roots(self) -> Roots:
        return find_roots(self.roots)

    def database(self) -> Database:
        """Its `problems` say if it is out of date or of another checkout. `refresh` regenerates it first."""
        return staleness.checked(self.folder, self.known_roots, self.refresh)

    def overrides(self, compiler: str | None = None) -> CompileOverrides:
        chosen = compiler or self.compiler
        extra = tuple(word for word in self.extra if word not in STOPS_EARLY)
        return CompileOverrides(
            find_executable(chosen, self.env) if chosen else None,
            self.codegen,
            codegen_sources=self._codegen_sources(),
            env=tuple(self.env),
            extra=extra,
        )

    @contextlib.contextmanager
    def session(self, title: str = "") -> Iterator[CompileSession]:
        """The session can compile any database's entries. `title` names the work in progress reports."""
        resources = Resources(self.jobs or cores(), self.timeout, self.memory_per_job, self.scheduler)
        session = CompileSession(
            self.known_roots, Cache(self._cache_folder()), resources, self.progress, title
        )
        with contextlib.closing(session):
            yield session

    @contextlib.contextmanager
    def remembering(self) -> Iterator["Build"]:
        """This build, with a temporary cache under `--no-cache`, so that two sessions can share results."""
        if self.cache is not False:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
            yield replace(self, cache=folder)

    # The names that release 0.2.0 gave these methods.
    recipe, trials = overrides, session

    def _codegen_sources(self) -> frozenset[str]:
        if self.codegen or not self.codegen_paths:
            return frozenset()
        roots, wanted = self.known_roots, Patterns(self.codegen_paths)
        names = {entry.file: roots.resolve(entry.file) for entry in databases.load(self.folder).entries}
        if sources := frozenset(file for file, name in names.items() if wanted.match(name)):
            return sources
        raise WarnbudgetError(
            f"{listing(self.codegen_paths)} should name the sources that generate code, and matches no file "
            f"of {self.database_file}. It has, say, {min(names.values())}."
        )

    def _cache_folder(self) -> Path | None:
        if self.cache is False:
            return None
        named = os.environ.get(CACHE_VARIABLE) if self.cache is True else self.cache
        return Path(os.path.expanduser(named)) if named else default_folder()
