"""Splitting a command into words as a POSIX shell would, with nothing expanded or run."""

import re

_QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'|\\."""
_WORD = re.compile(rf"""(?:[^\s"'\\]|{_QUOTED}|\S)+""", re.S)
_QUOTING = re.compile(rf"""{_QUOTED}|["']""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r"""\\([$`"\\])""")


def split(command: str) -> list[str]:
    """shlex takes seconds on a large database, and keeps the backslash of a quoted `\\$`."""
    if not any(mark in command for mark in "\"'\\"):
        return command.split()
    return [_QUOTING.sub(_unquoted, word) for word in _WORD.findall(command.replace("\\\n", ""))]


def _unquoted(found: re.Match[str]) -> str:
    text = found[0]
    if len(text) == 1:
        raise ValueError(f"a {text} is never closed")
    if text[0] == "\\":
        return text[1]
    return text[1:-1] if text[0] == "'" else _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", text[1:-1])
