"""The functions of the Python interface."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.model import Budget
from warnbudget.logs.reader import read_input
from warnbudget.logs.source import Progress, Tee
from warnbudget.model.compiler import Compiler, most_exact, versioned
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots, fold, is_absolute
from warnbudget.verdict import judge as gate
from warnbudget.verdict.model import Verdict

PathLike = str | os.PathLike[str]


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
    if not logs:
        raise WarnbudgetError("no log was given.")
    known_roots = files.local_roots([os.fspath(root) for root in roots])
    directory = None if build_dir is None else _build_directory(os.fspath(build_dir), known_roots)
    named = None if compiler is None else identify(compiler)
    snapshot = merge(
        read_input(os.fspath(log), known_roots, directory, tee, progress, processes) for log in logs
    )
    return snapshot if named is None else _from_compiler(snapshot, named)


def load_budget(path: PathLike) -> Budget:
    """Read and validate a budget file."""
    return document.load(Path(path), catalogue()).budget


def judge(
    snapshot: Snapshot,
    budget: Budget,
    *,
    today: date | None = None,
    strict: bool = False,
    allow_incomplete: bool = False,
) -> Verdict:
    """What `warnbudget check` decides. `today` is the day that expiry is judged on."""
    day = today or date.today()
    return gate.judge(snapshot, budget, catalogue(), day, strict=strict, allow_incomplete=allow_incomplete)


def identify(compiler: str) -> Compiler:
    """A compiler from its name, or by asking its executable."""
    named = versioned(compiler)
    if named and (compiler.startswith(named.name) or not shutil.which(compiler)):
        return named
    from warnbudget.compile.probe import ask

    return ask(compiler)


def _build_directory(given: str, roots: Roots) -> str:
    """Absolute where it is a place in this checkout; otherwise as given, for a log from another machine."""
    here = fold(os.path.abspath(given))
    return here if not is_absolute(fold(given)) and roots.relative(here) != here else fold(given)


def _from_compiler(snapshot: Snapshot, named: Compiler) -> Snapshot:
    same = [each for each in snapshot.compilers if each.name == named.name and not named.base]
    others = [
        each.name for each in snapshot.compilers if each.name != named.name and each.differs_from(named)
    ]
    remarks = [f"the log says {name}, and is taken as {named.name} as you asked" for name in others]
    return replace(snapshot, compilers=most_exact([named, *same]), remarks=(*snapshot.remarks, *remarks))
