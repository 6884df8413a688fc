"""A draft as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from warnbudget.edits.drafts.draft import Draft

_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f"\\\x7f-\xff]')


def as_patch(draft: Draft) -> bytes:
    return b"".join(line for file in sorted(draft.contents) for line in _diff(file, draft))


def _diff(file: str, draft: Draft) -> Iterator[bytes]:
    top = _checkout_of(Path(file), draft.sources.root)
    name = os.fsencode(Path(file).relative_to(top).as_posix() if top else draft.sources.name(file))
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    # To git, only a line feed ends a line.
    before, after = (
        io.BytesIO(data).readlines() for data in (draft.sources.read(file), draft.contents[file])
    )
    if before != after:
        yield b"diff --git %s %s\n" % (old, new)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _checkout_of(file: Path, root: Path) -> Path | None:
    """The top of the checkout that the project is in. For a file outside it, the top of the file's own."""
    tops = [folder for folder in file.parents if (folder / ".git").exists()]
    return next((top for top in tops if top in (root, *root.parents)), tops[0] if tops else None)


def _quoted(name: bytes) -> bytes:
    escaped = _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return b'"%s"' % escaped if escaped != name or b" " in name else name
