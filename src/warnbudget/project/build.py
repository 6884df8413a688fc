"""A configured build folder, with the options that say how to compile it."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.store import Cache, default_folder
from warnbudget.compile.command import database as databases
from warnbudget.compile.command.database import Database
from warnbudget.compile.command.rewrite import STOPS_EARLY, CompileOverrides
from warnbudget.compile.run.process import find_executable
from warnbudget.compile.session import CompileSession, Progress
from warnbudget.project.root import find_roots
from warnbudget.support.machine import cores
from warnbudget.support.paths import Roots

CACHE_VARIABLE = "WARNBUDGET_CACHE"


@dataclass(frozen=True)
class Build:
    """Each field means what the option of `warnbudget survey` does, and `path` is its `-p`.

    `cache` is a folder, True for the usual one, or False for none. `progress` is called as the work goes on.
    """

    path: str | os.PathLike[str]
    compiler: str | None = None
    jobs: int | None = None
    codegen: bool = False
    extra: Sequence[str] = ()
    timeout: float = 3600
    cache: bool | str | os.PathLike[str] = True
    roots: Sequence[str | os.PathLike[str]] = ()
    progress: Callable[[Progress], None] | None = None

    @classmethod
    def of(cls, given: "Build | str | os.PathLike[str]") -> "Build":
        return given if isinstance(given, Build) else cls(given)

    @property
    def database_file(self) -> Path:
        return databases.file_in(Path(self.path))

    @property
    def home(self) -> str:
        return databases.home_of(self.database_file)

    @property
    def known_roots(self) -> Roots:
        return find_roots(self.roots)

    def database(self) -> Database:
        return databases.load(Path(self.path))

    def overrides(self, compiler: str | None = None) -> CompileOverrides:
        chosen = compiler or self.compiler
        extra = tuple(word for word in self.extra if word not in STOPS_EARLY)
        return CompileOverrides(find_executable(chosen) if chosen else None, self.codegen, extra=extra)

    @contextlib.contextmanager
    def session(self, title: str = "") -> Iterator[CompileSession]:
        """`title` tells this work apart from any other that the same command does."""
        checkout, cache = self._checkout(), Cache(self._cache_folder())
        session = CompileSession(
            self.home, checkout, cache, self.jobs or cores(), self.timeout, self.progress, title
        )
        with contextlib.closing(session):
            yield session

    @contextlib.contextmanager
    def remembering(self) -> Iterator["Build"]:
        """This build, with a cache for as long as it is open if it has none."""
        if self.cache is not False:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
            yield replace(self, cache=folder)

    # The names that release 0.2.0 gave these methods.
    recipe, trials = overrides, session

    def _checkout(self) -> Checkout:
        return Checkout(self.known_roots)

    def _cache_folder(self) -> Path | None:
        if self.cache is False:
            return None
        named = os.environ.get(CACHE_VARIABLE) if self.cache is True else self.cache
        return Path(os.path.expanduser(named)) if named else default_folder()
