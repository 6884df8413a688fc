"""Finding and reading what a job works on: logs, snapshots and a build tree."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, TypeAlias

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.logs.reader import STDIN, Progress, Tee, describe, read_input
from warnbudget.model.compiler import Compiler, most_exact, versioned
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.project.one_lane import OneLane
from warnbudget.project.root import find_roots
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, Roots, fold, is_absolute
from warnbudget.support.words import listing

if TYPE_CHECKING:
    from warnbudget.project.build import Build
    from warnbudget.vcs.changes import Changes

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """What one lane is judged on: logs or snapshots, a build tree, or a build tree with its logs."""

    logs: Sequence[PathLike | Snapshot] = ()
    build: "Build | None" = None
    config: str | None = None
    roots: Sequence[PathLike] = ()
    build_dir: PathLike | None = None
    compiler: str | None = None
    # Given each block of a log's bytes as it is read.
    tee: Tee | None = None
    # Opened for each log. What it gives is told the bytes read so far, and the log's size if it has one.
    progress: Callable[[], AbstractContextManager[Callable[[int, int | None], None] | None]] = nullcontext
    # Given remarks on the logs as a set, which belong to no snapshot.
    say: Callable[[str], None] = lambda remark: None
    processes: int = 1

    def __post_init__(self) -> None:
        """The compiler and the roots may be given here or on the build, and hold for both."""
        if self.build:
            compiler, roots = self.compiler or self.build.compiler, self.roots or self.build.roots
            object.__setattr__(self, "compiler", compiler)
            object.__setattr__(self, "roots", roots)
            object.__setattr__(self, "build", replace(self.build, compiler=compiler, roots=roots))

    @classmethod
    def of(cls, given: "Source") -> "Input":
        if isinstance(given, Input):
            return given
        if isinstance(given, str | os.PathLike | Snapshot):
            return cls([given])
        return cls(build=given)

    @property
    def names(self) -> list[str]:
        return [os.fspath(log) for log in self.logs if not isinstance(log, Snapshot)]

    @property
    def known_roots(self) -> Roots:
        return find_roots(self.roots)

    @cached_property
    def top(self) -> str:
        """Where the checkout is on this machine."""
        return str(self.known_roots.top)

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.top, path))

    def read_since(self, changes: "Changes | None", lanes: BudgetConfigs) -> tuple[Snapshot, Snapshot | None]:
        """The build now, and as it was before the changes if there is a build tree to compile."""
        if not (changes and self.build):
            return self.read(lanes), None
        from warnbudget.project.current import at_merge_base
        from warnbudget.project.silenced import as_if_configured

        with self.build.remembering() as remembering:
            now, build = self._as_it_stands(remembering, lanes)
            return now, as_if_configured(at_merge_base(build, changes), build, lanes.shared)

    def read(self, lanes: BudgetConfigs | None = None, newest_wins: bool = False) -> Snapshot:
        """With `lanes`, it sees what their flags need, and refuses to count two lanes as one."""
        if self.names.count(STDIN) > 1:
            raise WarnbudgetError("- is given twice, and standard input can be read only once.")
        if self.build:
            return self._as_it_stands(self.build, lanes)[0]
        if not self.logs:
            raise WarnbudgetError("no log was given.")
        parts = self._parts(of_one_lane=lanes is not None and (len(lanes) > 1 or bool(self.config)))
        snapshot = merge([reduce(Snapshot.updated, parts)] if newest_wins else parts)
        if len(snapshot.compilers) > 1:
            names = listing(each.name for each in snapshot.compilers)
            self.say(f"the input mixes compilers: {names}. A config of the budget is for one")
        return snapshot

    def _as_it_stands(self, build: "Build", lanes: BudgetConfigs | None) -> tuple[Snapshot, "Build"]:
        """With the build as it was compiled: generating code, if a flag that counts needs that."""
        from warnbudget.project.current import current
        from warnbudget.project.silenced import as_if_configured

        budgeted = (flag for each in lanes or () if self.config in (None, each.config) for flag in each.flags)
        build = replace(build, codegen=build.codegen or any(map(catalogue().needs_codegen, budgeted)))
        now = current(build, self.names, os.fspath(self.build_dir) if self.build_dir else None, self.tee)
        if not lanes:
            return now, build
        now = as_if_configured(now, build, lanes.shared)
        seen = {site.label for site in lanes.shared.counted(now.sites)} if now.syntax_only else ()
        if now.complete and (partly_seen := sorted(filter(catalogue().needs_codegen, seen))):
            self.say(f"only generating code shows all of {listing(partly_seen)}, so that is done too")
            return replace(self, logs=())._as_it_stands(replace(build, codegen=True), lanes)
        return now, build

    def _parts(self, of_one_lane: bool) -> Iterator[Snapshot]:
        roots, named = self.known_roots, self.compiler and identify(self.compiler)
        directory = None if self.build_dir is None else _build_directory(os.fspath(self.build_dir), roots)
        lane, incomplete = OneLane(), {}
        for log in self.logs:
            name = "a snapshot" if isinstance(log, Snapshot) else describe(os.fspath(log))
            part = log if isinstance(log, Snapshot) else self._read(os.fspath(log), roots, directory)
            if of_one_lane:
                lane.admit(name, part)
            incomplete[name] = bool(part.problems)
            yield _from_compiler(part, named) if named else part
        if len(self.logs) > 1 and any(incomplete.values()):
            self.say(f"incomplete: {listing(filter(incomplete.get, incomplete))}")

    def _read(self, log: str, roots: Roots, directory: str | None) -> Snapshot:
        size = os.path.getsize(log) if os.path.isfile(log) else None
        with self.progress() as show:
            progress: Progress | None = (lambda done: show(done or 0, size)) if show else None
            snapshot = read_input(log, roots, directory, self.tee, progress, self.processes)
        _log.debug(
            "%s: %d sites, %d units, compiler %s, %s",
            describe(log),
            len(snapshot.sites),
            len(snapshot.units),
            " and ".join(each.name for each in snapshot.compilers) or "not shown",
            "; ".join(snapshot.incomplete_because) or "complete",
        )
        return snapshot


Source: TypeAlias = "Input | Build | Snapshot | PathLike"


def read_logs(
    *logs: PathLike,
    roots: Iterable[PathLike] = (),
    build_dir: PathLike | None = None,
    compiler: str | None = None,
    tee: Tee | None = None,
    progress: Progress | None = None,
    processes: int = 1,
) -> Snapshot:
    """Read logs and snapshots, and merge them. `-` is standard input.

    `roots`, `build_dir` and `compiler` mean what `--root`, `--build-dir` and `--compiler` do. `tee` is given
    each block of bytes as it is read, and `progress` how far into the current file that is. On Linux,
    `processes` above 1 lets a large log be read by that many forked processes at once.
    """

    def show(done: int, size: int | None) -> None:
        if progress:
            progress(None if size is None else done)

    return Input(
        logs,
        roots=list(roots),
        build_dir=build_dir,
        compiler=compiler,
        tee=tee,
        progress=lambda: nullcontext(show),
        processes=processes,
    ).read()


def identify(compiler: str) -> Compiler:
    """A compiler from its name, or by asking its executable."""
    named = versioned(compiler)
    if named and (compiler.startswith(named.name) or not shutil.which(compiler)):
        return named
    from warnbudget.compile.command.probe import ask

    return ask(compiler)


def _build_directory(given: str, roots: Roots) -> str:
    """Absolute where it is a place in this checkout; otherwise as given, for a log from another machine."""
    here = fold(os.path.abspath(given))
    return here if not is_absolute(fold(given)) and roots.relative(here) != here else fold(given)


def _from_compiler(snapshot: Snapshot, named: Compiler) -> Snapshot:
    same = [each for each in snapshot.compilers if each.name == named.name and not named.base]
    others = [each for each in snapshot.compilers if each.name != named.name and each.differs_from(named)]
    remarks = [f"the log says {each.name}, and is taken as {named.name} as you asked" for each in others]
    results = snapshot.results
    if all(result.compiler is None or result.compiler.differs_from(named) for result in results):
        results = tuple(result._replace(compiler=None) for result in results)
    return replace(
        snapshot, compilers=most_exact([named, *same]), results=results, remarks=(*snapshot.remarks, *remarks)
    )
