"""Which folders hold a header of which name."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence


class HeaderIndex:
    """Units search dozens of folders for hundreds of names, nearly always in vain.

    So a name is tried only in the folders whose listing has its first part, and only once for all units.
    """

    def __init__(self, listing: Callable[[str], Iterable[str]], exists: Callable[[str], bool]) -> None:
        self._listing, self._exists = listing, exists
        self._lock = threading.Lock()
        self._names: set[str] = set()
        self._held: dict[str, set[str]] = {}
        self._names_by_start: defaultdict[str, list[str]] = defaultdict(list)
        self._folders_by_start: defaultdict[str, list[str]] = defaultdict(list)

    def held(self, folders: Sequence[str], names: Iterable[str]) -> list[list[str]]:
        """For each folder, the names that it holds, in order."""
        wanted = set(names)
        with self._lock:
            for name in wanted - self._names:
                self._add_name(name)
            for folder in set(folders).difference(self._held):
                self._add_folder(folder)
            return [sorted(self._held[folder] & wanted) for folder in folders]

    def _add_name(self, name: str) -> None:
        start = name.partition("/")[0].casefold()  # Some file systems ignore case.
        self._names.add(name)
        self._names_by_start[start].append(name)
        for folder in self._folders_by_start.get(start, ()):
            self._try(folder, name)

    def _add_folder(self, folder: str) -> None:
        self._held[folder] = set()
        for start in {"", ".", "..", *map(str.casefold, self._listing(folder))}:
            self._folders_by_start[start].append(folder)
            for name in self._names_by_start.get(start, ()):
                self._try(folder, name)

    def _try(self, folder: str, name: str) -> None:
        if self._exists(os.path.join(folder, name)):
            self._held[folder].add(name)
