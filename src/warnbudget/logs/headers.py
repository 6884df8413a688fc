"""Reading the first line of a warning or an error."""

import re
from typing import NamedTuple

from warnbudget.logs import grammar, prefix
from warnbudget.logs.framing import Window
from warnbudget.logs.messages import whole_message
from warnbudget.logs.prefix import Prefix
from warnbudget.support.paths import is_file

# What no path holds, but a piece of another job's header, source or carets does.
_DEBRIS = re.compile(r"\^|\s[^\s;]*;|In file included|^\d+ warning|^[\d:]*$")
_OTHER_HEADER = re.compile(r"\.(?:[ch]|[ch]pp|[ch]xx|cc|cu|cuh|hip):\d")
_HOUR = re.compile(r"(?:^|[\sT\[])\d\d$")
# make and autotools complain about their own input in the compiler's form.
_BUILD_INPUT = re.compile(
    r"(?i:makefile)(?:\.\w+)?$|\.(?:mk|mak|make|am|ac|m4|cmake|ninja|ld|lds|py|rst|md)$"
)
_FROM_MAKE = re.compile(r"(?:overriding|ignoring old) (?:recipe|commands) for target")
_FROM_LINKER = re.compile(r"\bld(?:\.\w+)?: (?:.*in function .*:$|\S+$)")
# clang prints these with no name before them and no summary after them, and compiles nothing.
_BAD_OPTION = re.compile(
    r"(?:invalid|unknown|unsupported|unable to|cannot|error (?:reading|opening)|option) "
)
_PARSER_GENERATOR = re.compile(r"\.(?:y|yy|ypp|l|ll)\b")
_BACK_END_PLACE = re.compile(r"(<unknown>|[^\s:]+):(\d{1,9}):(\d{1,9}): ")
_BUILD_TOOL = re.compile(
    r"(?:\bld(?:\.\w+|64)?|lld(?:-link)?|collect2|ninja|clang-linker-wrapper)(?:\.exe)?$"
)


class Header(NamedTuple):
    severity: str
    message: str
    flag: str | None
    path: str | None
    line: int | None
    column: int | None
    prefix: Prefix
    # Where the compiler's text starts in the first line, and where the last line ends in the window.
    width: int
    end: int
    # Who printed it, when it has no location: `clang++-22`, `ld.lld`, or "" for the compiler proper.
    speaker: str = ""
    bracketed: bool = False
    torn: bool = False
    # Another job's text is in its path, so it would be a site that does not exist.
    false_place: bool = False

    @property
    def is_site(self) -> bool:
        """A warning that is the compiler's, even when -Werror or its own default made it an error."""
        if self.bracketed:
            return not (self.speaker and _PARSER_GENERATOR.search(self.speaker))
        by_compiler = grammar.names_compiler(self.speaker) if self.speaker else self.path is not None
        return self.severity == "warning" and by_compiler

    @property
    def is_hard_error(self) -> bool:
        by_tool = grammar.names_compiler(self.speaker) or _BUILD_TOOL.search(self.speaker[-40:])
        by_clang = not self.speaker and _BAD_OPTION.match(self.message)
        return self.severity != "warning" and not self.bracketed and bool(self.path or by_tool or by_clang)

    @property
    def is_counted(self) -> bool:
        """Whether clang's `N warnings generated` includes it, as it does not the driver's or gcc's."""
        by_gcc = grammar.is_gcc_wording(self.message) and "#" not in (self.flag or "")
        return not (self.speaker or by_gcc or (self.path or "").endswith((".s", ".S", "<command-line>")))


def with_position(found: grammar.Located, window: Window, start: int, end: int) -> Header | None:
    shape, path = prefix.split_path(found.lead, window, start, end)
    is_time_of_day = found.column is not None and _HOUR.search(found.lead[-3:])
    if is_time_of_day or (not path and found.lead.strip()):
        return None
    header = Header(
        found.severity,
        found.text,
        None,
        path,
        found.line,
        found.column,
        shape,
        len(found.lead) - len(path),
        end,
    )
    if path == "<unknown>":
        header = header._replace(path=None, line=None, column=None)
    elif _DEBRIS.search(path) or _OTHER_HEADER.search(found.lead):
        header = header._replace(torn=True, false_place=True)
    header = _with_flag(header, window)
    if not header.bracketed and _is_from_a_build_tool(found, window, start):
        return header._replace(speaker="a build tool")
    return header


def without_position(line: str, window: Window, start: int, end: int) -> Header | None:
    shape = prefix.around(line, window, start, end) or prefix.NONE
    width = shape.width(line) or 0
    found = grammar.unlocated(line[width:])
    if found is None and (whole := grammar.unlocated(line)) and (whole.lead.strip() or grammar.bracket(line)):
        found, width = whole, 0  # The neighbours have a prefix that this line lacks.
    if found is None or found.severity in ("note", "remark"):
        return None
    named = found.lead.rstrip().endswith(":")
    speaker = found.lead.rstrip(" :").rpartition(" ")[2].rpartition(">")[2] if named else ""
    header = Header(found.severity, found.text, None, None, None, None, shape, width, end, speaker)
    if found.lead.rstrip(" :").endswith("<command-line>"):
        header = header._replace(path="<command-line>", speaker="")
    elif not speaker and (place := _BACK_END_PLACE.match(found.text)):
        header = header._replace(message=found.text[place.end() :])
        if is_file(place[1]):
            header = header._replace(path=place[1], line=int(place[2]), column=int(place[3]))
    is_another_tool = speaker and not grammar.names_compiler(speaker) and not grammar.bracket(header.message)
    return header if is_another_tool else _with_flag(header, window)


def is_quoted(line: str, at: int, window: Window, start: int, end: int) -> bool:
    """Whether what starts at `at` in this line is source that the compiler quoted."""
    if (found := grammar.gutter(line)) and found.start() < at:
        return True
    if window.data.find(b"^", end, window.data.find(b"\n", end + 3)) < 0:
        return False
    if not grammar.is_bare_caret(window.next_line(end)):
        return False
    above = next(window.before(start), "")
    return above.endswith("]") or grammar.located(above) is not None


def _is_from_a_build_tool(found: grammar.Located, window: Window, start: int) -> bool:
    if _BUILD_INPUT.search(found.lead[-40:]) or _FROM_MAKE.match(found.text):
        return True
    # With debug information, the linker gives a source line, and never a column.
    above = next(window.before(start), "")[: grammar.HEAD_CHARS]
    return found.column is None and any(map(_FROM_LINKER.search, (found.lead[: grammar.HEAD_CHARS], above)))


def _with_flag(header: Header, window: Window) -> Header:
    found, end = whole_message(header.message, header.line, header.prefix, window, header.end)
    if found:
        return header._replace(message=found.message, flag=found.flag, bracketed=True, end=end)
    if stray := grammar.stray_bracket(header.message):
        return header._replace(message=stray.message, flag=stray.flag, bracketed=True, torn=True)
    return header._replace(torn=header.torn or grammar.summary(header.message) is not None)
