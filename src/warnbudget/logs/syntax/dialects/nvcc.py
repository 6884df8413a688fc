"""nvcc's own front end: `k.cu(12): warning #177-D: ...`. Its host compiler prints in its own form."""

from warnbudget.logs.syntax.grammar import LONG_HEAD_CHARS, LocatedLine, without_project
from warnbudget.support.lazy_regex import lazy_regex

_LOCATED = lazy_regex(
    r"\(([0-9]{1,9})\): (?:(?:catastrophic |internal )?(error)|(warning|remark))(?: (#[0-9]{1,6}(-D)?))? ?: *"
)


def located(line: str) -> LocatedLine | None:
    if (found := _LOCATED.search(line, 0, LONG_HEAD_CHARS)) is None:
        return None
    # `-D` marks what may be a warning or an error, at the user's discretion.
    flag = found[4] if found[3] or found[5] else None
    text = without_project(line[found.end() :])
    return LocatedLine(line[: found.start()], int(found[1]), None, found[2] or found[3], text, "nvcc", flag)
