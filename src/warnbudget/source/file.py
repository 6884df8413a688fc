"""One source file: its lines and columns, tokens, comments and directives. Every offset counts bytes."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property

from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Edit
from warnbudget.source.declarations import Declarations
from warnbudget.source.lexer import BOM, Token, TokenKind, tokenize, without_comments, words_in
from warnbudget.source.outline import Outline
from warnbudget.source.preprocessor import (
    Branch,
    Conditional,
    Directive,
    MacroDefinition,
    find_conditionals,
    find_directives,
)
from warnbudget.source.statements import Statement, find_statements
from warnbudget.support.paths import is_c_file

_LINE_END = re.compile(r"\r\n?|\n")
_BLANK_LINE_FOLLOWS = re.compile(r"[ \t]*(?:\r?\n[ \t]*(?:\r?\n|\Z)|\Z)")
_TAB_STOP = 8


def is_c_family(path: str) -> bool:
    """Whether its name is that of a source, a header or another included file."""
    return is_c_file(path) or path.endswith(".def")


class SourceFile:
    """Each part is worked out when it is first asked for, so making one costs nothing."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data

    @cached_property
    def text(self) -> str:
        """One character for each byte, whatever the encoding is."""
        return self.data.decode("latin-1")

    @cached_property
    def code(self) -> str:
        """The text at the same offsets, with spaces for comments and for the breaks in continued lines."""
        return without_comments(self.text)

    def spelling(self, start: int, end: int) -> str:
        """These bytes as the text of an Edit, which is UTF-8. Bytes of another encoding survive it."""
        return self.data[start:end].decode(errors="surrogateescape")

    # Lines and columns. Both start at 1.

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def start_of(self, line: int) -> int:
        """The offset of a line. For a line past the last one, the end of the file."""
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.data)

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self.start_of(line) + 1

    def offset(self, line: int, column: int, compiler: Compiler | None = None) -> int | None:
        """The offset of a fix-it's line and column, which counts bytes. None if there is no such place."""
        if not 1 <= line <= len(self._line_starts) or column < 1:
            return None
        offset = self._first_column(line, compiler) + column - 1
        return offset if offset <= self.start_of(line + 1) else None

    def offset_of_warning(self, line: int, column: int, compiler: Compiler) -> int | None:
        """Like `offset`, but for a warning: gcc 11 and later count its column in cells of the screen."""
        if line >= 1 and compiler.family == "gcc" and (compiler.version or 11) >= 11:
            whole_line = self.data[self._first_column(line, compiler) : self.start_of(line + 1)]
            column = _byte_column(whole_line, column)
        return self.offset(line, column, compiler)

    def edit(self, start: int, end: int, text: str, compiler: Compiler | None = None) -> Edit:
        """The replacement of these bytes by `text`, with the columns that `compiler` would give it."""
        line, end_line = self.line_of(start), self.line_of(end)
        column = start - self._first_column(line, compiler) + 1
        end_column = end - self._first_column(end_line, compiler) + 1
        return Edit(self.path, line, column, end_line, end_column, text)

    @property
    def newline(self) -> str:
        """The line ending of the first line."""
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def line_ending_at(self, offset: int) -> bytes:
        """The ending of this line, since a file may mix them."""
        found = _LINE_END.search(self.text, self.start_of(self.line_of(offset)))
        return (found[0] if found else self.newline).encode()

    def indentation_at(self, offset: int) -> str:
        before = self.text[self.start_of(self.line_of(offset)) : offset]
        return before[: len(before) - len(before.lstrip(" \t"))]

    def line_before(self, offset: int) -> int:
        """The nearest offset, at or before this one, where a directive can be inserted.

        That is the start of a line which continues neither another line nor a comment.
        """
        return self.code.rfind("\n", 0, offset) + 1 or self._bom_size

    def line_after(self, offset: int) -> int:
        """The nearest offset after this one where a directive can be inserted."""
        return self.code.find("\n", offset) + 1 or len(self.data)

    def whole_lines(self, start: int, end: int) -> tuple[int, int] | None:
        """The span widened to whole lines, if all else on them is a comment or a backslash after it."""
        first = self.start_of(self.line_of(start)) or self._bom_size
        last = self.start_of(self.line_of(end) + 1)
        is_alone = not (self.text[first:start].strip() or self.code[end:last].strip())
        is_continued = self.text[end:last].strip() == "\\"
        return (first, last) if is_alone and (is_continued or last == self.line_after(end)) else None

    # Tokens and comments.

    @cached_property
    def all_tokens(self) -> list[Token]:
        """With the comments, and the tokens of directives."""
        return list(tokenize(self.text))

    @cached_property
    def tokens(self) -> list[Token]:
        """The tokens outside directives, in every #if branch. Macros are not expanded."""
        outside, first = [], 0
        for directive in self.directives:
            outside += self.all_tokens[first : self._token_from(directive.start)]
            first = self._token_from(directive.end)
        return [
            token for token in (*outside, *self.all_tokens[first:]) if token.kind is not TokenKind.COMMENT
        ]

    @cached_property
    def comments(self) -> list[Token]:
        return [token for token in self.all_tokens if token.kind is TokenKind.COMMENT]

    @property
    def opening_comments(self) -> str:
        """The text before the first line of code: comments, and any directives among them."""
        found = re.search(r"^[ \t\f\v]*[^#\s]", self.code, re.M)
        return self.text[self._bom_size : found.end() - 1 if found else None]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.tokens, self.directives)

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self.outline)

    @cached_property
    def statement_of(self) -> dict[int, Statement]:
        """For the index of each of `tokens`, the innermost statement that it is part of."""
        return find_statements(self.outline)

    def statement_at(self, offset: int) -> Statement | None:
        return self.statement_of.get(self.outline.index_near(offset))

    # The preprocessor.

    @cached_property
    def directives(self) -> list[Directive]:
        return find_directives(self.code)

    @cached_property
    def conditionals(self) -> list[Conditional]:
        """An inner #if block comes before the block around it."""
        return find_conditionals(self.directives)

    @cached_property
    def macros(self) -> list[MacroDefinition]:
        """Every #define, in every #if branch."""
        return [macro for directive in self.directives if (macro := directive.macro)]

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self._directive_starts, offset) - 1
        return self.directives[index] if index >= 0 and offset < self.directives[index].end else None

    def definition_at(self, offset: int) -> Directive | None:
        """The #define that an edit at this offset would change. An insertion at its very end does."""
        directive = self.directive_at(offset - 1)
        return directive if directive and directive.name == "define" else None

    def branches_at(self, offset: int) -> list[Branch]:
        """The #if branches around this offset, the innermost first."""
        return [branch for block in self.conditionals if (branch := block.branch_at(offset))]

    def has_conditional_between(self, start: int, end: int) -> bool:
        """Whether an #if, #else or #endif stands between these offsets."""
        return any(line.is_conditional and start < line.start < end for line in self.directives)

    @cached_property
    def sets_line_numbers(self) -> bool:
        """Whether it has a #line, after which the compiler's line numbers are not the file's."""
        return any(line.name == "line" or line.name.isdigit() for line in self.directives)

    @cached_property
    def preamble_end(self) -> int:
        """The offset after the licence comment, the include guard and `#pragma once`."""
        first_code = self.tokens[0].start if self.tokens else len(self.data)
        opening = [directive for directive in self.directives[:3] if directive.start < first_code]
        preamble: list[Directive] = []
        while rest := opening[len(preamble) :]:
            if (rest[0].name, rest[0].text) == ("pragma", "once"):
                preamble.append(rest[0])
            elif len(rest) > 1 and self._is_include_guard(rest[0], rest[1]):
                preamble += rest[:2]
            else:
                break
        if preamble:
            return self.line_after(preamble[-1].end)
        # A comment right above the first code is about that code. The licence has a blank line below it.
        start = opening[0].start if opening else first_code
        comments = [comment for comment in self.comments if comment.end <= start]
        licence = (comment for comment in comments if _BLANK_LINE_FOLLOWS.match(self.text, comment.end))
        return next((self.line_after(comment.end) for comment in licence), self._bom_size)

    @cached_property
    def include_guard(self) -> Conditional | None:
        return next((block for block in self.conditionals[-1:] if block.start < self.preamble_end), None)

    def _token_from(self, offset: int) -> int:
        """The index of the first of `all_tokens` that starts at this offset or later."""
        return bisect_left(self.all_tokens, offset, key=lambda token: token.start)

    def _is_include_guard(self, test: Directive, definition: Directive) -> bool:
        macro = definition.macro
        if macro is None or macro.body not in ("", "1") or macro.name not in words_in(test.text):
            return False
        last = self.tokens[-1].end if self.tokens else self.directives[-1].start
        return any(
            block.directives[0] == test and len(block.directives) == 2 and block.end >= last
            for block in self.conditionals
        )

    def _first_column(self, line: int, compiler: Compiler | None) -> int:
        # clang counts the bytes of a byte order mark as columns, and gcc does not.
        skips_bom = line == 1 and compiler is not None and compiler.family == "gcc"
        return self._bom_size if skips_bom else self.start_of(line)

    @property
    def _bom_size(self) -> int:
        return len(BOM) if self.text.startswith(BOM) else 0

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self.text))]

    @cached_property
    def _directive_starts(self) -> list[int]:
        return [directive.start for directive in self.directives]


def _byte_column(line: bytes, screen_column: int) -> int:
    cells = size = 0
    for character in line.decode(errors="surrogateescape"):
        if cells >= screen_column - 1:
            break
        size += len(character.encode(errors="surrogateescape"))
        if character == "\t":
            cells += _TAB_STOP - cells % _TAB_STOP
        elif not unicodedata.combining(character):
            cells += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return size + 1
