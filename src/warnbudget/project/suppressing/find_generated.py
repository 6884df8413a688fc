"""Finding the project's generated file of suppressions, or a place for one, when the budget names none."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.lazy_regex import lazy_regex


class _BuildSystem(NamedTuple):
    build_file: str
    # What configuring leaves in a build folder. Empty for make, which may leave nothing.
    left_in_folder: str
    format: str
    default_path: str
    # The line that makes the build use the generated file. meson enters a folder, and the others read a file.
    line: str

    def line_for(self, path: Path) -> str:
        return self.line.format(file=path.as_posix(), folder=path.parent.as_posix())


_BUILD_SYSTEMS = (
    _BuildSystem("CMakeLists.txt", "CMakeCache.txt", "cmake", "suppressions.cmake", "include({file})"),
    _BuildSystem("meson.build", "meson-info", "meson", "warnings/meson.build", "subdir('{folder}')"),
    _BuildSystem("Makefile.am", "", "make", "suppressions.mk", "include $(top_srcdir)/{file}"),
    _BuildSystem("Makefile", "", "make", "suppressions.mk", "include {file}"),
)
BUILD_SYSTEM_FORMATS = {system.format for system in _BUILD_SYSTEMS}
_HEADLINE = lazy_regex(
    rf"{GENERATED_MARK} from the budget.* --format (cmake|meson|make)( --demote-budgeted)?"
)
_PLACES = (
    "*.cmake",
    "*.mk",
    *(f"{depth}{name}" for depth in ("*/", "*/*/") for name in ("*.cmake", "*.mk", "meson.build")),
)
# Such as `include(cmake/suppressions.cmake OPTIONAL)`, written before the file exists.
_INCLUDE = lazy_regex(
    r"""^[ \t-]*include[ \t("]+(?:\$[{(]\w+[})]/)?([\w./-]*suppress[\w-]*\.(?:cmake|mk))""", re.M | re.I
)
_BUILD_FILE_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class GeneratedFile:
    # `Project.generated_file` gives it as the user would type it.
    path: str
    format: str
    demotes_budgeted: bool = False
    # None if the build uses the file already.
    line_to_add: str | None = None
    # Whether the budget's `generate` lists it.
    is_remembered: bool = False


def find_generated_file(root: Path, source: str | None, build_folders: Sequence[Path]) -> GeneratedFile:
    """The file that `suppress` wrote for this project, or else a free name that suits its build system.

    The project may be in a folder of the checkout, so it is looked for on the way to one of its sources.
    """
    top, system = _build_system(_folders_above(root, source or "x"), build_folders)
    for path in filter(Path.is_file, (path for place in _PLACES for path in sorted(top.glob(place)))):
        is_ours = os.access(path, os.R_OK) and not _is_another_projects(path, top)
        if is_ours and (found := _HEADLINE.search(_start_of(path, 300))):
            return GeneratedFile(str(path), found[1], bool(found[2]))
    for included in _INCLUDE.findall(_start_of(top / system.build_file, _BUILD_FILE_CHARACTERS)):
        if not os.path.lexists(top / included):
            return GeneratedFile(str(top / included), system.format)
    name = system.default_path
    while os.path.lexists(top / name):
        name = f"warnbudget-{name}"
    return GeneratedFile(str(top / name), system.format, line_to_add=system.line_for(Path(name)))


def line_to_add(root: Path, path: str, format: str) -> str | None:
    """The line that makes the build use this file. None if the build has it, or if there is no such line."""
    for folder in _folders_above(root, path):
        for system in _BUILD_SYSTEMS:
            build_file, used = folder / system.build_file, (root / path).relative_to(folder)
            if system.format == format and build_file.is_file() and build_file != root / path:
                name = used.parent.name if format == "meson" else used.name
                return (
                    None if name in _start_of(build_file, _BUILD_FILE_CHARACTERS) else system.line_for(used)
                )
    return None


def _folders_above(root: Path, path: str) -> list[Path]:
    """From the root down to the folder of this file. Only the root, for a file outside it."""
    is_outside = os.path.isabs(path) or ".." in Path(path).parts
    return [root] if is_outside else [root / folder for folder in reversed(Path(path).parents)]


def _build_system(folders: Sequence[Path], build_folders: Sequence[Path]) -> tuple[Path, _BuildSystem]:
    """The project's top and its build system. If it has several, the build folders show which is in use."""
    marks = {
        system.left_in_folder
        for system in _BUILD_SYSTEMS
        if system.left_in_folder
        and any((folder / system.left_in_folder).exists() for folder in build_folders)
    }
    if build_folders and not marks:
        marks = {""}
    in_use_first = sorted(_BUILD_SYSTEMS, key=lambda system: system.left_in_folder not in marks)
    found = (
        (folder, system)
        for system in in_use_first
        for folder in folders
        if (folder / system.build_file).is_file()
    )
    return next(found, (folders[0], _BUILD_SYSTEMS[0]))


def _is_another_projects(path: Path, top: Path) -> bool:
    """A vendored library may use warnbudget too. It has a checkout or a budget of its own."""
    below = (folder for folder in path.parents if top in folder.parents)
    return any((folder / mark).exists() for folder in below for mark in (".git", DEFAULT_PATH))


def _start_of(path: Path, characters: int) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(characters)
