"""One file's content in each commit that changed it."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warnbudget.support.paths import is_source
from warnbudget.vcs import git

# More would take more memory, and fewer would start git more often.
_REVISIONS_PER_GIT_CALL = 32


@dataclass(frozen=True)
class Revision:
    commit: str
    date: str
    time: int
    subject: str
    path: str
    # None in a commit that deleted the file.
    content: bytes | None


def revisions(file: Path) -> Iterator[Revision]:
    """The file in each commit of the main line that changed it, oldest first, through renames."""
    top = git.top_of(file.resolve().parent)
    options = ["--follow", "--first-parent", "-m", "--name-only", "-z", "--encoding=UTF-8"]
    log = (
        git.run(top, "log", *options, "--format=%x00%x00%H %cs %ct %s", "--", git.literal_pathspec(file))
        or b""
    )
    records = [
        record.strip(b"\0").split(b"\0\n") for record in reversed(log.split(b"\0\0")) if b"\0\n" in record
    ]
    for first in range(0, len(records), _REVISIONS_PER_GIT_CALL):
        batch = records[first : first + _REVISIONS_PER_GIT_CALL]
        wanted = b"".join(b"%s:%s\n" % (head.split()[0], path) for head, path in batch)
        answers = io.BytesIO(git.run_or_raise(top, "cat-file", "--batch=%(objectsize)", stdin=wanted))
        for head, path in batch:
            commit, day, time, subject = head.decode(errors="replace").split(" ", 3)
            size = answers.readline().strip()
            content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
            yield Revision(commit, day, int(time), subject, os.fsdecode(path), content)


def renames_between(folder: Path, old_commit: str, new_commit: str) -> dict[str, str]:
    """The new name of each file below `folder` that moved between the commits. Names start at `folder`."""
    words = _changes_between(folder, old_commit, new_commit, "R")
    return dict(zip(words[1::3], words[2::3], strict=True))


def count_deleted_sources_between(folder: Path, old_commit: str, new_commit: str) -> int:
    return sum(map(is_source, _changes_between(folder, old_commit, new_commit, "D")[1::2]))


def _changes_between(folder: Path, old_commit: str, new_commit: str, status: str) -> list[str]:
    """For each file with this status: the status, the file's name, and after a rename its new name."""
    options = ["-z", "-r", "--relative", "--name-status", "--find-renames", f"--diff-filter={status}"]
    return git.text_or_empty(folder, "diff-tree", *options, old_commit, new_commit).split("\0")
