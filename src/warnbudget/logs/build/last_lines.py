"""Noticing that a build failed, when its tool is none whose messages failures.py knows.

Every tool says so in its last lines, and with the same few words: "error", "failed", an exit status.
"""

import re
from itertools import islice

from warnbudget.logs.build import failures, tools
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import dialects, grammar

# CI systems print a few dozen lines of their own after the build's.
_MOST_LINES = 60
_MOST_CHARS = 2000
# Whole words only, so that error.c, -Werror and fail-fast do not count.
_FAILURE = re.compile(
    r"(?<![\w/\\.=+-])(?:errors?|err!|fail(?:ed|ures?|s)?|fatal|abort(?:ed|ing)?|interrupt(?:ed)?|stop(?=\.$)"
    r"|stopped|giving up|non-?zero|(?-i:[A-Z]\w+(?:Error|Exception))(?=:)"
    r"|(?:exit(?:ed|ing)?|return(?:ed)?)(?:[ :=(]+(?:with|exit|code|status|value))*[ :=(]+-?[1-9]\d{0,2}"
    r"|(?:killed|terminated) (?:by|with) signal)(?![\w/\\=+-]|\.\w)",
    re.I,
)
# "0 errors", "no failures", "Failed: 0".
_NONE_FAILED = re.compile(
    r"(?<![\w.:])(?:0|no|zero|without)(?: \w+)? (?:error|fail)\w*"
    r"|\b(?:error|fail)\w*(?:\(s\))? *[:=]? *0\b",
    re.I,
)
# A tool's warning, a test that passed, a check of a configure step, or a row of statistics such as ccache's.
_HARMLESS = re.compile(
    r"\b(?:warn(?:ing)?|note)(?: ?:|\]|\s{2})|(?:\bok|\bpassed)(?: +[\d.]+ ?\w*)? *$"
    r"|\[ +(?:OK|RUN) +\]|\bPASS:|(?:^|\s)(?:-- |checking )|\w:? {2,}\d+(?: */ *\d+ *\([ \d.]+%\))?$",
    re.I,
)
# The marks and fix-its below quoted source, and a line of diagnostics in JSON.
_COMPILER_DETAIL = re.compile(r'(?:    |\+\+\+) \||fix-it:"|"\w+": ')


def failure_at_the_end(last: Window) -> str | None:
    """The first line that reports a failure, among those after the last compile and its output."""
    lines: list[str] = []
    for line in islice(last.before(len(last.data)), _MOST_LINES):
        if _is_part_of_a_compile(line) or failures.IGNORED_BY_MAKE.search(line[:_MOST_CHARS]):
            # With no line numbers in the margin, clang prints a fix-it as bare text below the caret.
            if lines and grammar.is_bare_caret(line) and "  " in lines[-1]:
                lines.pop()
            break
        lines.append(line[:_MOST_CHARS])
    return next(filter(_reports_a_failure, reversed(lines)), None)


def _is_part_of_a_compile(line: str) -> bool:
    if grammar.gutter(line) or grammar.caret_lead(line) is not None or grammar.summary(line):
        return True
    if grammar.bracket(line) or _COMPILER_DETAIL.search(line[-_MOST_CHARS:]):
        return True
    if found := dialects.located(line):
        return found.severity in ("warning", "note", "remark")
    said = tools.read(line, iter(()))
    return bool(said and (said.unit or said.command or said.description or said.links or said.succeeded))


def _reports_a_failure(line: str) -> bool:
    return not _HARMLESS.search(line) and _FAILURE.search(_NONE_FAILED.sub("", line)) is not None
