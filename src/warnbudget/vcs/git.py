"""What git can say about the checkout: the lines that a change touched, and a file's past."""

import codecs
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError

_WHOLE_FILE = range(1 << 40)
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_DEEPEN = "Run `git fetch --unshallow`, or check out with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)."


@dataclass(frozen=True)
class Revision:
    commit: str
    date: str
    subject: str
    path: str
    # None in a commit that deleted the file.
    content: bytes | None


def changed_lines(ref: str, folder: Path) -> dict[str, list[range]]:
    """The lines of the work tree that differ from the merge base with `ref`, by path from the top.

    Where lines were only removed, the range is empty and starts at the place.
    """
    top = top_of(folder)
    commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        cure = _DEEPEN if is_shallow(top) else "Check its spelling, or run `git fetch` to get it."
        raise WarnbudgetError(f"--since {ref}: git knows no such commit. {cure}")
    base = _git(top, "merge-base", commit.decode().strip(), "HEAD")
    if base is None:
        cure = (
            f"This clone is shallow. {_DEEPEN}" if is_shallow(top) else "Name the branch that this one left."
        )
        raise WarnbudgetError(f"--since {ref}: it has no commit in common with HEAD. {cure}")
    layout = [
        "-U0",
        "--inter-hunk-context=0",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--dst-prefix=b/",
    ]
    diff = _git(top, "diff", *layout, "--find-renames", "--submodule=diff", base.decode().strip(), "--")
    if diff is None:
        raise WarnbudgetError(f"--since {ref}: `git diff` failed. {_DEEPEN}")
    untracked = (_git(top, "ls-files", "--others", "--exclude-standard", "-z") or b"").decode(
        errors="replace"
    )
    return _hunks(diff) | {path: [_WHOLE_FILE] for path in untracked.split("\0") if path}


def revisions(file: Path) -> Iterator[Revision]:
    """The file in each commit of the main line that changed it, oldest first, through renames."""
    top = top_of(file.resolve().parent)
    options = ["--follow", "--first-parent", "-m", "--name-only", "-z", "--no-show-signature"]
    log = _git(
        top, "--literal-pathspecs", "log", *options, "--format=%x01%H %cs %s", "--", str(file.resolve())
    )
    for record in reversed((log or b"").decode(errors="replace").split("\x01")[1:]):
        head, path = record.split("\0")[:2]
        commit, day, subject = head.split(" ", 2)
        path = path.lstrip("\n")
        yield Revision(commit, day, subject, path, _git(top, "cat-file", "blob", f"{commit}:{path}"))


def top_of(folder: Path) -> Path:
    top = _git(folder, "rev-parse", "--show-toplevel")
    if top is None:
        raise WarnbudgetError(
            f"{folder} is not in a git checkout that git will read. Run `git status` there to see why."
        )
    return Path(top.decode(errors="surrogateescape").rstrip("\n"))


def is_shallow(folder: Path) -> bool:
    return _git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"


def _hunks(diff: bytes) -> dict[str, list[range]]:
    changed: dict[str, list[range]] = {}
    path, content_lines = "", 0
    for raw in diff.split(b"\n"):
        if content_lines:  # An added line may look like a header.
            content_lines -= not raw.startswith(b"\\")
        elif raw.startswith(b"+++ "):
            name = raw[4:].rstrip(b"\t")
            name = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
            path = name.decode(errors="replace").removeprefix("b/")
        elif found := _HUNK.match(raw.decode(errors="replace")):
            start, added = int(found[2]), int(found[3] or 1)
            changed.setdefault(path, []).append(range(start, start + added))
            content_lines = int(found[1] or 1) + added
    return changed


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        run = subprocess.run(["git", "-C", folder, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise WarnbudgetError(f"cannot run git: {error.strerror}") from error
    return None if run.returncode else run.stdout
