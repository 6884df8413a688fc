"""A function or a variable in a listing."""

import hashlib
import re
from typing import NamedTuple

from warnbudget.compile.code.generated import FunctionLines

# The name for whatever belongs to no function or variable, such as the order of static initializers.
FILE_SCOPE = "(file scope)"
_LONGEST_SPELLED_OUT = 120


class Symbol(NamedTuple):
    # With the content of each constant, type and attribute list in place of its name or number.
    # So it is equal in two listings exactly if it means the same, whatever else the unit has.
    text: str
    place: FunctionLines | None = None
    # The program has it only if something uses it: a declaration, or an inline or static function.
    is_optional: bool = False
    # No other unit can name it.
    is_local: bool = False


def abbreviated(text: str) -> str:
    """A long text as its start and a digest, since nested types would otherwise grow exponentially."""
    if len(text) <= _LONGEST_SPELLED_OUT:
        return text
    # Half a string, or a `%`, would mislead whatever reads the text next.
    start = re.sub(r'["%]', "'", text[:40])
    return f"<{start}...{hashlib.sha256(text.encode()).hexdigest()[:32]}>"
