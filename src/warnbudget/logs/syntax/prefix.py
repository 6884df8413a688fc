"""Where the compiler's text starts, in a line that a CI system or a logger has prefixed.

The warning's own line is ambiguous: in `job src/a.cpp:1:2:` the path may be `job src/a.cpp`. So the prefix
is found from the first of these that works:

1. Some lines show where the compiler's text starts: quoted source, a caret, a summary or a status. If one is
   nearby, the warning's prefix has as many words as that line's.
2. The prefix is the first words that the warning shares with an adjacent line.
3. The prefix is the words that cannot begin a path, such as a time of day.

A line's "lead" is all that stands before the `:line:column`, which is the prefix and the path together.
"""

from collections.abc import Iterable
from itertools import chain, islice, takewhile
from typing import NamedTuple

from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import grammar
from warnbudget.support.lazy_regex import lazy_regex

_NEIGHBOURS = 8
_PLAIN_PATH = lazy_regex(r"(?:[A-Za-z]:(?=[/\\]))?[^\s\])>|:=]*[^\s\])>|:=\d]")
_WORD = lazy_regex(r"(?:\[[^\[\]]*\]|\S)+")
_KNOWN_START = lazy_regex(
    r"In file included from |\b\d{1,9} (?:warnings?|errors?)(?: and \d+ errors?)? generated"
    r"|\[\d+/\d+\] (?=Building|Linking|Compiling|Generating)|\[ *\d+%\] |\bg?make(?:\[\d+\])?: [EL*]"
)
_IS_DIAGNOSTIC = lazy_regex(r"\.[a-z+]+[:(]|   from |(?:warning|error|note) ?: ")
_DIGITS = lazy_regex(r"\d+")
_ABSOLUTE = lazy_regex(r"(?<=\s)(?:/|\\\\|[A-Za-z]:[\\/]|\.\.?[\\/])(?=\S)")
_MARK = (
    r"(?:##)?\[[^\[\]]*\]|\S*[:|>](?=\s)|\d+>"
    r"|\S*\d:\d\d\S*(?=\s)|\d+%(?=\s)|#\d+(?=\s)|(?:[A-Za-z]{2,}:)+(?:warning=)?"
)
_LEADING_MARKS = lazy_regex(rf"(?:\s*(?:{_MARK})(?![/\\]\S*\s|\.))*\s*")
_NOT_IN_A_PATH = lazy_regex(r"[^A-Za-z]+|[A-Z]{4,}|.*(?:\d:\d\d.*|[\]:|>])")


class Prefix(NamedTuple):
    """A prefix's shape.

    Its width may vary, as with `[9s] ` and `[10s] `, but its number of words does not.
    """

    words: int
    # The punctuation that ends its last word, and how often that word has it. The text may follow directly,
    # as in `INFO:root:a.c`.
    closer: str = ""
    closers: int = 0

    def width(self, line: str) -> int | None:
        """How many characters of this line are prefix, or None if it has no prefix of this shape."""
        if not self.words:
            return 0
        last = next(islice(_WORD.finditer(line, 0, grammar.HEAD_CHARS), self.words - 1, None), None)
        if last is None or not self.closer:
            return last and last.end()
        *before, rest = last[0].split(self.closer, self.closers)
        return last.end() - len(rest) if before else None

    def strip(self, line: str) -> str:
        return line[self.width(line) or 0 :].lstrip()


NONE = Prefix(0)


def split_path(lead: str, window: Window, start: int, end: int) -> tuple[Prefix, str]:
    """The prefix of the lines around this warning, and the path that ends its lead."""
    if _PLAIN_PATH.fullmatch(lead):
        return NONE, lead
    prefix = around(lead, window, start, end)
    if prefix is not None and (width := prefix.width(lead)) is not None and lead[width:].strip():
        return prefix, without_marks(lead[width:])
    if prefix is not None and width is not None and (prefix.closer or not lead[-1:].isalpha()):
        return prefix, ""  # The whole lead is prefix, such as a time of day that looks like a position.
    words = list(_WORD.finditer(lead))[:-1]
    cut = max((word.end() for word in words if _NOT_IN_A_PATH.fullmatch(word[0])), default=0)
    path = without_marks(lead[max(cut, lead.rfind("\t")) :])
    return shape_of(lead[: len(lead) - len(path)]), path


def around(lead: str, window: Window, start: int, end: int) -> Prefix | None:
    """The prefix that the neighbours of the line from `start` to `end` show."""

    def neighbours(most: int) -> Iterable[str]:
        below = (line for line, _ in window.after(end))
        return chain(islice(below, most), islice(window.before(start), most))

    # gcc quotes no source for a run of warnings at one place, so the last caret may be far above.
    for line in chain(neighbours(_NEIGHBOURS), window.last_above(start, b"^")):
        if (known := _known_prefix(line)) is not None:
            return shape_of(known)
    others = [line for line in neighbours(2) if not _IS_DIAGNOSTIC.search(line, 0, grammar.HEAD_CHARS)]
    shared = min((_shared_words(lead, line) for line in others), default=0)
    return Prefix(shared) if shared else None


def without_marks(lead: str) -> str:
    """Drop what tools put on diagnostics alone, such as `##[warning]`, `3>` and `C/C++: `."""
    if absolute := [found.start() for found in _ABSOLUTE.finditer(lead)]:
        return lead[absolute[-1] :]
    marks = _LEADING_MARKS.match(lead[: grammar.HEAD_CHARS])
    return lead[marks.end() if marks else 0 :]


def _known_prefix(line: str) -> str | None:
    """The line's prefix, if the line is of a kind that shows where the prefix ends."""
    if found := grammar.gutter(line):
        return line[: found.start()]
    if (lead := grammar.caret_lead(line)) is not None:
        return (lead[:-1] if grammar.has_caret_gutter(lead) else lead)[: grammar.HEAD_CHARS]
    found = _KNOWN_START.search(line, 0, grammar.HEAD_CHARS)
    return found and line[: found.start()]


def shape_of(lead: str) -> Prefix:
    words = _WORD.findall(lead)
    if not words or words[-1][-1].isalnum():
        return Prefix(len(words))
    return Prefix(len(words), words[-1][-1], words[-1].count(words[-1][-1]))


def _shared_words(lead: str, line: str) -> int:
    ours, theirs = (_WORD.findall(_DIGITS.sub("0", text[: grammar.HEAD_CHARS])) for text in (lead, line))
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False)))
