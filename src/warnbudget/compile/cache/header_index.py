"""Which folders hold a header of which name."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from warnbudget.support.paths import joined

# Six bytes keep the sums of digests small, and Python adds small numbers much faster.
_DIGEST_BYTES = 6
_NONE: Set[str] = frozenset()


class HeaderIndex:
    """Units search dozens of folders for hundreds of names, nearly always in vain.

    So we try a name only in the folders whose listing has its first part, and only once for all units.
    """

    def __init__(self, listing: Callable[[str], Iterable[str]], locate: Callable[[str], str | None]) -> None:
        """`locate` says where a path leads, or None if there is no such file."""
        self._listing, self._locate = listing, locate
        self._names: set[str] = set()
        # For each folder and name, a digest of the name and the file that it leads to.
        self._held: dict[str, dict[str, int]] = {}
        self._names_by_start: defaultdict[str, list[str]] = defaultdict(list)
        # For each folder, the first parts that a name in it can have.
        self._starts: dict[str, set[str]] = {}
        self._lock = threading.Lock()

    def held(self, folders: Sequence[str], names: Iterable[str]) -> list[Set[str]]:
        """For each folder, those of the names that it holds."""
        wanted = set(names)
        with self._lock:
            if new_names := wanted - self._names:
                self._add_names(new_names)
            for folder in set(folders).difference(self._held):
                self._add_folder(folder)
            return [held.keys() & wanted if held else _NONE for held in map(self._held.__getitem__, folders)]

    def digests(self, folders: Sequence[str], names: Iterable[str]) -> list[int]:
        """For each folder, a digest of the names that it holds and the files that they lead to."""
        found = zip(folders, self.held(folders, names), strict=True)
        # A sum is the same in any order, so the names need no sorting.
        return [sum(map(self._held[folder].__getitem__, held)) if held else 0 for folder, held in found]

    def _add_names(self, names: set[str]) -> None:
        self._names |= names
        by_start = defaultdict(list)
        for name in names:
            start = name.partition("/")[0].casefold()  # Some file systems ignore case.
            by_start[start].append(name)
            self._names_by_start[start].append(name)
        for folder in self._held:
            self._try(folder, by_start)

    def _add_folder(self, folder: str) -> None:
        self._held[folder] = {}
        # No listing has the first part of an absolute name, of `./x.h` or of `../x.h`.
        self._starts[folder] = {"", ".", "..", *map(str.casefold, self._listing(folder))}
        self._try(folder, self._names_by_start)

    def _try(self, folder: str, names_by_start: Mapping[str, list[str]]) -> None:
        for start in names_by_start.keys() & self._starts[folder]:
            for name in names_by_start[start]:
                if place := self._locate(joined(folder, name)):
                    digest = hashlib.sha256(os.fsencode(f"{name}\0{place}")).digest()
                    self._held[folder][name] = int.from_bytes(digest[:_DIGEST_BYTES], "big")
