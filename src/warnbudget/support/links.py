"""Finding the project's file behind a symbolic link.

A log can name a million files, so each folder is listed once, and only the links in it are resolved.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_MOST_FOLDERS = 20_000


class _FolderLinks(NamedTuple):
    real_path: str
    # Whether the folder's own path goes through a link.
    is_behind_link: bool
    # The names in it that are links.
    links: frozenset[str]


class Links:
    """A cache of the folders that have been listed. Make a new one for each run, since links can change."""

    def __init__(self, top: Path, from_root: Callable[[str], str]) -> None:
        """`from_root` makes a folder relative to the root, even one on the machine that wrote the log."""
        self._top, self._from_root = top, from_root
        self._folders: dict[str, _FolderLinks | None] = {}

    def target(self, folder: str, name: str) -> str | None:
        """The file's real path, relative to the root. None if it is behind no link, or outside the project.

        `folder` is absolute, or relative to the root.
        """
        listing = self._listing(folder)
        if listing is None or not (listing.is_behind_link or name in listing.links):
            return None
        real = os.path.join(listing.real_path, name)
        if name in listing.links:
            real = os.path.realpath(real)
        inside = real.removeprefix(f"{self._top}{os.sep}").replace(os.sep, "/")
        # git-annex links each file to a hash under .git. There the link's own name is the better one.
        return None if os.path.isabs(inside) or inside.startswith(".git/") else inside

    def any_in(self, folder: str) -> bool:
        """Whether any file in the folder may be reached through a link."""
        listing = self._listing(folder)
        return listing is not None and bool(listing.is_behind_link or listing.links)

    def _listing(self, folder: str) -> _FolderLinks | None:
        if folder in self._folders:
            return self._folders[folder]
        if len(self._folders) > _MOST_FOLDERS:
            self._folders.clear()
        as_spelled, from_root = (os.path.join(self._top, name) for name in (folder, self._from_root(folder)))
        listing = self._folders[folder] = _list(as_spelled) or _list(from_root)
        return listing


def _list(folder: str) -> _FolderLinks | None:
    try:
        with os.scandir(folder) as entries:
            links = frozenset(entry.name for entry in entries if entry.is_symlink())
    except (OSError, ValueError):
        return None
    real = os.path.realpath(folder)
    return _FolderLinks(real, real != os.path.normpath(folder), links)
