"""Recognising a build folder and its compilation database, without reading either."""

import os
from pathlib import Path

from warnbudget.support.paths import PathLike

DATABASE = "compile_commands.json"
_LEFT_BY_CONFIGURING = ("CMakeCache.txt", "meson-info", "config.status")
_DEFINES_A_BUILD = ("CMakeLists.txt", "meson.build", "configure")


def database_of(build: PathLike) -> Path:
    """`build` is a value of -p: a build folder, or the database itself."""
    path = Path(build)
    return path if os.path.isfile(path) or path.suffix == ".json" else path / DATABASE


def home_of(database: Path) -> str:
    """The build folder. It follows links, since many checkouts have a link to the database at their top."""
    return os.path.dirname(os.path.realpath(database))


def is_source_folder(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in _DEFINES_A_BUILD)


def is_build_folder(folder: Path) -> bool:
    """False for a project that is configured among its sources."""
    return any(os.path.exists(folder / name) for name in _LEFT_BY_CONFIGURING) and not is_source_folder(
        folder
    )
