"""The files as one trial sees them: those on disk, under the contents that its recipe puts in their place."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.header_index import HeaderIndex

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_SECOND = 10**9


class Memo(dict[_Key, _Value]):
    """Fills itself in. A build asks the same thing for every unit, and a dictionary answers fastest."""

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Key) -> _Value:
        value = self[key] = self._compute(key)
        return value


class Tree:
    """Looks at each file once. Content decides whether a file is the same; its size and time never do."""

    def __init__(self, checkout: Checkout, contents: Mapping[str, bytes | None]) -> None:
        self.checkout = checkout
        self.contents = real_contents(contents)
        self.real = Memo(self._real)
        self.digest = Memo(self._digest)
        self.exists = Memo(self._exists)
        self.headers = HeaderIndex(self._listing, self._exists)
        self.folder_changed_at = Memo(_folder_changed_at)
        self._real_folder: Memo[str, str] = Memo(os.path.realpath)
        self._seen_at: dict[str, int | None] = {}

    def read(self, path: str) -> bytes | None:
        if self.contents and self.real[path] in self.contents:
            return self.contents[self.real[path]]
        try:
            status = os.stat(path)
            self._seen_at.setdefault(path, changed_at(status))
            if not stat.S_ISREG(status.st_mode):
                return None
            with open(path, "rb", buffering=0) as stream:
                return stream.read()
        except OSError:
            return None

    def unchanged_since(self, moment: int, paths: Iterable[str]) -> bool:
        """Whether these files have been as they are, and as we saw them, since before `moment`."""
        for path in paths:
            if self.contents and self.real[path] in self.contents:
                continue
            try:
                changed = changed_at(os.stat(path))
            except OSError:
                return False
            if changed >= moment or changed != self._seen_at.get(path, changed):
                return False
        return True

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        place = os.path.join(self._real_folder[folder], name)
        return os.path.realpath(place) if place not in self.contents and os.path.islink(place) else place

    def _digest(self, path: str) -> bytes:
        data = self.read(path)
        if data is None:
            return b"absent"
        # Outside the checkout, a file's place shows in the sites and does not move along.
        place = self.checkout.roots.resolve(path)
        return hashlib.sha256(os.fsencode(place) + b"\0" + data).digest()

    def _exists(self, path: str) -> bool:
        if self.contents and self.real[path] in self.contents:
            return self.contents[self.real[path]] is not None
        return os.path.isfile(path)

    def _listing(self, folder: str) -> list[str]:
        inside = self._real_folder[folder].rstrip("/") + "/" if self.contents else ""
        added = [path[len(inside) :].partition("/")[0] for path in self.contents if path.startswith(inside)]
        try:
            return added + os.listdir(folder)
        except OSError:
            return added


def _folder_changed_at(folder: str) -> int:
    """For one that is not there, the folder that it was removed from, if it ever was."""
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    return max(changed_at(os.stat(folder)), changed_at(os.lstat(folder)))


def real_contents(contents: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """Content for a symbolic link is its target's, but taking a link away leaves the target."""
    real = {}
    for path, data in contents.items():
        folder, name = os.path.split(path)
        real[os.path.join(os.path.realpath(folder), name) if data is None else os.path.realpath(path)] = data
    return real


def changed_at(status: os.stat_result) -> int:
    """The latest that the file can have changed, in nanoseconds. No program can set a ctime back."""
    keeps_whole_seconds = status.st_ctime_ns % _SECOND == 0
    return status.st_ctime_ns + 2 * _SECOND * keeps_whole_seconds
