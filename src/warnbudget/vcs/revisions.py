"""One file's past."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warnbudget.vcs import git

# Few enough to hold in memory, and enough to make starting git cheap.
_AT_ONCE = 32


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
    log = git.run(top, "log", *options, "--format=%x00%x00%H %cs %ct %s", "--", git.exactly(file)) or b""
    records = [
        record.strip(b"\0").split(b"\0\n") for record in reversed(log.split(b"\0\0")) if b"\0\n" in record
    ]
    for first in range(0, len(records), _AT_ONCE):
        batch = records[first : first + _AT_ONCE]
        wanted = b"".join(b"%s:%s\n" % (head.split()[0], path) for head, path in batch)
        answers = io.BytesIO(git.must(top, "cat-file", "--batch=%(objectsize)", stdin=wanted))
        for head, path in batch:
            commit, day, time, subject = head.decode(errors="replace").split(" ", 3)
            size = answers.readline().strip()
            content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
            yield Revision(commit, day, int(time), subject, os.fsdecode(path), content)
