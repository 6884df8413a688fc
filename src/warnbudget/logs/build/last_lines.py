"""Noticing that a build failed, when failures.py does not know the messages of its build tool.

Every tool says so in its last lines, and with the same few words: "error", "failed", an exit status.
"""

import re
from itertools import islice

from warnbudget.logs.build import commands, failures, tools
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import dialects, grammar
from warnbudget.support.lazy_regex import lazy_regex

# CI systems print a few dozen lines of their own after the build's.
_MOST_LINES = 60
_MOST_CHARS = 2000
# "exit code 2", "exited with status 1", "returned 1".
_EXIT_STATUS = (
    r"(?:exit(?:ed|ing)?|return(?:ed)?)(?:[ :=(-]+(?:with|exit|code|status|value))*[ :=(]+-?[1-9]\d{0,2}"
)
_FAILURE_WORDS = (
    r"errors?|err!|fail(?:ed|ures?|s)?|fatal|panic(?=:)|crashed|abnormally|unsuccessful(?:ly)?",
    r"abort(?:ed|ing)?|interrupt(?:ed)?|cancell?ed|timed out|giving up|stop(?=\.$| in /)",
    r"(?:build|compilation) (?:\w+ )?(?:stopped|terminated)|(?<=: )stopped",
    r"(?:killed|terminated) (?:by|with) signal",
    r"not (?:succeed|successful|complete successfully)|don't know how to",
    r"Traceback \(most recent|(?-i:[A-Z]\w+(?:Error|Exception))(?=:)",
    # What the shell or the system says, where the tool adds nothing of its own.
    r"command not found|(?<=: )not found$|permission denied|out of memory|(?-i:Killed)(?=\s*$|\s{2})",
    rf"non-?zero|{_EXIT_STATUS}",
)
# Whole words only, so that error.c, -Werror and fail-fast do not count.
_WHOLE_WORDS = r"(?<![\w/\\=+-])(?<![^.]\.)(?:%s)(?![\w/\\=+-]|\.\w)"
_FAILURE = lazy_regex(_WHOLE_WORDS % "|".join(_FAILURE_WORDS), re.I)
_FAILED_COMMAND = lazy_regex(_WHOLE_WORDS % _EXIT_STATUS, re.I)
# "0 errors", "no failures", "Failed: 0".
_NONE_FAILED = lazy_regex(
    r"(?<![\w.:])(?:0|no|zero|without)(?: \w+)? (?:error|fail)\w*"
    r"|\b(?:error|fail)\w*(?:\(s\))? *[:=]? *0\b",
    re.I,
)
# A tool's warning, a test that passed, a check of a configure step, or a row of statistics such as ccache's.
_HARMLESS = lazy_regex(
    r"\b(?:warn(?:ing)?|note)(?: ?:|\]|\s{2})|(?:\bok|\bpassed)(?: +[\d.]+ ?\w*)? *$"
    r"|\[ +(?:OK|RUN) +\]|\bPASS:|(?:^|\s)(?:-- |checking )|\w:? {2,}\d+(?: */ *\d+ *\([ \d.]+%\))?$",
    re.I,
)
# A recipe that make echoes, such as `test -f a || exit 1`. It says what to do on failure, and reports none.
_SHELL_CODE = lazy_regex(r"(?:\|\||&&|;|\{|\bthen|\belse)\s+(?:exit|echo) |(?:^|\s)(?:echo|printf) |[; ]\\$")
# The marks and fix-its below quoted source, and a line of diagnostics in JSON.
_COMPILER_DETAIL = lazy_regex(r'(?:    |\+\+\+) \||fix-it:"|"\w+": ')


def failure_at_the_end(last: Window) -> str | None:
    """The first line that reports a failure, among those after the last compile and its output."""
    lines: list[str] = []
    for line in islice(last.before(len(last.data)), _MOST_LINES):
        if _quotes_a_failed_command(line):
            return line
        if _is_part_of_a_compile(line) or failures.IGNORED_BY_MAKE.search(line[:_MOST_CHARS]):
            # With no line numbers in the margin, clang prints a fix-it as bare text below the caret.
            if lines and grammar.is_bare_caret(line) and "  " in lines[-1]:
                lines.pop()
            break
        lines.append(line[:_MOST_CHARS])
    return next(filter(_reports_a_failure, reversed(lines)), None)


def _quotes_a_failed_command(line: str) -> bool:
    """`failed: cc -c a.c` or `cc -c a.c: exit status 1`. The command's own arguments may hold any word."""
    if (command := commands.read(line)) is None or _SHELL_CODE.search(line) or dialects.located(line):
        return False
    before, _, rest = line.partition(command.driver)
    return _reports_a_failure(before[:_MOST_CHARS]) or _FAILED_COMMAND.search(rest[-100:]) is not None


def _is_part_of_a_compile(line: str) -> bool:
    if grammar.gutter(line) or grammar.caret_lead(line) is not None or grammar.summary(line):
        return True
    if grammar.bracket(line) or _COMPILER_DETAIL.search(line[-_MOST_CHARS:]):
        return True
    if found := dialects.located(line):
        return found.severity in ("warning", "note", "remark")
    if (tool_line := tools.read(line, iter(()))) is None:
        return False
    return any(
        (tool_line.unit, tool_line.command, tool_line.description, tool_line.links, tool_line.succeeded)
    )


def _reports_a_failure(line: str) -> bool:
    if _HARMLESS.search(line) or _SHELL_CODE.search(line):
        return False
    return _FAILURE.search(_NONE_FAILED.sub("", line)) is not None
