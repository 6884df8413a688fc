"""The forms in which compilers print a diagnostic. To add one, write a module and list it below."""

from warnbudget.logs.syntax import grammar
from warnbudget.logs.syntax.dialects import gcc_json, msvc, nvcc, sarif, translated
from warnbudget.logs.syntax.grammar import LocatedLine, UnlocatedLine

# Text that a line must hold, and what reads such a line if it has a position. They are tried in order.
_LOCATED = (
    (": ", grammar.located),
    (":", translated.located),
    (":", msvc.located),
    (":", nvcc.located),
)
# The same for a line with a colon and no position.
_UNLOCATED = (grammar.unlocated, translated.unlocated, msvc.unlocated)
# Each has `opening`, which finds where its JSON starts in a line, and `read`.
DOCUMENTS = (gcc_json, sarif)


def located(line: str) -> LocatedLine | None:
    for sign, read in _LOCATED:
        if sign in line and (found := read(line)):
            return found
    return None


def unlocated(line: str) -> UnlocatedLine | None:
    for read in _UNLOCATED if ":" in line else ():
        if found := read(line):
            return found
    return None
