"""Everything on disk that decided a unit's result: the files that it read, and those that it looked for.

A compiler lists only the first kind. But a new header can shadow an old one or turn `__has_include` true.
So we also look up each name that the unit may have asked for, in each folder that it searches.
"""

import hashlib
from collections.abc import Sequence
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
        contents = b"".join(map(view.digest.__getitem__, self.reads))
        # Whether a folder exists matters to -Wmissing-include-dirs.
        exist = bytes(map(view.is_folder.__getitem__, self.folders))
        lookups = repr(view.headers.digests(self.folders, self.names)).encode()
        return hashlib.sha256(contents + exist + lookups).digest()

    def found(self, view: FileView) -> set[str]:
        """The files that it read, and the others that are in a place where it looks."""
        held = zip(self.folders, view.headers.held(self.folders, self.names), strict=True)
        return {*self.reads, *(joined(folder, name) for folder, names in held for name in names)}

    def to_text(self) -> str:
        return "\0".join(map("\n".join, self))

    @classmethod
    def from_text(cls, text: str) -> "Dependencies":
        return cls._make(part.split("\n") if part else [] for part in text.split("\0"))
