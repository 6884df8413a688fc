"""Deciding what one line is."""

import logging
from typing import NamedTuple

from warnbudget.logs.build import tools
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import diagnostics, dialects, documents, grammar, unknown
from warnbudget.logs.syntax.diagnostics import DiagnosticLine
from warnbudget.logs.syntax.wrapped import is_part_of_a_pragma
from warnbudget.support.words import clip

_log = logging.getLogger(__name__)


class NotUnderstood(NamedTuple):
    line: str


Meaning = DiagnosticLine | grammar.PassSummary | tools.ToolLine | documents.JsonDocument | NotUnderstood


def interpret(line: str, window: Window, start: int, end: int) -> tuple[Meaning | None, int | None]:
    """What the line says, and how wide its prefix is.

    The width is None when the meaning depends on the neighbouring lines, so it must not be cached.
    """
    meaning: Meaning | None = None
    located = dialects.located(line)
    if (opened := documents.opened_by(line)) and not (located and len(located.lead) < opened[1]):
        meaning, at = opened
    elif located:
        at = len(located.lead)
    elif summary := grammar.summary(line):
        meaning, at = summary
    elif meaning := tools.read(line, window.before(start)):
        at = meaning.at
    elif unlocated := dialects.unlocated(line):
        at = len(unlocated.lead)
    elif unknown.looks_like_a_diagnostic(line) or unknown.has_its_place_below(line, window.next_line(end)):
        meaning, at = NotUnderstood(line), len(line)
    else:
        return None, None if unknown.OPENS_WITH_SEVERITY.search(line, 0, grammar.HEAD_CHARS) else 0
    if diagnostics.is_quoted(line, at, window, start, end):
        _log_skipped("quoted source", line)
        return None, 0 if grammar.gutter(line) else None
    return (meaning, at) if meaning else _diagnostic(located, line, window, start, end)


def _diagnostic(
    located: grammar.LocatedLine | None, line: str, window: Window, start: int, end: int
) -> tuple[Meaning | None, int | None]:
    if located and located.severity in ("note", "remark"):
        return None, 0
    if located and is_part_of_a_pragma(located, window, end):
        _log_skipped("part of a pragma's message", line)
        return None, None
    found = located and diagnostics.with_position(located, window, start, end)
    found = found or diagnostics.without_position(line, window, start, end)
    if found and not (found.path or found.is_site or found.is_hard_error or found.is_from_a_build_tool):
        if unknown.looks_like_a_diagnostic(line) or unknown.has_its_place_below(line, window.next_line(end)):
            return NotUnderstood(line), None
        _log_skipped("it has no flag, no location and no compiler's name", line)
    if found is None or not found.has_flag or found.end != end:
        return found, None
    # Cached without its prefix, `job: warning: ...` would also match the end of `a.c:1:2: warning: ...`.
    is_like_a_tail = not (found.path or found.tool) and line[: found.width].rstrip().endswith(":")
    return found, 0 if is_like_a_tail else found.width


def _log_skipped(why: str, line: str) -> None:
    _log.debug("passed over, as %s: %s", why, clip(line, 200))
