"""Finding the project's generated file of suppressions, or a place for one, when the budget names none."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.support.files import GENERATED_MARK

# For the file that marks a build system: the format, a name for our file, and the line that uses it.
_BUILD_SYSTEMS = {
    "CMakeLists.txt": ("cmake", "suppressions.cmake", "include({})"),
    "meson.build": ("meson", "warnings/meson.build", "subdir('warnings')"),
    "Makefile.am": ("make", "suppressions.mk", "include $(top_srcdir)/{}"),
    "Makefile": ("make", "suppressions.mk", "include {}"),
}
BUILD_SYSTEM_FORMATS = ("cmake", "meson", "make")
_HEADLINE = re.compile(
    rf"{GENERATED_MARK} from the budget.* --format (cmake|meson|make)( --demote-budgeted)?"
)
_PLACES = (
    "*.cmake",
    "*.mk",
    *(f"{depth}{name}" for depth in ("*/", "*/*/") for name in ("*.cmake", "*.mk", "meson.build")),
)
# Such as `include(cmake/suppressions.cmake OPTIONAL)`, written before the file exists.
_INCLUDE = re.compile(
    r"""^[ \t-]*include[ \t("]+(?:\$[{(]\w+[})]/)?([\w./-]*suppress[\w-]*\.(?:cmake|mk))""", re.M | re.I
)


@dataclass(frozen=True)
class GeneratedFile:
    # As the user would type it.
    path: str
    syntax: str
    demotes_budgeted: bool = False
    # The line to add to the build, if the build does not use the file yet.
    hook: str | None = None
    # Whether the budget's `generate` lists it.
    is_remembered: bool = False


def find_generated_file(root: Path, source: str | None) -> GeneratedFile:
    """The file that `suppress` wrote for this project, or else a free name that suits its build system.

    The project may be in a folder of the checkout, so it is looked for on the way to one of its sources.
    """
    folders = [
        root / folder
        for folder in reversed(Path(source or "x").parents)
        if not folder.is_absolute() and ".." not in folder.parts
    ] or [root]
    marked = ((folder, name) for name in _BUILD_SYSTEMS for folder in folders if (folder / name).is_file())
    top, build_file = next(marked, (root, None))
    for path in filter(Path.is_file, (path for place in _PLACES for path in sorted(top.glob(place)))):
        is_ours = os.access(path, os.R_OK) and not _is_another_projects(path, top)
        if is_ours and (found := _HEADLINE.search(_start_of(path, 300))):
            return GeneratedFile(os.path.relpath(path), found[1], bool(found[2]))
    syntax, name, hook = _BUILD_SYSTEMS[build_file or "CMakeLists.txt"]
    for included in _INCLUDE.findall(_start_of(top / build_file, 1 << 20)) if build_file else ():
        if not os.path.lexists(top / included):
            return GeneratedFile(os.path.relpath(top / included), syntax)
    while os.path.lexists(top / name):
        name, hook = f"warnbudget-{name}", hook.replace("('", "('warnbudget-")
    return GeneratedFile(os.path.relpath(top / name), syntax, hook=hook.format(name))


def _is_another_projects(path: Path, top: Path) -> bool:
    """A vendored library may use warnbudget too. It has a checkout or a budget of its own."""
    below = (folder for folder in path.parents if top in folder.parents)
    return any(
        (folder / mark).exists() and not Path.cwd().is_relative_to(folder.resolve())
        for folder in below
        for mark in (".git", DEFAULT_PATH)
    )


def _start_of(path: Path, characters: int) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(characters)
