"""Everything on disk that decided a unit's result: the files that it read, and those that it looked for.

A compiler lists only the first kind. But a new header can shadow an old one or turn `__has_include` true.
So we also look up each name that the unit may have asked for, in each folder that it searches.
"""

import hashlib
import os
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from warnbudget.compile.cache.file_view import FileView
from warnbudget.support.paths import joined


class Dependencies(NamedTuple):
    # Absolute, and otherwise as the compiler spelled them, so that a changed symbolic link is followed anew.
    reads: Sequence[str]
    # Those that it searches, and those of the including files, where `#include "x"` looks first.
    folders: Sequence[str]
    names: Sequence[str]

    def state(self, view: FileView) -> bytes:
        """A digest that is the same in two views only if the unit would read the same in both."""
        # Whether a folder exists matters to -Wmissing-include-dirs.
        lookups = (
            "\n".join(chain("+" if view.is_folder[folder] else "-", held, held.values()))
            for folder, held in zip(self.folders, view.headers.held(self.folders, self.names), strict=True)
        )
        digests = b"".join(map(view.digest.__getitem__, self.reads))
        return hashlib.sha256(digests + os.fsencode("\0".join(lookups))).digest()

    def found(self, view: FileView) -> set[str]:
        """The files that it read, and the others that are in a place where it looks."""
        held = zip(self.folders, view.headers.held(self.folders, self.names), strict=True)
        return {*self.reads, *(joined(folder, name) for folder, names in held for name in names)}

    def to_text(self) -> str:
        return "\0".join(map("\n".join, self))

    @classmethod
    def from_text(cls, text: str) -> "Dependencies":
        return cls._make(part.split("\n") if part else [] for part in text.split("\0"))
