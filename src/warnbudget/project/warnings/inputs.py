"""What the user gives a command for one lane: logs, snapshots or a build folder."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeAlias

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.logs.input.source import OnProgress, Tee
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.support.paths import PathLike, Roots

if TYPE_CHECKING:
    from warnbudget.project.lanes.build import Build
    from warnbudget.vcs.changes import Changes


@dataclass(frozen=True)
class Input:
    """Logs or snapshots, a build folder, or a build folder with its logs.

    With neither a log nor a folder, it stands for each lane whose folder the budget names.
    """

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
    # The commands fill in these two: the project, and whether the budget named the build folder.
    project: Project | None = field(default=None, compare=False, repr=False)
    from_budget: bool = False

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
    def has_folder(self) -> bool:
        return self.build is not None and self.build.path is not None

    @property
    def is_empty(self) -> bool:
        return not (self.logs or self.has_folder)

    @property
    def known_roots(self) -> Roots:
        return self._project.roots

    @property
    def top(self) -> str:
        """Where the project is on this machine."""
        return str(self._project.root)

    def exists(self, path: str) -> bool:
        return self._project.exists(path)

    def read(self, lanes: BudgetConfigs | None = None, newest_wins: bool = False) -> Snapshot:
        """The input's warnings. With `lanes`, a budget's configs, they are counted as `check` counts them."""
        from warnbudget.project.warnings.reading import read_one

        project = replace(self._project, configs=lanes) if lanes else self._project
        return read_one(project, self, for_budget=lanes is not None, newest_wins=newest_wins)

    def read_since(self, changes: "Changes | None", lanes: BudgetConfigs) -> tuple[Snapshot, Snapshot | None]:
        """The warnings now, and before the changes if there is a build folder to compile."""
        from warnbudget.project.warnings.reading import read_lanes

        with read_lanes(replace(self._project, configs=lanes), [self]) as (lane, *_):
            return lane.snapshot, lane.before(changes) if changes else None

    @property
    def _project(self) -> Project:
        return self.project or Project.without_budget(roots=self.roots)


Source: TypeAlias = "Input | Build | Snapshot | PathLike"


def open_project(budget: PathLike | None, sources: Iterable[Source]) -> Project:
    """The project of a command that was given -b and these inputs. The inputs carry --root."""
    return Project.open(budget, next((given.roots for given in map(Input.of, sources) if given.roots), ()))


def read_logs(
    *logs: PathLike,
    roots: Iterable[PathLike] = (),
    build_dir: PathLike | None = None,
    compiler: str | None = None,
    tee: Tee | None = None,
    progress: OnProgress | None = None,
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
    """A compiler from its name, such as clang-22, or by asking its executable."""
    return identify_with_version(compiler)[0]


def identify_with_version(compiler: str) -> tuple[Compiler, str | None]:
    """Only an executable has a full version."""
    named = parse_compiler(compiler)
    if named and (compiler.startswith(named.name) or not shutil.which(compiler)):
        return named, None
    from warnbudget.compile.command import probe
    from warnbudget.compile.run.process import find_executable

    return probe.identify(find_executable(compiler))
