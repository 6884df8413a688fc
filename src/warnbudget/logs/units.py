"""The file that is being compiled, as the chain of includes above a header spells it."""

import re
from itertools import islice

from warnbudget.logs import framing, grammar
from warnbudget.logs.framing import NEWLINE, Window, clean

_MOST_DEPTH = 250
_MOST_CONTEXT_LINES = 80
_INCLUDED = b"In file included from "
# The group is absent for any form but clang's own, in ASCII.
_FIRST_INCLUDED = re.compile(_INCLUDED + rb"(?:([ -~]{1,4096}):\d{1,9}:\n)?")


def top_of_pass(window: Window, pass_start: int, start: int) -> str | None:
    """For a pass's first header, whose chain is the first since the pass began. Most logs have many."""
    if start - pass_start < framing.REACH_BYTES:
        found = _FIRST_INCLUDED.search(window.data, pass_start, start)
        if found is None or found[1]:
            return found and found[1].decode()
    return top_of_includes(window, start)


def top_of_includes(window: Window, start: int) -> str | None:
    """The file that began the chain of includes printed above the header at `start`."""
    data = window.data
    # clang's chain has the top first.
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
    # gcc's has the top last, and then lines that name the function.
    for line in islice(window.before(start), _MOST_CONTEXT_LINES):
        if found := grammar.INCLUDED.search(line, 0, 8192):
            return found[1]
        if not grammar.GCC_CONTEXT.search(line):
            break
    return None
