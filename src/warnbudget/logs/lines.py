"""Deciding what one candidate line is."""

import logging

from warnbudget.logs import grammar, headers, tools
from warnbudget.logs.framing import Window
from warnbudget.logs.messages import is_part_of_a_pragma
from warnbudget.support.words import clip

_log = logging.getLogger(__name__)
Meaning = headers.Header | grammar.Summary | tools.ToolLine


def interpret(line: str, window: Window, start: int, end: int) -> tuple[Meaning | None, int | None]:
    """What the line says, and where that starts in it.

    The place is None when the reading rests on the neighbours, and so may not be reused for an equal line.
    """
    meaning: Meaning | None = None
    if located := grammar.located(line):
        at = len(located.lead)
    elif summary := grammar.summary(line):
        meaning, at = summary
    elif meaning := tools.read(line):
        at = meaning.at
    elif unlocated := grammar.unlocated(line):
        at = len(unlocated.lead)
    else:
        return None, 0
    if headers.is_quoted(line, at, window, start, end):
        passed_over("quoted source", line)
        return None, None
    if meaning:
        return meaning, at
    if located and located.severity in ("note", "remark"):
        return None, 0
    if located and is_part_of_a_pragma(located, window, end):
        passed_over("part of a pragma's message", line)
        return None, None
    header = located and headers.with_position(located, window, start, end)
    header = header or headers.without_position(line, window, start, end)
    if header is None or not header.bracketed or header.end != end:
        return header, None
    # Less a prefix such as `job: `, a header with no path is also how one with a position ends.
    is_like_a_tail = not (header.path or header.speaker) and line[: header.width].rstrip().endswith(":")
    return header, 0 if is_like_a_tail else header.width


def passed_over(why: str, line: str) -> None:
    _log.debug("passed over, as %s: %s", why, clip(line, 200))
