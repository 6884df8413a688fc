"""A site's code with the lines around it, and what a fix-it would make of it."""

import re
from collections.abc import Sequence

from warnbudget.model.site import Edit, FixIt, Site
from warnbudget.support.words import clip

_LINES_AROUND = 2
_MOST_CHARS = 300
_TOKEN = re.compile(rb"\w+|[ -~]|")


def around(site: Site, lines: Sequence[bytes]) -> tuple[tuple[int, str, str, str], ...]:
    """Each line's number and its text before, at and after the site. Empty if the file has changed since."""
    own = _own_line(site, lines)
    if own is None or site.line is None:
        return ()
    numbers = range(max(1, site.line - _LINES_AROUND), min(len(lines), site.line + _LINES_AROUND) + 1)
    return tuple((at, *_marked(lines[at - 1], site.column if at == site.line else None)) for at in numbers)


def of_fixit(
    fixit: FixIt, site: Site, lines: Sequence[bytes]
) -> tuple[str, tuple[tuple[str, str], ...], str]:
    """The note that offers it, each edit in words with its text, and the site's line after them."""
    line = _own_line(site, lines)
    result = ""
    if line and all(
        (edit.path, edit.line, edit.end_line) == (site.path, site.line, site.line) for edit in fixit.edits
    ):
        for edit in sorted(fixit.edits, reverse=True):
            line = line[: edit.column - 1] + edit.text.encode(errors="replace") + line[edit.end_column - 1 :]
        result = _text(line)
    return fixit.note or "", tuple((_in_words(edit, site), edit.text) for edit in fixit.edits), result


def _own_line(site: Site, lines: Sequence[bytes]) -> bytes | None:
    """The site's line in the file, if it is still what the compiler quoted."""
    if not (site.source and site.line and site.line <= len(lines)):
        return None
    line = lines[site.line - 1]
    return line if line.decode(errors="replace").split() == site.source.split() else None


def _marked(line: bytes, column: int | None) -> tuple[str, str, str]:
    # clang counts a tab as one column and gcc as up to eight, so after one the place is not sure.
    if not column or b"\t" in line[:column] or not (token := _TOKEN.match(line, column - 1)):
        return _text(line), "", ""
    return _text(line[: token.start()]), _text(token[0]), _text(line[token.end() :])


def _text(code: bytes) -> str:
    return clip(code.decode(errors="replace").expandtabs(4), _MOST_CHARS)


def _in_words(edit: Edit, site: Site) -> str:
    start = f"{edit.line}:{edit.column}"
    if edit.path != site.path:
        start = f"{edit.path}:{start}"
    if (edit.line, edit.column) == (edit.end_line, edit.end_column):
        return f"At {start}, insert"
    span = f"{start} up to {edit.end_line}:{edit.end_column}"
    return f"Replace {span} with" if edit.text else f"Remove {span}"
