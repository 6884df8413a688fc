"""Noticing that a file which a compile read has changed since."""

import os
import time
from collections.abc import Iterable
from itertools import filterfalse

from warnbudget.compile.cache.file_view import Stamp, stamp_of_file


class FileWatch:
    def __init__(self) -> None:
        self._stamps: dict[str, Stamp | None] = {}
        self._changed_while_compiling: set[str] = set()

    def add(self, paths: Iterable[str], read_after: int) -> None:
        """A compile has just read these files, at some time after `read_after`, a value of `time.time_ns`."""
        new = filterfalse(self._stamps.__contains__, paths)
        self.add_stamped(((path, stamp_of_file(path)) for path in new), read_after)

    def add_stamped(self, stamps: Iterable[tuple[str, Stamp | None]], read_after: int) -> None:
        """The same for files that were read earlier, each with the stamp that it had then."""
        for path, stamp in stamps:
            self._stamps.setdefault(path, stamp)
            # A stamp ends with the time of the file's last change.
            if stamp and read_after < stamp[-1] <= time.time_ns():
                self._changed_while_compiling.add(path)

    def changed(self) -> list[str]:
        """Their real paths. A file that was saved again with the same content is among them."""
        changed = {path for path, stamp in self._stamps.items() if stamp_of_file(path) != stamp}
        return sorted(set(map(os.path.realpath, changed | self._changed_while_compiling)))
