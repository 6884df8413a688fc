"""Noticing that a file which a compile read has changed since."""

import os
import time
from collections.abc import Iterable
from itertools import filterfalse

_Stamp = tuple[int, int, int] | None


class FileWatch:
    def __init__(self) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._changed_while_compiling: set[str] = set()

    def add(self, paths: Iterable[str], read_after: int) -> None:
        """A compile read these files at some time after `read_after`, a value of `time.time_ns`."""
        for path in filterfalse(self._stamps.__contains__, paths):
            stamp = self._stamps[path] = _stamp(path)
            if stamp and read_after < stamp[0] <= time.time_ns():
                self._changed_while_compiling.add(path)

    def changed(self) -> list[str]:
        """Their real paths. A file that was saved again with the same content is among them."""
        changed = {path for path, stamp in self._stamps.items() if _stamp(path) != stamp}
        return sorted(set(map(os.path.realpath, changed | self._changed_while_compiling)))


def _stamp(path: str) -> _Stamp:
    """It uses the ctime, which no program can set back."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_ino, status.st_size
