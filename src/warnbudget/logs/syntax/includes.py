"""Finding the source that is being compiled, from the `In file included from` lines above a warning."""

from itertools import islice

from warnbudget.logs.input import windows
from warnbudget.logs.input.windows import NEWLINE, Window, clean
from warnbudget.logs.syntax import dialects, grammar
from warnbudget.logs.syntax.dialects import translated
from warnbudget.support.lazy_regex import lazy_regex

_MOST_DEPTH = 250
_MOST_CONTEXT_LINES = 80
_INCLUDED = b"In file included from "
# The group matches only clang's usual form with an ASCII path. Any other needs the slower `top_of_chain`.
_FIRST_INCLUDED = lazy_regex(_INCLUDED + rb"(?:([ -~]{1,4096}):\d{1,9}:\n)?")
_TRANSLATED = lazy_regex(rf"(?:In file included from|   from|{translated.INCLUDED}) +(.+?):\d+(?::\d+)?[:,]$")


def top_of_pass(window: Window, pass_start: int, start: int) -> str | None:
    """The source of one of clang's passes: the file that its first `In file included from` names."""
    if start - pass_start < windows.REACH_BYTES:
        found = _FIRST_INCLUDED.search(window.data, pass_start, start)
        if found is None or found[1]:
            return found and found[1].decode()
    return top_of_chain(window, start)


def top_of_chain(window: Window, start: int) -> str | None:
    """The outermost file in the `In file included from` lines above the warning at `start`."""
    data = window.data
    # clang prints the outermost file first.
    top, below = b"", start
    for _ in range(_MOST_DEPTH):
        above = data.rfind(NEWLINE, 0, below - 1) + 1 if below else 0
        at = data.find(_INCLUDED, above, below)
        if at < 0:
            break
        top, below = data[at:below], above
    if top:
        found = grammar.INCLUDED.match(clean(top))
        return found and found[1]
    # gcc prints it last, and then lines that name the function.
    for line in islice(window.before(start), _MOST_CONTEXT_LINES):
        if found := grammar.INCLUDED.search(line, 0, grammar.LONG_HEAD_CHARS):
            return found[1]
        if not grammar.GCC_CONTEXT.search(line):
            break
    return None


def top_of_translated_chain(window: Window, start: int) -> str | None:
    """The same for gcc in another language. The search goes up as far as the previous diagnostic."""
    for line in islice(window.before(start), _MOST_CONTEXT_LINES):
        if found := _TRANSLATED.search(line, 0, grammar.LONG_HEAD_CHARS):
            return found[1]
        if not line.endswith((":", "\N{FULLWIDTH COLON}")) and (
            ": " not in line or "|" in line or dialects.located(line)
        ):
            break
    return None
