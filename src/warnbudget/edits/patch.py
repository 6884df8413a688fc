"""A draft as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from warnbudget.edits.draft import Draft

_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f"\\\x7f-\xff]')


def as_patch(draft: Draft) -> bytes:
    return b"".join(line for file in sorted(draft.contents) for line in _diff(file, draft))


def _diff(file: str, draft: Draft) -> Iterator[bytes]:
    top = _top_of(Path(file))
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


def _top_of(file: Path) -> Path | None:
    """The top of the file's checkout. That of a submodule does not count, unless we run inside it."""
    tops = [folder for folder in file.parents if (folder / ".git").exists()]
    here = Path.cwd()
    return next((top for top in tops if top in (here, *here.parents)), tops[0] if tops else None)


def _quoted(name: bytes) -> bytes:
    escaped = _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return b'"%s"' % escaped if escaped != name or b" " in name else name
