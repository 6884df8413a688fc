"""A shortcut for the usual form of a warning. The full grammar gives the same answer, only slower."""

import re
from functools import lru_cache

from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax.diagnostics import DiagnosticLine, family_by_wording
from warnbudget.logs.syntax.grammar import flag_of
from warnbudget.logs.syntax.prefix import Prefix
from warnbudget.logs.syntax.wrapped import PRAGMA_REACH

_WARNING = (
    rb"(?P<path>[\w./+@~-]*[A-Za-z+]):(?P<line>\d{1,9}):(?P<column>\d{1,9}): warning: "
    rb"(?P<message>[!-~](?:[^\n\x1b]*[!-~\x99])?) \[(?P<flag>-W[\w#+=-]{2,150})\]\n"
)
# What follows has to show that the message ends here: its own source line, or the source and a caret.
_SOURCE = rb"(?=[ \d]{5} \| ) *(?P=line) \| "
_BARE_SOURCE = rb"[^\n|]*\n[ ~]*\^[ ~]*\n"
_NO_SOURCE = rb"(?:[^\s:]+:\d+:\d+: (?:warning|note): |In file included from |\d+ warnings? generated)"
_flag = lru_cache(4096)(lambda spelled: flag_of(spelled.decode()))


class UsualWarning:
    """Reads `a.c:1:2: warning: text [-Wflag]` behind a prefix of one given width."""

    def __init__(self, prefix: Prefix, width: int) -> None:
        self.prefix, self.width = prefix, width
        self._match = _pattern(width).match

    def read(self, window: Window, start: int, end: int) -> DiagnosticLine | None:
        if (found := self._match(window.data, start)) is None:
            return None
        path, line, column, text, spelled = found.group("path", "line", "column", "message", "flag")
        # With no source below it, it may be one line of a message that quotes the user's text.
        if found.lastgroup == "no_source" and (
            b"deprecated" in text or window.data.find(b"pragma", end, end + PRAGMA_REACH) >= 0
        ):
            return None
        message, flag = text.decode(), _flag(spelled)
        family = None if message.isascii() else family_by_wording(message, flag)
        # This runs for every distinct warning, and keyword arguments would slow it down.
        return DiagnosticLine(
            "warning", message, flag, path.decode(), int(line), int(column),
            self.prefix, self.width, end, family, "", True,
        )  # fmt: skip


@lru_cache(64)
def _pattern(width: int) -> re.Pattern[bytes]:
    if not width:
        return re.compile(_WARNING + rb"(?:%s|%s|(?P<no_source>%s))" % (_SOURCE, _BARE_SOURCE, _NO_SOURCE))
    # The source line shows that its prefix has this width, and both prefixes end alike.
    return re.compile(
        rb".{%d}(?P<last>[\s\]>:|])%s.{%d}(?P=last)%s" % (width - 1, _WARNING, width - 1, _SOURCE)
    )
