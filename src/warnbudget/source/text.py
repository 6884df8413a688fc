"""A file's bytes, with the lines and columns that compilers give them."""

import codecs
import re
import unicodedata
from bisect import bisect_right
from functools import cached_property

from warnbudget.model.compiler import Compiler

_LINE_END = re.compile(rb"\r\n|\r|\n")
_DEFINE = re.compile(
    rb"(?:^|(?<=\r))(?:\xef\xbb\xbf)?[ \t]*#[ \t]*define\b(?:\\[ \t]*(?:\r\n|\r|\n)|[^\r\n])*", re.M
)
_TAB_STOP = 8


class Text:
    def __init__(self, data: bytes) -> None:
        self.data = data

    def offset(self, line: int, column: int, compiler: Compiler | None = None) -> int | None:
        """The place of a fix-it's line and column, which counts bytes. None if the file has no such place."""
        span = self._span(line, compiler)
        return span.start + column - 1 if span and span.start + column - 1 in span else None

    def offset_of_warning(self, line: int, column: int, compiler: Compiler) -> int | None:
        """Since release 11, gcc gives a warning the column that it has on a screen."""
        span = self._span(line, compiler)
        if span and compiler.family == "gcc" and (compiler.version or 0) >= 11:
            column = _byte_column(self.data[span.start : span.stop], column)
        return self.offset(line, column, compiler)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def line_ending_at(self, offset: int) -> bytes:
        found = _LINE_END.search(self.data, self._starts[self.position(offset)[0] - 1])
        found = found or _LINE_END.search(self.data)
        return found[0] if found else b"\n"

    def macro_around(self, offset: int) -> range | None:
        """The `#define` that holds this place."""
        return next((span for span in self._macros if offset in span), None)

    def _span(self, line: int, compiler: Compiler | None) -> range | None:
        """The places on a line, and the one just past it."""
        if not 1 <= line <= len(self._starts):
            return None
        start = self._starts[line - 1]
        # clang counts a byte order mark, and gcc does not.
        if line == 1 and compiler and compiler.family == "gcc" and self.data.startswith(codecs.BOM_UTF8):
            start = len(codecs.BOM_UTF8)
        return range(start, (self._starts[line] if line < len(self._starts) else len(self.data)) + 1)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self.data))]

    @cached_property
    def _macros(self) -> list[range]:
        return [range(found.start() + 1, found.end() + 1) for found in _DEFINE.finditer(self.data)]


def _byte_column(line: bytes, shown: int) -> int:
    cells = size = 0
    for character in line.decode(errors="surrogateescape"):
        if cells >= shown - 1:
            break
        size += len(character.encode(errors="surrogateescape"))
        if character == "\t":
            cells += _TAB_STOP - cells % _TAB_STOP
        elif not unicodedata.combining(character):
            cells += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return size + 1
