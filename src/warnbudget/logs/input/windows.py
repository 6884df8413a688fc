"""Cutting a stream into overlapping windows of whole lines, so that a line's neighbours are at hand."""

from collections.abc import Iterable, Iterator
from itertools import islice

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.lazy_regex import lazy_regex

NEWLINE = ord("\n")
MOST_LINE_BYTES = 16 << 20
WINDOW_BYTES = 1 << 19
# How far the parser looks above and below a line. Windows overlap by this much, so the result does not
# depend on where they are cut.
REACH_BYTES = 1 << 15

_ESCAPES = lazy_regex(r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|\([A-Z0-9])")
# GitLab stores one line as several, and marks each later piece with a plus.
_GITLAB_STAMP = rb"\n\d{4}-\d\d-\d\dT[\d:.]{8,18}Z [0-9a-f]{2}[OE]"
_GITLAB_LINE = lazy_regex(_GITLAB_STAMP + rb"[ +]")
_GITLAB_PIECE = lazy_regex(_GITLAB_STAMP + rb"\+")


class Window:
    """A stretch of the log. The lines from `start` to `end` are to be read, and the rest are context."""

    def __init__(
        self, data: bytes, start: int, end: int, ends_the_log: bool = False, is_ascii: bool = False
    ) -> None:
        self.data = data
        self.start = start
        self.end = end
        self.ends_the_log = ends_the_log
        # Passed in, because `str.isascii` is free and `bytes.isascii` has to scan.
        self.is_ascii = is_ascii
        self._last_newline = data.rfind(NEWLINE)

    def reach(self, newline: int) -> int:
        """How far the parser may look below the line that ends at `newline`."""
        return min(self._last_newline, newline + REACH_BYTES)

    def after(self, newline: int) -> Iterator[tuple[str, int]]:
        """Each non-blank line after the newline at this offset, with the offset where the line ends."""
        data, limit = self.data, self.reach(newline)
        while newline < limit:
            start, newline = newline + 1, data.find(NEWLINE, newline + 1)
            if text := clean(data[start:newline]):
                yield text, newline

    def next_line(self, newline: int) -> str:
        """The first non-blank line after the newline at this offset, or "" if there is none."""
        return next(self.after(newline), ("", 0))[0]

    def before(self, start: int) -> Iterator[str]:
        """The non-blank lines above the one that starts at this offset, nearest first."""
        data = self.data
        limit = max(0, start - REACH_BYTES)
        while start > limit:
            newline, start = start - 1, data.rfind(NEWLINE, limit, start - 1) + 1
            if (start or not limit) and (text := clean(data[start:newline])):
                yield text

    def last_above(self, start: int, mark: bytes) -> Iterator[str]:
        """The nearest line above this offset that holds the mark, if there is one."""
        at = self.data.rfind(mark, max(0, start - REACH_BYTES), start)
        if at >= 0:
            yield from islice(self.before(self.data.find(NEWLINE, at) + 1), 1)


def clean(line: bytes) -> str:
    """A line without colour, hyperlinks, trailing space or a stray BOM."""
    text = line.decode()
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    return (text if text.isascii() else text.lstrip("\ufeff")).rstrip()


def windows(texts: Iterable[str], above: str = "", ends_the_log: bool = True) -> Iterator[Window]:
    """`above` holds whole lines that come before the texts. They are context, and are not read."""
    pieces = [above.encode()]
    start, new_bytes, unfinished_line_bytes = len(pieces[0]), 0, 0
    is_ascii = above.isascii()
    for text in texts:
        is_ascii &= text.isascii()
        piece = text.replace("\xa0", " ").encode()  # A log copied from a web page has no-break spaces.
        first = piece.find(b"\n")
        if unfinished_line_bytes + (len(piece) if first < 0 else first) > MOST_LINE_BYTES:
            raise WarnbudgetError(f"a line is longer than {MOST_LINE_BYTES >> 20} MiB, which is the limit.")
        if first < 0:
            unfinished_line_bytes += len(piece)
        else:
            unfinished_line_bytes = len(piece) - piece.rfind(b"\n") - 1
        pieces.append(piece.replace(b"\0", b"") if b"\0" in piece else piece)
        new_bytes += len(piece)
        if new_bytes < WINDOW_BYTES or first < 0:
            continue
        data = _joined(pieces, start)
        end = max(start, data.rfind(b"\n", 0, max(0, data.rfind(b"\n") - REACH_BYTES)) + 1)
        yield Window(data, start, end, is_ascii=is_ascii)
        keep = data.rfind(b"\n", 0, max(0, end - REACH_BYTES)) + 1
        pieces, start, new_bytes = [data[keep:]], end - keep, 0
        is_ascii = pieces[0].isascii()
    data = _joined([*pieces, b"\n"], start)
    yield Window(data, start, len(data), ends_the_log, is_ascii)


def _joined(pieces: list[bytes], start: int) -> bytes:
    data = b"".join(pieces)
    sample = data.find(NEWLINE, start)
    if _GITLAB_LINE.search(data, sample, sample + 4096) and (b"E+" in data or b"O+" in data):
        return _GITLAB_PIECE.sub(b"", data)
    return data
