"""The versions of a file that a merge, a rebase or a cherry-pick left in conflict."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.vcs import git

_MARKER = lazy_regex(rb"^(?:([<|>])\1{6,}(?: [^\r\n]*)?|={7,})\r?$\n?", re.M)


class FileVersions(NamedTuple):
    """None for a version in which the file does not exist, or which is not known."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


def has_markers(data: bytes) -> bool:
    return _MARKER.search(data) is not None


def from_index(file: Path) -> FileVersions | None:
    """The versions as a checkout would write them. None if git has no conflict for the file."""
    versions = FileVersions(*(_stored(file, f":{stage}") for stage in (1, 2, 3)))
    return None if versions.ours is None and versions.theirs is None else versions


def from_markers(data: bytes) -> FileVersions | None:
    """Each side's version, taken from the conflict markers in the file. None if they do not pair up.

    The base is known only if every conflict shows it, as git's diff3 style does.
    """
    # For each marker, the section that it starts, and the sections that it may end.
    sections = {b"<": "ours", b"|": "base", b"=": "theirs"}
    may_end = {b"|": ("ours",), b"=": ("ours", "base"), b">": ("theirs",)}
    versions = dict.fromkeys(FileVersions._fields, b"")
    # A criss-cross merge nests one conflict in another, so this is a stack.
    inside: list[str] = []
    shows_base, done = True, 0
    for marker in _MARKER.finditer(data):
        for side in versions:
            if all(section == side for section in inside):
                versions[side] += data[done : marker.start()]
        kind, done = marker[0][:1], marker.end()
        if kind in may_end:
            ended = inside.pop() if inside else None
            if ended not in may_end[kind]:
                return None
            shows_base &= (ended, kind) != ("ours", b"=")
        if kind in sections:
            inside.append(sections[kind])
    base, ours, theirs = (version + data[done:] for version in versions.values())
    return None if inside else FileVersions(base if shows_base else None, ours, theirs)


def is_as_git_left_it(file: Path, data: bytes, staged: FileVersions) -> bool:
    """Whether nobody has edited the file since the conflict arose. The markers' style does not matter."""
    # git leaves our version with no markers in a file that it takes for binary, such as one in UTF-16.
    if data in (staged.ours, _stored(file, "AUTO_MERGE")):
        return True
    # Only a recent `git merge` records its result as AUTO_MERGE. Otherwise, merge again and compare.
    marked = from_markers(data)
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        for side, content in staged._asdict().items():
            Path(scratch, side).write_bytes(content or b"")

        def lines_for(side: str) -> list[bytes]:
            merged = git.run(Path(scratch), "merge-file", "--stdout", f"--{side}", "ours", "base", "theirs")
            return (merged or b"").splitlines()

        return all(
            marked and getattr(marked, side).splitlines() == lines_for(side) for side in ("ours", "theirs")
        )


def _stored(file: Path, revision: str) -> bytes | None:
    real = file.resolve()
    return git.run(real.parent, "cat-file", "--filters", f"{revision}:./{real.name}")
