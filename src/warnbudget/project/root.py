"""Finding the budget file and the project's root from where the user ran us."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.compile.command.build_folder import DATABASE
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, Roots, is_absolute, normalize


def find_budget(given: PathLike | None) -> Path | None:
    """The file of -b, or else the nearest budgets/default.yaml from the working directory upward."""
    if given:
        return Path(given)
    folder = _find_upward(DEFAULT_PATH, Path.cwd())
    return folder and Path(os.path.relpath(folder / DEFAULT_PATH))


def require_budget_path(given: PathLike | None) -> Path:
    if (path := find_budget(given)) is None:
        raise missing_budget()
    return path


def missing_budget() -> WarnbudgetError:
    return WarnbudgetError(
        f"there is no {DEFAULT_PATH} here or in a directory above. Make one with `warnbudget init -p BUILD` "
        "or `warnbudget init LOG`, or name one with -b."
    )


def new_budget_path(given: PathLike | None) -> Path:
    """Where `init` writes."""
    return find_budget(given) or Path(os.path.relpath(_working_root() / DEFAULT_PATH))


def find_roots(
    given: Iterable[PathLike] = (), budget: Path | None = None, builds: Iterable[str] = ()
) -> Roots:
    """The folders of --root, or else the project that the budget file is in.

    `builds` are the build folders that the budget names. They show the root of a project that has no git.
    """
    default = _root_of(budget, list(builds)) if budget else _working_root()
    roots = [os.fspath(root) for root in given] or [str(default)]
    top = next(filter(os.path.isdir, roots), default)
    return Roots((name for root in roots for name in _spellings(root)), Path(top).resolve())


def _root_of(budget: Path, builds: list[str]) -> Path:
    folder = Path(os.path.abspath(budget)).parent
    if checkout := _find_upward(".git", folder):
        return checkout
    for build in builds:
        if root := _find_upward(build if build.endswith(".json") else f"{build}/{DATABASE}", folder):
            return root
    # A budget outside git, used from inside a checkout, is a copy that CI downloaded for that checkout.
    is_in_place = folder.name == Path(DEFAULT_PATH).parent.name and not _find_upward(".git", Path.cwd())
    return folder.parent if is_in_place else _working_root()


def _working_root() -> Path:
    return _find_upward(".git", Path.cwd()) or Path.cwd()


def _find_upward(name: str, start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / name).exists()), None)


def _spellings(root: str) -> Iterator[str]:
    """A compiler may print a folder with its symbolic links resolved, or as the shell spelled it."""
    real = os.path.realpath(root)
    yield from (real, os.path.abspath(root))
    in_shell = os.path.abspath(os.path.join(os.environ.get("PWD", ""), os.path.relpath(real)))
    if os.path.realpath(in_shell) == real:
        yield in_shell
    if is_absolute(normalize(root)):
        yield root
