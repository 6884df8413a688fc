"""The preprocessor's view of a source file: its directives and conditionals, at their byte offsets."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

_BOM = "\xef\xbb\xbf"
_LINE_END = re.compile(r"\r\n?|\n")
_TOKEN = re.compile(
    r"""(?P<blank>//(?:\\\r?\n|[^\r\n])*|/\*.*?(?:\*/|\Z)|\\\r?\n|\A\xef\xbb\xbf)"""
    r"""|(?P<raw>\b(?:u8|[uUL])?R"(?P<mark>[^\s()\\]{0,16})\(.*?\)(?P=mark)")"""
    r"""|\b\d[\w']*|"(?:[^"\\\r\n]|\\\r\n|\\.)*"|'(?:[^'\\\r\n]|\\.)*'|(?P<old_line_end>\r(?!\n))""",
    re.S,
)
_DIRECTIVE = re.compile(r"^[ \t\f]*(#[ \t]*(\w*)((?:[^\n]*[^\s])?))", re.M)


@dataclass(frozen=True)
class Directive:
    name: str
    # What follows the name, without comments.
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Conditional:
    # From the #if to the #endif, with any #elif and #else between.
    directives: tuple[Directive, ...]

    @property
    def start(self) -> int:
        return self.directives[0].start

    @property
    def end(self) -> int:
        return self.directives[-1].end

    def branch_at(self, offset: int) -> tuple[Directive, Directive] | None:
        """The directives that open and close the branch which holds this offset."""
        branches = zip(self.directives, self.directives[1:], strict=False)
        return next((each for each in branches if each[0].end <= offset <= each[1].start), None)


class SourceFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        # One character for each byte, whatever the encoding is.
        self.text = data.decode("latin-1")

    @cached_property
    def code(self) -> str:
        """The text at the same offsets, with spaces for comments and for the breaks in continued lines."""

        def masked(token: re.Match[str]) -> str:
            if token["old_line_end"]:
                return "\n"
            return (
                " " * len(token[0]) if token["blank"] else "0" * len(token[0]) if token["raw"] else token[0]
            )

        return _TOKEN.sub(masked, self.text)

    @cached_property
    def directives(self) -> list[Directive]:
        return [Directive(each[2], each[3].strip(), *each.span(1)) for each in _DIRECTIVE.finditer(self.code)]

    @cached_property
    def conditionals(self) -> list[Conditional]:
        """Each comes after those that it holds."""
        found: list[Conditional] = []
        unclosed: list[list[Directive]] = []
        for directive in self.directives:
            if directive.name in ("if", "ifdef", "ifndef"):
                unclosed.append([directive])
            elif unclosed and directive.name.startswith(("el", "endif")):
                unclosed[-1].append(directive)
                if directive.name == "endif":
                    found.append(Conditional(tuple(unclosed.pop())))
        return found

    @property
    def newline(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self.directives, offset, key=lambda each: each.start)
        return self.directives[index - 1] if index and offset < self.directives[index - 1].end else None

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def start_of(self, line: int) -> int:
        """Past the last line, the end of the file."""
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.text)

    def line_before(self, offset: int) -> int:
        """Where the line starts, with the lines that it continues and the comment that it ends."""
        return self.code.rfind("\n", 0, offset) + 1 or len(_BOM) * self.text.startswith(_BOM)

    def line_after(self, offset: int) -> int:
        """Where the next line starts that is no continuation, and is not inside a comment."""
        return self.code.find("\n", offset) + 1 or len(self.text)

    def whole_lines(self, start: int, end: int) -> tuple[int, int] | None:
        """The lines of this span, if they hold nothing else but a comment after it or a backslash."""
        first, last = self.start_of(self.line_of(start)), self.start_of(self.line_of(end) + 1)
        first += len(_BOM) * (first == 0 and self.text.startswith(_BOM))
        is_alone = not (self.text[first:start].strip() or self.code[end:last].strip())
        is_continued = self.text[end:last].strip() == "\\"
        return (first, last) if is_alone and (is_continued or last == self.line_after(end)) else None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self.text))]
