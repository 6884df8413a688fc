"""Joining a message of several lines. The compiler wrapped it, or it quotes text that has newlines."""

from itertools import islice

from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import dialects, grammar
from warnbudget.logs.syntax.grammar import FlaggedMessage
from warnbudget.logs.syntax.prefix import Prefix
from warnbudget.support.lazy_regex import lazy_regex

_MOST_LINES = 100
_MOST_LOOK_ALIKES = 2
PRAGMA_REACH = 2048
# The flags whose message repeats text from the source, which can look like anything.
_QUOTES_THE_USER = lazy_regex("deprecated|#|-Wcpp|user-defined|unused-result|unused-value|attribute-warning")
# The words that introduce such text. They are the only sign of it when quoted source has no line numbers.
_OPENERS = ("is deprecated:", "'warning' attribute:")


def whole_message(
    text: str, line: int | None, prefix: Prefix, window: Window, end: int
) -> tuple[FlaggedMessage | None, int]:
    """The message with its flag, if it has one, and where it ends. `line` is the warning's line number."""
    best = grammar.bracket(text), end
    # A look-alike is a later line that reads like a diagnostic of its own, and may be quoted text.
    has_look_alike, opener = False, None
    for following, following_end in _before_the_source(prefix, window, end):
        if not has_look_alike:
            opener = next((words for words in _OPENERS if words in text), None)
        has_look_alike |= dialects.unlocated(following) is not None
        separator = "" if text.endswith("[") else " "  # gcc may wrap inside the bracket.
        text = f"{text}{separator}{following}".lstrip()
        found = grammar.bracket(text)
        if found is None or ((best[0] or has_look_alike) and not _QUOTES_THE_USER.search(found.flag or "")):
            continue
        if not has_look_alike or _belongs_to_the_warning(line, opener, following, window, following_end):
            best = found, following_end
    return best


def _before_the_source(prefix: Prefix, window: Window, end: int) -> list[tuple[str, int]]:
    """The lines between a warning and its quoted source, without their prefix."""
    lines: list[tuple[str, int]] = []
    look_alikes = 0
    for line, line_end in islice(window.after(end), _MOST_LINES):
        if grammar.gutter(line):
            break
        if grammar.is_bare_caret(line):
            return lines[:-1]
        text = prefix.strip(line)
        look_alikes += dialects.unlocated(text) is not None
        is_next_warning = look_alikes > _MOST_LOOK_ALIKES or (look_alikes and "is deprecated: " in text)
        if is_next_warning or grammar.summary(text) or "ncluded from " in text:
            break
        lines.append((text, line_end))
    return lines


def _belongs_to_the_warning(
    line: int | None, opener: str | None, last: str, window: Window, end: int
) -> bool:
    """Whether lines that look like more diagnostics are part of this one, going by the source below."""
    if number := grammar.gutter(window.next_line(end)):
        other = dialects.located(last)
        return int(number[1]) == line and (other is None or other.line != line)
    return opener is not None and opener.rstrip(":") not in last


def is_part_of_a_pragma(found: grammar.LocatedLine, window: Window, end: int) -> bool:
    """Whether this line is only a later line of a `#pragma message` that looks like a warning.

    gcc prints no flag after such a message, so only the quoted source below can tell.
    """
    if window.data.find(b"pragma", end, end + PRAGMA_REACH) < 0:
        return False
    for line, _ in islice(window.after(end), _MOST_LINES):
        if number := grammar.gutter(line):
            return int(number[1]) != found.line and f"{found.severity}: {found.text}" in line
    return False
