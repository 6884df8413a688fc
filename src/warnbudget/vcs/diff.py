"""Changed lines and renames, from the contents of files alone."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.vcs import git

_BARE_HUNKS = ("--unified=0", "--text")
# With no context, every line of content starts with +, - or \, so none can be taken for these.
_HEADING = lazy_regex(rb"^(?:diff --git \w+/(\d+) \w+/(\d+)|@@ -\S+ \+(\d+)(?:,(\d+))?)", re.M)
_HUNK = lazy_regex(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?", re.M)


def diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> tuple[dict[str, list[range]], dict[str, str]]:
    """The changed lines of each file that was modified or renamed, and the new name of each renamed one.

    Where lines were only removed, the range is empty and starts at the place.
    """
    if not (old and new):
        return {}, {}
    paths = sorted({*old, *new})
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        for side, contents in (("old", old), ("new", new)):
            Path(scratch, side).mkdir()
            for number, path in enumerate(paths):
                if path in contents:  # Compilers end a line at any of the three line endings.
                    lines = contents[path].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                    Path(scratch, side, str(number)).write_bytes(lines)
        options = [*_BARE_HUNKS, "--no-prefix", "--find-renames", "-l5000", "--diff-filter=MR"]
        patch = git.diff_folders(Path(scratch), *options, "old", "new")
    changed: dict[str, list[range]] = {}
    renames = {}
    spans: list[range] = []
    for before, after, start, length in _HEADING.findall(patch):
        if start:
            spans.append(range(int(start), int(start) + int(length or 1)))
        else:
            spans = changed[paths[int(after)]] = []
            if before != after:
                renames[paths[int(before)]] = paths[int(after)]
    return changed, renames


def differing_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """The indexes of each run of old lines that changed, and of the new lines in its place.

    This asks git, because difflib takes quadratic time on a long file.
    """
    if old == new:
        return []
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        for side, lines in (("old", old), ("new", new)):
            Path(scratch, side).write_bytes(
                "".join(f"{line}\n" for line in lines).encode(errors="surrogatepass")
            )
        patch = git.diff_folders(Path(scratch), *_BARE_HUNKS, "--patience", "old", "new")
    return [(_indexes(*hunk[:2]), _indexes(*hunk[2:])) for hunk in _HUNK.findall(patch)]


def _indexes(line: bytes, length: bytes) -> range:
    """git counts from 1, and names an empty run by the line above it."""
    count = int(length or 1)
    start = int(line) - bool(count)
    return range(start, start + count)
