"""Finding the project's file behind a symbolic link, with one look at each folder and none at most files."""

import os
from pathlib import Path
from typing import NamedTuple

_MOST_FOLDERS = 20_000


class _FolderLinks(NamedTuple):
    real_path: str
    # Whether a link leads to the folder itself.
    is_behind_link: bool
    # The names in it that are links.
    links: frozenset[str]


class Links:
    """It remembers what it has seen, so it must not outlive one run."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._folders: dict[str, _FolderLinks | None] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Another process looks for itself."""
        return Links, (self._top,)

    def has_folder(self, folder: str) -> bool:
        """`folder` is absolute or from the project's root, as in all methods here."""
        return self._listing(folder) is not None

    def target(self, folder: str, name: str) -> str | None:
        """The file's real path from the root. None if no link leads to it, or if it is not in the project."""
        listing = self._listing(folder)
        if listing is None or not (listing.is_behind_link or name in listing.links):
            return None
        real = os.path.join(listing.real_path, name)
        if name in listing.links:
            real = os.path.realpath(real)
        inside = real.removeprefix(f"{self._top}{os.sep}").replace(os.sep, "/")
        # git-annex keeps the content of its files under .git, by names that say nothing.
        return None if os.path.isabs(inside) or inside.startswith(".git/") else inside

    def _listing(self, folder: str) -> _FolderLinks | None:
        if folder not in self._folders:
            if len(self._folders) > _MOST_FOLDERS:
                self._folders.clear()
            self._folders[folder] = _list(os.path.join(self._top, folder))
        return self._folders[folder]


def _list(folder: str) -> _FolderLinks | None:
    try:
        with os.scandir(folder) as entries:
            links = frozenset(entry.name for entry in entries if entry.is_symlink())
    except (OSError, ValueError):
        return None
    real = os.path.realpath(folder)
    return _FolderLinks(real, real != os.path.normpath(folder), links)
