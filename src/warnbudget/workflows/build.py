"""A configured build folder, with the options that say how to compile it."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.compile import database as databases
from warnbudget.compile.cache import Cache, default_folder
from warnbudget.compile.checkout import Checkout
from warnbudget.compile.command import STOPS_EARLY, Recipe
from warnbudget.compile.database import Database
from warnbudget.compile.process import find_executable
from warnbudget.compile.trials import Progress, Trials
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
        return self._checkout().roots

    def database(self) -> Database:
        return databases.load(Path(self.path))

    def recipe(self, compiler: str | None = None) -> Recipe:
        chosen = compiler or self.compiler
        extra = tuple(word for word in self.extra if word not in STOPS_EARLY)
        return Recipe(find_executable(chosen) if chosen else None, self.codegen, extra=extra)

    @contextlib.contextmanager
    def trials(self, title: str = "") -> Iterator[Trials]:
        """`title` tells this work apart from any other that the same command does."""
        checkout, cache = self._checkout(), Cache(self._cache_folder())
        trials = Trials(self.home, checkout, cache, self.jobs or cores(), self.timeout, self.progress, title)
        with contextlib.closing(trials):
            yield trials

    @contextlib.contextmanager
    def remembering(self) -> Iterator["Build"]:
        """This build, with a cache for as long as it is open if it has none."""
        if self.cache is not False:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
            yield replace(self, cache=folder)

    def _checkout(self) -> Checkout:
        return Checkout([os.fspath(root) for root in self.roots])

    def _cache_folder(self) -> Path | None:
        if self.cache is False:
            return None
        named = os.environ.get(CACHE_VARIABLE) if self.cache is True else self.cache
        return Path(os.path.expanduser(named)) if named else default_folder()
