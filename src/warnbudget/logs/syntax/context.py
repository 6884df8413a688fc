"""What a compiler prints around a warning: its source line, its notes and its fix-its."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from warnbudget.logs.input.windows import NEWLINE, REACH_BYTES, Window
from warnbudget.logs.syntax import dialects, fixits, grammar
from warnbudget.logs.syntax.notes import TOO_LONG, shortened
from warnbudget.logs.syntax.prefix import Prefix, without_marks
from warnbudget.model.site import Diagnostic, FixIt, SiteContext
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip

MOST_CHARS = 500
_MOST_LINES_WITHOUT_A_NOTE = 400
_MOST_STEPS_IN_A_CHAIN = 16
_ONLY_SOURCE = lazy_regex(
    rb"\n(?= [ \d]{4} \|) +(\d+) \| +([!-~][^\n\x1b]*)\n +\|[ ~^]*\n(?:\d+ warnings? generated\.\n)?"
)
_REQUIRED = lazy_regex(r"(.*):(\d{1,9}):(\d{1,9}):   ((?:recursively )?required (?:from|by) .*)")
_INLINED = lazy_regex(r"(inlined from .*) at (.+):(\d{1,9}):(\d{1,9})[,:]$")
_MOST_OF_THE_LAST_LINE = 1 << 15


class ExcerptSetting(NamedTuple):
    """What is needed to read an excerpt later. Consecutive warnings share one."""

    roots: Roots
    directory: str | None
    prefix: Prefix


@dataclass(slots=True)
class Excerpt:
    """The lines around a warning. They are parsed only on demand, because most sites are never shown."""

    above: bytes
    below: bytes
    line: int | None
    setting: ExcerptSetting
    ranges: str

    def read(self) -> SiteContext:
        # An audit asks for the source line of every site, and most have nothing else.
        only = None if self.above or self.ranges else _ONLY_SOURCE.fullmatch(self.below)
        if only and int(only[1]) == self.line:
            return SiteContext(clip(only[2].decode().strip(), MOST_CHARS), (), (), ())
        roots, directory, prefix = self.setting
        resolve = partial(roots.resolve_file, directory=directory)
        source, notes, offered_fixits = _read(self.below, self.line, prefix, resolve)
        notes, chain = shortened(notes)
        if self.above:
            chain += list(_gcc_chain(self.above, prefix, resolve))[::-1]
        ranges = grammar.source_ranges(self.ranges)
        return SiteContext(source, notes, offered_fixits, tuple(chain[-_MOST_STEPS_IN_A_CHAIN:]), ranges)


def cut_above(window: Window, since: int, start: int) -> bytes:
    """The lines from `since` to the warning, if they hold gcc's chain of instantiations or inlining."""
    data = window.data
    if data.find(b":   required ", since, start) < 0 and data.find(b" inlined from ", since, start) < 0:
        return b""
    return data[data.find(NEWLINE, since) + 1 if since else 0 : start]


def cut_below(window: Window, end: int, until: int) -> bytes:
    """The lines from the newline at `end` up to `until`, but not many more than `REACH_BYTES`."""
    if until - end < REACH_BYTES:
        return window.data[end:until]
    reach = window.reach(end)
    most = reach + _MOST_OF_THE_LAST_LINE
    if (newline := window.data.find(NEWLINE, reach, most)) >= 0:
        return window.data[end : min(until, newline + 1)]
    # Only the start of a line of megabytes is ever shown.
    return window.data[end:most].decode(errors="ignore").encode() + b"\n"


def _read(
    excerpt: bytes, warned_line: int | None, prefix: Prefix, resolve: Callable[[str], str]
) -> tuple[str | None, tuple[Diagnostic, ...], tuple[FixIt, ...]]:
    window = Window(excerpt, 0, len(excerpt))
    source = None
    notes: list[Diagnostic] = []
    # The `fix-it:` lines below the warning, and then those below each note.
    fixit_lines: list[list[str]] = [[]]
    has_fixits = b'fix-it:"' in excerpt
    index = last_note = 0
    for index, (line, line_end) in enumerate(window.after(0)):
        if index - last_note > _MOST_LINES_WITHOUT_A_NOTE and not has_fixits:
            break
        if number := grammar.gutter(line):
            if source is None and not notes and int(number[1]) == warned_line:
                source = line[number.end() :]
        elif index == 0 and warned_line and _has_caret_below(window, line_end):
            source = prefix.strip(line)
        elif has_fixits and (text := prefix.strip(line)).startswith('fix-it:"'):
            fixit_lines[-1].append(text)
        elif "ncluded from " in line:
            continue
        elif found := dialects.located(line):
            if found.severity != "note":
                break
            path = resolve(without_marks(prefix.strip(found.lead)))
            notes.append(Diagnostic(path, found.line, found.column, clip(found.text, MOST_CHARS)))
            fixit_lines.append([])
            last_note = index
        elif grammar.summary(line) or dialects.unlocated(prefix.strip(line)):
            break
    else:
        # The excerpt reached its size limit at a note, or at the source and caret below one.
        if len(excerpt) >= REACH_BYTES and len(notes) > 1 and index - last_note <= 2:
            notes.append(TOO_LONG)
            fixit_lines.append([])
    owners = [None, *(note.message for note in notes)]
    offered_fixits = (
        fixits.read(lines, note, resolve) for lines, note in zip(fixit_lines, owners, strict=True) if lines
    )
    source = source and clip(source.strip(), MOST_CHARS)
    return source, tuple(notes), tuple(filter(None, offered_fixits))


def _gcc_chain(above: bytes, prefix: Prefix, resolve: Callable[[str], str]) -> Iterator[Diagnostic]:
    """The steps above the warning, from the nearest upward. So the user's own line comes first."""
    for line in map(prefix.strip, Window(above, 0, len(above)).before(len(above))):
        if found := _REQUIRED.match(line):
            path, row, column, text = found.groups()
        elif found := _INLINED.match(line):
            text, path, row, column = found.groups()
        elif dialects.located(line):
            return
        else:
            continue
        yield Diagnostic(resolve(without_marks(path)), int(row), int(column), clip(text, MOST_CHARS))


def is_from_gcc(window: Window, start: int) -> bool:
    return grammar.GCC_CONTEXT.search(next(window.before(start), ""), 0, grammar.LONG_HEAD_CHARS) is not None


def quotes_source(window: Window, end: int) -> bool:
    """Whether the warning that ends here is followed by source and a caret."""
    return any(grammar.caret_lead(line) is not None for line, _ in islice(window.after(end), 4))


def _has_caret_below(window: Window, end: int) -> bool:
    return grammar.is_bare_caret(window.next_line(end))
