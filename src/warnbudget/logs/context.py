"""What surrounds a header: its quoted source, its notes, and the file being compiled."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice

from warnbudget.diagnostic import Diagnostic
from warnbudget.logs import grammar, prefix
from warnbudget.logs.framing import NEWLINE, Window, clean
from warnbudget.logs.headers import Header
from warnbudget.words import clip

MOST_NOTES = 8
MOST_CHARS = 500
_MOST_LINES = 80
_MOST_INCLUDE_DEPTH = 250
_CLANG_INCLUDE = b"In file included from "


def source_and_notes(
    header: Header, window: Window, end: int, resolve: Callable[[str], str]
) -> tuple[str | None, tuple[Diagnostic, ...]]:
    source = None
    notes: list[Diagnostic] = []
    lines = islice(window.after(end), _MOST_LINES)
    for index, (line, line_end) in enumerate(lines):
        if number := grammar.gutter(line):
            if source is None and not notes and int(number[1]) == header.line:
                source = line[number.end() :]
        elif index == 0 and header.line and _is_marked(window, line_end):
            source = header.prefix.strip(line)
        elif "ncluded from " in line:
            continue
        elif found := grammar.located(line):
            if found.severity != "note" or len(notes) == MOST_NOTES:
                break
            path = resolve(prefix.without_marks(header.prefix.strip(found.lead)))
            notes.append(Diagnostic(path, found.line, found.column, clip(found.text, MOST_CHARS)))
        elif grammar.summary(line) or grammar.unlocated(header.prefix.strip(line)):
            break
    return source and clip(source.strip(), MOST_CHARS), tuple(notes)


def top_of_includes(window: Window, start: int) -> str | None:
    """The file that began the chain of includes printed above the header at `start`."""
    data = window.data
    # clang's chain has the top first. It is printed for most passes, so it is walked without decoding.
    top, below = b"", start
    for _ in range(_MOST_INCLUDE_DEPTH):
        above = data.rfind(NEWLINE, 0, below - 1) + 1 if below else 0
        at = data.find(_CLANG_INCLUDE, above, below)
        if at < 0:
            break
        top, below = data[at:below], above
    if top:
        return _included_from(top)
    # gcc's has the top last, and then lines that name the function.
    for line in islice(window.before(start), _MOST_LINES):
        if found := grammar.INCLUDED.search(line, 0, 8192):
            return found[1]
        if not grammar.GCC_CONTEXT.search(line):
            break
    return None


def is_from_gcc(window: Window, start: int) -> bool:
    return grammar.GCC_CONTEXT.search(next(window.before(start), ""), 0, 8192) is not None


def quotes_source(window: Window, end: int) -> bool:
    """Whether the header that ends here is followed by source and a caret."""
    return any(grammar.caret_lead(line) is not None for line, _ in islice(window.after(end), 4))


@lru_cache(maxsize=64)
def _included_from(line: bytes) -> str | None:
    found = grammar.INCLUDED.match(clean(line))
    return found and found[1]


def _is_marked(window: Window, end: int) -> bool:
    return grammar.is_bare_caret(next(window.after(end), ("", 0))[0])
