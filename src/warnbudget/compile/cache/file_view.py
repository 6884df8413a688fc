"""The files as a compile sees them: those on disk, with any edited contents in their place."""

import contextlib
import hashlib
import os
import stat
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.header_index import HeaderIndex
from warnbudget.support.memo import Memo
from warnbudget.support.paths import folder_of

_SECOND = 10**9
# Files are stamped in ticks of the clock, so one that is this fresh can change again and keep its stamp.
_TICK = _SECOND // 50

# The device, inode, size and time of change of a file or a folder.
Stamp = tuple[int, int, int, int]
# The digests that one run has worked out.
KnownDigests = dict[Stamp, bytes]


class FileView:
    """It looks at each file once, so make a new view to see a change. Each path is absolute."""

    def __init__(self, checkout: Checkout, contents: Mapping[str, bytes | None], known: KnownDigests) -> None:
        self.checkout, self._known = checkout, known
        self.given_contents, self.contents = contents, real_contents(contents)
        # A long run makes many views. With no reference cycle, a view's tables are freed with it.
        view: FileView = weakref.proxy(self)
        self.real = Memo(partial(FileView._real, view))
        self.content_digest = Memo(partial(FileView._content_digest, view))
        # Of the content and the place, since the place shows in the sites.
        self.digest = Memo(partial(FileView._digest, view))
        self.is_folder = Memo(partial(FileView._is_folder, view))
        self.headers = HeaderIndex(partial(FileView._listing, view), partial(FileView._locate, view))
        self._real_folder: Memo[str, str] = Memo(os.path.realpath)
        self._status = Memo(partial(FileView._look_at_file, view))
        # Each folder that we have looked in. Its stamp changes when a file there is added or removed.
        self._folder_stamps = Memo(partial(FileView._look_at_folder, view))
        # True once we know of a file that has changed since we looked, or that was too fresh to tell.
        self._may_be_stale = False

    def is_reusable(self) -> bool:
        """True if no folder that we looked in has changed. `first_changed_since` finds edits in place."""
        folders = self._folder_stamps.copy()  # Another thread may add one meanwhile.
        return not self._may_be_stale and all(
            stamp_of(_status_of(path)) == was for path, was in folders.items()
        )

    def stamps_of_reads(self) -> Iterator[tuple[str, Stamp | None]]:
        """Each file whose `digest` was asked for, with the stamp that it had when we looked at it."""
        return ((path, stamp_of(self._status[path])) for path in self.digest)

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
        """A file that is gone, or that may have changed since that time or since we looked at it."""
        for path in paths:
            if not self.is_edited(path):
                seen, status = self._status[path], _status_of(path)
                if status is None or changed_at(status) >= moment or stamp_of(status) != stamp_of(seen):
                    self._may_be_stale = True
                    return path
        return None

    def _look_at_file(self, path: str) -> os.stat_result | None:
        if self._folder_stamps[folder_of(path)] is None:
            return None
        if (status := self._look_at(path)) is None:
            # It may be a link whose target is missing. If the target appears, only that folder changes.
            _ = self._folder_stamps[folder_of(self.real[path])]
        return _if_ordinary(status)

    def _look_at_folder(self, folder: str) -> Stamp | None:
        return stamp_of(self._look_at(folder))

    def _look_at(self, path: str) -> os.stat_result | None:
        status = _status_of(path)
        if status and _is_fresh(status):
            self._may_be_stale = True
        return status

    def _real(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        place = f"{self._real_folder[folder or '/'].rstrip('/')}/{name}"
        return os.path.realpath(place) if place not in self.contents and os.path.islink(place) else place

    def _content_digest(self, path: str) -> bytes | None:
        status = None if self.is_edited(path) else self._status[path]
        stamp = stamp_of(status)
        if stamp and stamp in self._known:
            return self._known[stamp]
        is_settled = status and not _is_fresh(status)
        digest = digest_of(self.read(path))
        if digest and stamp and is_settled:
            self._known[stamp] = digest
        return digest

    def _digest(self, path: str) -> bytes:
        place = f"{self.checkout.site_path[path]}\0{self.checkout.relative[self.real[path]]}\0"
        return hashlib.sha256(os.fsencode(place) + (self.content_digest[path] or b"absent")).digest()

    def _locate(self, path: str) -> str | None:
        return self.checkout.relative[self.real[path]] if self.exists(path) else None

    def _is_folder(self, folder: str) -> bool:
        is_on_disk = self._folder_stamps[folder] is not None and os.path.isdir(folder)
        return is_on_disk or bool(self._added_to(folder))

    def _added_to(self, folder: str) -> list[str]:
        inside = self._real_folder[folder].rstrip("/") + "/" if self.contents else ""
        added = (path for path, data in self.contents.items() if data is not None and path.startswith(inside))
        return [path[len(inside) :].partition("/")[0] for path in added]

    def _listing(self, folder: str) -> list[str]:
        with contextlib.suppress(OSError):
            if self._folder_stamps[folder]:
                return self._added_to(folder) + os.listdir(folder)
        return self._added_to(folder)


def changed_at(status: os.stat_result) -> int:
    """The latest that the file can have changed, in nanoseconds. No program can set a ctime back."""
    keeps_whole_seconds = status.st_ctime_ns % _SECOND == 0
    return status.st_ctime_ns + (2 * _SECOND if keeps_whole_seconds else 0)


def digest_of(data: bytes | None) -> bytes | None:
    return None if data is None else hashlib.sha256(data).digest()


def stamp_of_file(path: str) -> Stamp | None:
    return stamp_of(_if_ordinary(_status_of(path)))


def _if_ordinary(status: os.stat_result | None) -> os.stat_result | None:
    """None unless it is an ordinary file. Reading a pipe could block for ever."""
    return status if status and stat.S_ISREG(status.st_mode) else None


def _is_fresh(status: os.stat_result) -> bool:
    return changed_at(status) >= time.time_ns() - _TICK


def stamp_of(status: os.stat_result | None) -> Stamp | None:
    return status and (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)


def _status_of(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def real_contents(contents: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """Content for a symbolic link goes to its target, but removing a link leaves the target."""
    real = {}
    for path, data in contents.items():
        folder, name = os.path.split(path)
        real[os.path.join(os.path.realpath(folder), name) if data is None else os.path.realpath(path)] = data
    return real
