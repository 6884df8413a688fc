"""The versions of a file that a merge, a rebase or a cherry-pick left in conflict."""

import re
from pathlib import Path

from warnbudget.vcs import git

# The base, ours and theirs. None for one in which the file does not exist.
Versions = tuple[bytes | None, bytes | None, bytes | None]
MARKER = re.compile(rb"^(?:([<|>])\1{6,}(?: [^\r\n]*)?|={7,})\r?$\n?", re.M)


def from_index(file: Path) -> Versions | None:
    """As a checkout would write them. None if git has no conflict for the file."""
    folder, name = file.resolve().parent, file.resolve().name
    base, ours, theirs = (
        git.run(folder, "cat-file", "--filters", f":{stage}:./{name}") for stage in (1, 2, 3)
    )
    return None if ours is None and theirs is None else (base, ours, theirs)


def from_markers(data: bytes) -> Versions | None:
    """None unless each conflict also shows the base, as with git's diff3 style."""
    markers = list(MARKER.finditer(data))
    if b"".join(marker[0][:1] for marker in markers) != b"<|=>" * (len(markers) // 4):
        return None
    pieces = MARKER.split(data)[::2]
    ours, base, theirs = (
        b"".join(piece for index, piece in enumerate(pieces) if index % 4 in (0, place))
        for place in (1, 2, 3)
    )
    return base, ours, theirs
