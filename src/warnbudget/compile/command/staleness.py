"""Whether compile_commands.json still describes the build."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from warnbudget.compile.command.database import Database

# CMake writes its own files just after the database.
_GENERATING_SECONDS = 60
_GENERATED = ("build.ninja", "Makefile")
_WRITTEN_BY_PEOPLE = ("CMakeLists.txt", "meson.build", "Makefile", "GNUmakefile", "makefile")


def stale_because(database: Database) -> str | None:
    """A remark and no more, since a build file can change without changing any command."""
    path = Path(os.path.realpath(database.path))
    made = path.stat().st_mtime
    for file, allowance in _build_files(database, path.parent):
        with contextlib.suppress(OSError):
            if file.stat().st_mtime > made + allowance:
                return (
                    f"{database.path} is older than {os.path.relpath(file)}, so it may be out of date. "
                    f"Make it again: {_remake(os.path.relpath(path.parent))}"
                )
    return None


def _build_files(database: Database, home: Path) -> Iterator[tuple[Path, int]]:
    is_generated = generator_of(home) is not None
    if is_generated:
        yield from ((home / name, _GENERATING_SECONDS) for name in _GENERATED)
    folders: set[Path] = set()
    for folder in map(Path, sorted({os.path.dirname(entry.file) for entry in database.entries})):
        folders.update([folder, *folder.parents[:-1]])
    names = _WRITTEN_BY_PEOPLE[:2] if is_generated else _WRITTEN_BY_PEOPLE
    yield from ((folder / name, 0) for folder in sorted(folders) for name in names)


def generator_of(home: Path) -> str | None:
    return (
        "cmake" if (home / "CMakeCache.txt").exists() else "meson" if (home / "meson-info").exists() else None
    )


def _remake(home: str) -> str:
    by_tool = {
        "cmake": f"`cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {shlex.quote(home)}`",
        "meson": f"`meson setup --reconfigure {shlex.quote(home)}`",
        None: "`bear -- make -B`",
    }
    return by_tool[generator_of(Path(home))]
