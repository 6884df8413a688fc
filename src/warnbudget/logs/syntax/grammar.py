"""The lines that clang and gcc print in English. Each function looks at one line only."""

import re
from typing import NamedTuple

from warnbudget.model.flags import NAME, canonical, is_flag
from warnbudget.model.site import SourceRange
from warnbudget.support.lazy_regex import lazy_regex

_SEVERITY = r"(warning|error|fatal error|internal compiler error|note|remark) ?:(?: +|$)"
_AFTER_COLON = lazy_regex(r": {1,2}" + _SEVERITY)
_ANYWHERE = lazy_regex(r"(?<![\w-])" + _SEVERITY)
_N = r"([0-9]{1,9})"
# clang's `:3:5`, with or without ranges, then msvc's `(3,5)` and vi's ` +3:5`.
_POSITION = lazy_regex(
    rf"(?::{_N}(?::{_N})?(?::(?:\{{[\d:-]+\}})+)?|\({_N}(?:,{_N})?\) ?| \+{_N}(?::{_N})?)$"
)
_RANGE = lazy_regex(rf"\{{{_N}:{_N}-{_N}:{_N}\}}")
_USUAL = lazy_regex(rf"([^:]{{1,4096}}):{_N}:{_N}: {_SEVERITY}")
_BRACKET = lazy_regex(rf"\[(-W{NAME})(?:,(-W{NAME}))?(?:,[\w #/+-]{{1,60}})?\]$")
_STRAY_BRACKET = lazy_regex(rf" \[(?:-Werror,)?-W{NAME}\]")
_MSBUILD_PROJECT = lazy_regex(r" \[[^\[\]]{1,400}proj\]$")
_SUMMARY = lazy_regex(
    r"(?<![\w.])(?:(\d{1,9}) warnings?(?: and (\d{1,9}) errors?)?|(\d{1,9}) errors?)"
    r" generated(?: when compiling for ([\w:+-]{1,60}))?\.$",
    re.A,
)
# The number is right-aligned in five columns or more, which tells it from a prefix such as `node 3 | `.
_GUTTER = lazy_regex(r"(?:^ {1,4}|  (?=\d{3})|   (?=\d\d)|    )(\d{1,7}) \|(?: |$)", re.A)
_BAR_AFTER_A_NUMBER = lazy_regex(r"\|(?<=\d \|)")
_WIDEST_GUTTER = 12
_COMPILER_NAME = lazy_regex(
    r"(?:^|[-/\\])(?:[a-z0-9]{0,8}(?:clang(?:-cl)?|cc|cxx|CC|\+\+)|cc1\w*|lto1|(?:mpi)?icp?x|(?:mpi)?icpc|cl|CL|nvc|xl[cC])"
    r"(?:-[\d.]+|-posix|-win32|_r|\.(?:openmpi|mpich))?(?:\.exe|\.bat|\.py)?$"
)
INCLUDED = lazy_regex(r"(?:In file included|  ) from (.+?)(?::\d+(?::\d+)?|\(\d+\))[:,]$")
GCC_CONTEXT = lazy_regex(r": In [a-z]|: At (?:global|top)|:   [a-z]|inlined from|In (?:member )?function")
# A prefix and a path fit in this much of a line.
HEAD_CHARS = 600
# Even the longest legal path fits in this much. A line can have megabytes, so patterns search no further.
LONG_HEAD_CHARS = 8192


class LocatedLine(NamedTuple):
    """A diagnostic with a position. `lead` is any prefix and then the path."""

    lead: str
    line: int
    column: int | None
    severity: str
    text: str
    # Set by a dialect that only one family of compilers prints.
    family: str | None = None
    # `-Wx` or a warning's number, from a dialect that does not end the text with `[-Wx]`.
    flag: str | None = None
    # What -fdiagnostics-print-source-range-info adds to the position, such as `{3:12-3:15}`.
    ranges: str = ""


class UnlocatedLine(NamedTuple):
    """A diagnostic without a position. `lead` is any prefix and then a tool's name, if there is one."""

    lead: str
    severity: str
    text: str
    family: str | None = None
    flag: str | None = None


class PassSummary(NamedTuple):
    warnings: int
    errors: int
    target: str | None


class FlaggedMessage(NamedTuple):
    """A message without its `[-Wflag]`. The flag is None for a bare `[-Werror]`."""

    message: str
    flag: str | None


def located(line: str) -> LocatedLine | None:
    """The first `file:line: severity:` in the line. A later one is part of the message."""
    if ": " not in line:
        return None
    if usual := _USUAL.match(line):
        text = without_project(line[usual.end() :])
        return LocatedLine(usual[1], int(usual[2]), int(usual[3]), usual[4], text)
    for severity in _AFTER_COLON.finditer(line, 0, LONG_HEAD_CHARS):
        at = severity.start()
        position = _POSITION.search(line, max(0, at - (400 if line[at - 1] == "}" else 22)), at)
        if position:
            row, *column = map(int, filter(None, position.groups()))
            text = without_project(line[severity.end() :])
            lead, ranges = line[: position.start()], "".join(position[0].partition("{")[1:])
            return LocatedLine(lead, row, column[0] if column else None, severity[1], text, ranges=ranges)
    return None


def source_ranges(text: str) -> tuple[SourceRange, ...]:
    return tuple(SourceRange(*map(int, numbers)) for numbers in _RANGE.findall(text))


def unlocated(line: str) -> UnlocatedLine | None:
    found = _ANYWHERE.search(line, 0, HEAD_CHARS) if ":" in line else None
    return found and UnlocatedLine(line[: found.start()], found[1], without_project(line[found.end() :]))


def summary(line: str) -> tuple[PassSummary, int] | None:
    """`3 warnings generated.`, and where in the line it starts."""
    found = _SUMMARY.search(line, max(0, len(line) - 150)) if " generated" in line else None
    if not found:
        return None
    return PassSummary(int(found[1] or 0), int(found[2] or found[3] or 0), found[4]), found.start()


def bracket(text: str) -> FlaggedMessage | None:
    found = _BRACKET.search(text, max(0, len(text) - 400)) if text.endswith("]") else None
    if not found:
        return None
    return FlaggedMessage(text[: found.start()].rstrip(), flag_of(found[2] or found[1]))


def flag_of(option: str) -> str | None:
    """`-Wformat` for `-Werror=format=` and the other spellings that compilers print."""
    return canonical(option) if is_flag(option) and option != "-Werror" else None


def stray_bracket(text: str) -> FlaggedMessage | None:
    """A `[-Wflag]` in the middle of the text, where another job's output was glued on after it."""
    found = _STRAY_BRACKET.search(text)
    return found and bracket(text[: found.end()])


def gutter(line: str) -> re.Match[str] | None:
    """The `  12 | ` before quoted source. Group 1 is the number."""
    bar = _BAR_AFTER_A_NUMBER.search(line, 0, HEAD_CHARS) if "|" in line else None
    return bar and _GUTTER.search(line, max(0, bar.start() - _WIDEST_GUTTER), HEAD_CHARS)


def caret_lead(line: str) -> str | None:
    """For a `^~~~` line, what stands before the marks. For any other line, None."""
    if not line.endswith(("^", "~")):
        return None
    lead = line.rstrip(" ~^")
    return lead if "^" in line[len(lead) :] and not gutter(line) else None


def has_caret_gutter(lead: str) -> bool:
    return lead.endswith("     |")


def is_bare_caret(line: str) -> bool:
    """Whether this caret line marks source that was quoted with no gutter."""
    lead = caret_lead(line)
    return lead is not None and not has_caret_gutter(lead)


def names_compiler(word: str) -> bool:
    return _COMPILER_NAME.search(word[-40:]) is not None


def without_project(text: str) -> str:
    """The text without the `[a.vcxproj]` that MSBuild appends."""
    return text[:-500] + _MSBUILD_PROJECT.sub("", text[-500:]) if text.endswith("proj]") else text
