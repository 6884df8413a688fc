"""What a compiler prints below a warning: its source line, its notes and its fix-its."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

from warnbudget.logs.input.windows import NEWLINE, REACH_BYTES, Window
from warnbudget.logs.syntax import dialects, fixits, grammar
from warnbudget.logs.syntax.prefix import Prefix, without_marks
from warnbudget.model.site import Context, Diagnostic
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip

MOST_NOTES = 8
MOST_CHARS = 500
_MOST_LINES = 80
_MOST_OF_THE_LAST_LINE = 1 << 15


class Setting(NamedTuple):
    """What many warnings in a row have in common."""

    roots: Roots
    directory: str | None
    prefix: Prefix


class Excerpt(NamedTuple):
    """The lines below a warning, kept unread, because most commands never show most sites."""

    data: bytes
    line: int | None
    setting: Setting

    def read(self) -> Context:
        roots, directory, prefix = self.setting
        return _read(self.data, self.line, prefix, partial(roots.resolve, directory=directory))


def cut(window: Window, end: int, until: int) -> bytes:
    """The lines from the newline at `end` up to `until`, as far as a line can see."""
    if until - end < REACH_BYTES:
        return window.data[end:until]
    reach = window.reach(end)
    most = reach + _MOST_OF_THE_LAST_LINE
    if (newline := window.data.find(NEWLINE, reach, most)) >= 0:
        return window.data[end : min(until, newline + 1)]
    # Only the start of a line of megabytes is ever shown.
    return window.data[end:most].decode(errors="ignore").encode() + b"\n"


def _read(excerpt: bytes, warned_line: int | None, prefix: Prefix, resolve: Callable[[str], str]) -> Context:
    window = Window(excerpt, 0, len(excerpt))
    source = None
    notes: list[Diagnostic] = []
    # The `fix-it:` lines below the warning, and then those below each note.
    offers: list[list[str]] = [[]]
    has_fixits = b'fix-it:"' in excerpt
    for index, (line, line_end) in enumerate(islice(window.after(0), None if has_fixits else _MOST_LINES)):
        if number := grammar.gutter(line):
            if source is None and not notes and int(number[1]) == warned_line:
                source = line[number.end() :]
        elif index == 0 and warned_line and _is_marked(window, line_end):
            source = prefix.strip(line)
        elif has_fixits and (text := prefix.strip(line)).startswith('fix-it:"'):
            offers[-1].append(text)
        elif "ncluded from " in line:
            continue
        elif found := dialects.located(line):
            if found.severity != "note" or (len(notes) == MOST_NOTES and not has_fixits):
                break
            path = resolve(without_marks(prefix.strip(found.lead)))
            notes.append(Diagnostic(path, found.line, found.column, clip(found.text, MOST_CHARS)))
            offers.append([])
        elif grammar.summary(line) or dialects.unlocated(prefix.strip(line)):
            break
    owners = [None, *(note.message for note in notes)]
    offered = (fixits.read(lines, note, resolve) for lines, note in zip(offers, owners, strict=True) if lines)
    source = source and clip(source.strip(), MOST_CHARS)
    return Context(source, tuple(notes[:MOST_NOTES]), tuple(filter(None, offered)))


def is_from_gcc(window: Window, start: int) -> bool:
    return grammar.GCC_CONTEXT.search(next(window.before(start), ""), 0, 8192) is not None


def quotes_source(window: Window, end: int) -> bool:
    """Whether the warning that ends here is followed by source and a caret."""
    return any(grammar.caret_lead(line) is not None for line, _ in islice(window.after(end), 4))


def _is_marked(window: Window, end: int) -> bool:
    return grammar.is_bare_caret(window.next_line(end))
