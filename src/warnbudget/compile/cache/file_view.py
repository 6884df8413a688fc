"""The files as one compile sees them: those on disk, with any edited contents in their place."""

import hashlib
import os
import stat
import time
import weakref
from collections.abc import Iterable, Mapping
from functools import partial

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.header_index import HeaderIndex
from warnbudget.support.memo import Memo

_SECOND = 10**9
# Files are stamped in ticks of the clock, so one that is this fresh can change again and keep its stamp.
_TICK = _SECOND // 50

# The digests that one run has worked out, by a file's device, inode, size and time of change.
KnownDigests = dict[tuple[int, int, int, int], bytes]


class FileView:
    """It looks at each file once, so make a new view to see a change. Each path is absolute."""

    def __init__(self, checkout: Checkout, contents: Mapping[str, bytes | None], known: KnownDigests) -> None:
        self.checkout, self._known = checkout, known
        self.contents = real_contents(contents)
        # Each compile makes a view. With no reference cycle, its tables are freed when the compile ends.
        view: FileView = weakref.proxy(self)
        self.real = Memo(partial(FileView._real, view))
        self.content_digest = Memo(partial(FileView._content_digest, view))
        # Of the content and the place, since the place shows in the sites.
        self.digest = Memo(partial(FileView._digest, view))
        self.is_folder = Memo(partial(FileView._is_folder, view))
        self.headers = HeaderIndex(partial(FileView._listing, view), partial(FileView._locate, view))
        self._real_folder: Memo[str, str] = Memo(os.path.realpath)
        self._status = Memo(_status_of_file)

    def is_edited(self, path: str) -> bool:
        return bool(self.contents) and self.real[path] in self.contents

    def exists(self, path: str) -> bool:
        if self.is_edited(path):
            return self.contents[self.real[path]] is not None
        return self._status[path] is not None

    def read(self, path: str) -> bytes | None:
        if self.is_edited(path):
            return self.contents[self.real[path]]
        if self._status[path] is None:
            return None
        try:
            with open(path, "rb", buffering=0) as stream:
                return stream.read()
        except OSError:
            return None

    def first_changed_since(self, moment: int, paths: Iterable[str]) -> str | None:
        """A file that is gone, or that may have changed at that time or later."""
        for path in paths:
            if not self.is_edited(path):
                status = _status_of_file(path)
                if status is None or changed_at(status) >= moment:
                    return path
        return None

    def _real(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        place = f"{self._real_folder[folder or '/'].rstrip('/')}/{name}"
        return os.path.realpath(place) if place not in self.contents and os.path.islink(place) else place

    def _content_digest(self, path: str) -> bytes | None:
        status = None if self.is_edited(path) else self._status[path]
        stamp = status and (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if stamp and stamp in self._known:
            return self._known[stamp]
        is_settled = status and changed_at(status) < time.time_ns() - _TICK
        if (data := self.read(path)) is None:
            return None
        digest = hashlib.sha256(data).digest()
        if stamp and is_settled:
            self._known[stamp] = digest
        return digest

    def _digest(self, path: str) -> bytes:
        place = f"{self.checkout.site_path[path]}\0{self.checkout.relative[self.real[path]]}\0"
        return os.fsencode(place) + (self.content_digest[path] or b"absent")

    def _locate(self, path: str) -> str | None:
        return self.checkout.relative[self.real[path]] if self.exists(path) else None

    def _is_folder(self, folder: str) -> bool:
        return os.path.isdir(folder) or bool(self._added_to(folder))

    def _added_to(self, folder: str) -> list[str]:
        inside = self._real_folder[folder].rstrip("/") + "/" if self.contents else ""
        added = (path for path, data in self.contents.items() if data is not None and path.startswith(inside))
        return [path[len(inside) :].partition("/")[0] for path in added]

    def _listing(self, folder: str) -> list[str]:
        try:
            return self._added_to(folder) + os.listdir(folder)
        except OSError:
            return self._added_to(folder)


def changed_at(status: os.stat_result) -> int:
    """The latest that the file can have changed, in nanoseconds. No program can set a ctime back."""
    keeps_whole_seconds = status.st_ctime_ns % _SECOND == 0
    return status.st_ctime_ns + (2 * _SECOND if keeps_whole_seconds else 0)


def _status_of_file(path: str) -> os.stat_result | None:
    """None unless it is an ordinary file. Reading a pipe could block for ever."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def real_contents(contents: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """Content for a symbolic link goes to its target, but removing a link leaves the target."""
    real = {}
    for path, data in contents.items():
        folder, name = os.path.split(path)
        real[os.path.join(os.path.realpath(folder), name) if data is None else os.path.realpath(path)] = data
    return real
