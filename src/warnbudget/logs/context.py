"""What surrounds a header: its quoted source and its notes."""

from collections.abc import Callable
from itertools import islice

from warnbudget.logs import fixits, grammar, prefix
from warnbudget.logs.framing import NEWLINE, Window, clean
from warnbudget.logs.headers import Header
from warnbudget.model.site import Diagnostic, FixIt
from warnbudget.support.words import clip

MOST_NOTES = 8
MOST_CHARS = 500
_MOST_LINES = 80
_MOST_OF_THE_LAST_LINE = 1 << 15


def excerpt(window: Window, end: int) -> bytes:
    """All that `read` could read after the header that ends here, from that newline on."""
    data = _within_reach(window, end)
    if (flag := data.find(b"[-W")) >= 0:
        start, line_end = data.rfind(NEWLINE, 0, flag) + 1, data.find(NEWLINE, flag)
        between, line = data[:start], clean(data[start:line_end])
        is_source = grammar.gutter(line) or (b"^" not in between and _is_marked(window, end + line_end))
        if not is_source and (found := grammar.located(line)) and found.severity != "note":
            return between
    return data


def _within_reach(window: Window, end: int) -> bytes:
    """Every header near a line of megabytes would copy it, and only its start is ever kept."""
    reach = window.reach(end)
    most = reach + _MOST_OF_THE_LAST_LINE
    if (newline := window.data.find(NEWLINE, reach, most)) >= 0:
        return window.data[end : newline + 1]
    return window.data[end:most].decode(errors="ignore").encode() + b"\n"


def read(
    header: Header, excerpt: bytes, resolve: Callable[[str], str]
) -> tuple[str | None, tuple[Diagnostic, ...], tuple[FixIt, ...]]:
    """The source line, the notes and the fix-its."""
    window = Window(excerpt, 0, len(excerpt))
    source = None
    notes: list[Diagnostic] = []
    # The `fix-it:` lines below the warning, and then those below each note.
    offers: list[list[str]] = [[]]
    has_fixits = b'fix-it:"' in excerpt
    for index, (line, line_end) in enumerate(islice(window.after(0), None if has_fixits else _MOST_LINES)):
        if number := grammar.gutter(line):
            if source is None and not notes and int(number[1]) == header.line:
                source = line[number.end() :]
        elif index == 0 and header.line and _is_marked(window, line_end):
            source = header.prefix.strip(line)
        elif has_fixits and (text := header.prefix.strip(line)).startswith('fix-it:"'):
            offers[-1].append(text)
        elif "ncluded from " in line:
            continue
        elif found := grammar.located(line):
            if found.severity != "note" or (len(notes) == MOST_NOTES and not has_fixits):
                break
            path = resolve(prefix.without_marks(header.prefix.strip(found.lead)))
            notes.append(Diagnostic(path, found.line, found.column, clip(found.text, MOST_CHARS)))
            offers.append([])
        elif grammar.summary(line) or grammar.unlocated(header.prefix.strip(line)):
            break
    owners = [None, *(note.message for note in notes)]
    offered = (fixits.read(lines, note, resolve) for lines, note in zip(offers, owners, strict=True) if lines)
    return (
        source and clip(source.strip(), MOST_CHARS),
        tuple(notes[:MOST_NOTES]),
        tuple(filter(None, offered)),
    )


def is_from_gcc(window: Window, start: int) -> bool:
    return grammar.GCC_CONTEXT.search(next(window.before(start), ""), 0, 8192) is not None


def quotes_source(window: Window, end: int) -> bool:
    """Whether the header that ends here is followed by source and a caret."""
    return any(grammar.caret_lead(line) is not None for line, _ in islice(window.after(end), 4))


def _is_marked(window: Window, end: int) -> bool:
    return grammar.is_bare_caret(window.next_line(end))
