"""What a suggested command needs to know about the checkout: its build folder and its generated file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.logs.build.commands import compiler_named, family_named
from warnbudget.logs.syntax.grammar import names_compiler
from warnbudget.model.compiler import Compiler
from warnbudget.project.inputs import Input
from warnbudget.support.files import GENERATED_MARK

_DATABASE = "compile_commands.json"
_HEADLINE = re.compile(
    rf"{GENERATED_MARK} from the budget.* --format (cmake|meson|make)( --demote-budgeted)?"
)
_PLACES = (
    "*.cmake",
    "*.mk",
    "*/*.cmake",
    "*/*.mk",
    "*/meson.build",
    "*/*/*.cmake",
    "*/*/*.mk",
    "*/*/meson.build",
)
# For the file that marks a build system: the format, a place for it, and the line that uses it.
_BUILD_SYSTEMS = {
    "CMakeLists.txt": ("cmake", "suppressions.cmake", "include({})"),
    "meson.build": ("meson", "warnings/meson.build", "subdir('warnings')"),
    "Makefile.am": ("make", "suppressions.mk", "include $(top_srcdir)/{}"),
    "Makefile": ("make", "suppressions.mk", "include {}"),
}


@dataclass(frozen=True)
class GeneratedFile:
    path: str
    syntax: str
    demotes_budgeted: bool = False
    # What to add to the build, if it does not use the file yet.
    hook: str | None = None


def likeliest_build(given: Input, compiler: Compiler | None) -> str | None:
    """A folder with a compilation database: the log's own, or its compiler's, or the one configured last."""
    if given.build:
        return os.fspath(given.build.path)
    beside = [each for log in given.names for each in (os.path.dirname(log), log.partition(".log")[0])]
    for folder in filter(None, [given.build_dir, *beside]):
        if Path(folder, _DATABASE).exists():
            return os.fspath(folder)
    found = [*Path().glob(_DATABASE), *Path().glob(f"*/{_DATABASE}")]
    usable = (each for each in found if each.is_file() and os.access(each, os.R_OK))
    best = max(usable, key=lambda each: (_likeness(each, compiler), each.stat().st_mtime), default=None)
    return str(best.parent) if best else None


def _likeness(database: Path, wanted: Compiler | None) -> tuple[bool, ...]:
    """Judged by the first driver's name, since nobody asked us to run this folder's commands."""
    if wanted is None:
        return ()
    command = re.split('"(?:command|arguments)"', _text(database, 4096), maxsplit=1)[-1]
    driver = next(filter(names_compiler, re.findall(r"[\w+./-]+", command)), "")
    real = os.path.realpath(driver) if os.path.isabs(driver) else driver
    found = compiler_named(driver) or compiler_named(real) or Compiler(family_named(driver) or "")
    return found.name == wanted.name, not found.differs_from(wanted), found.family == wanted.family


def generated_file(top: Path, source: str | None) -> GeneratedFile:
    """The file that `suppress` wrote for this project, or else a free name that suits its build system.

    The project may be in a folder of the checkout, so it is looked for on the way to one of its sources.
    """
    folders = [
        top / each
        for each in reversed(Path(source or "x").parents)
        if not each.is_absolute() and ".." not in each.parts
    ] or [top]
    marked = ((folder, name) for name in _BUILD_SYSTEMS for folder in folders if (folder / name).is_file())
    top, marker = next(marked, (top, None))
    for path in filter(Path.is_file, (path for place in _PLACES for path in sorted(top.glob(place)))):
        is_ours = os.access(path, os.R_OK) and not _is_another_projects(path, top)
        if is_ours and (found := _HEADLINE.search(_text(path, 300))):
            return GeneratedFile(os.path.relpath(path), found[1], bool(found[2]))
    syntax, name, hook = _BUILD_SYSTEMS[marker or "CMakeLists.txt"]
    while os.path.lexists(top / name):
        name, hook = f"warnbudget-{name}", hook.replace("('", "('warnbudget-")
    is_used = (
        marker and name.removesuffix("/meson.build") in _text(top / marker, 1 << 20) and syntax != "meson"
    )
    return GeneratedFile(os.path.relpath(top / name), syntax, hook=None if is_used else hook.format(name))


def _is_another_projects(path: Path, top: Path) -> bool:
    """A vendored library may use warnbudget too. One that we run inside is the project itself."""
    here = Path.cwd()
    below = (folder for folder in path.parents if top in folder.parents)
    return any(
        (folder / mark).exists() and not here.is_relative_to(folder.resolve())
        for folder in below
        for mark in (".git", DEFAULT_PATH)
    )


def _text(path: Path, most: int) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(most)
