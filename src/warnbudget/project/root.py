"""Finding the project's root. Only this module and cli/ look at the working directory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from warnbudget.support.paths import PathLike, Roots, fold, is_absolute


def find_upward(name: str, start: Path | None = None) -> Path | None:
    """The nearest folder that holds `name`, from `start` or the working directory upward."""
    first = start or Path.cwd()
    return next((folder for folder in (first, *first.parents) if (folder / name).exists()), None)


def find_roots(given: Iterable[PathLike] = ()) -> Roots:
    """The folders of `--root`, or else the top of the git checkout, or else the working directory."""
    default = find_upward(".git") or Path.cwd()
    roots = [os.fspath(root) for root in given] or [str(default)]
    top = next(filter(os.path.isdir, roots), default)
    return Roots((name for root in roots for name in _spellings(root)), Path(top).resolve())


def _spellings(root: str) -> Iterator[str]:
    """A compiler may print a folder with its symbolic links resolved, or as the shell spelled it."""
    real = os.path.realpath(root)
    yield from (real, os.path.abspath(root))
    in_shell = os.path.abspath(os.path.join(os.environ.get("PWD", ""), os.path.relpath(real)))
    if os.path.realpath(in_shell) == real:
        yield in_shell
    if is_absolute(fold(root)):
        yield root
