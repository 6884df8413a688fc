"""Reading the first line of a warning or an error, with the lines that its message runs on to."""

import re
from itertools import islice
from typing import NamedTuple

from warnbudget.logs import grammar, prefix
from warnbudget.logs.framing import Window
from warnbudget.logs.prefix import Prefix
from warnbudget.paths import is_file

_MOST_MESSAGE_LINES = 200
# The flags whose message repeats text from the source, newlines and all.
_USER_TEXT = re.compile("deprecated|#|user-defined|unused-result|unused-value|attribute-warning|availability")
# What no path holds, but a piece of another job's header, source or carets does.
_DEBRIS = re.compile(r"\^|~~|;|In file included|^\d+ warning|^[\d:]*$")
_OTHER_HEADER = re.compile(r"\.(?:[ch]|[ch]pp|[ch]xx|cc|cu|cuh|hip):\d")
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

    @property
    def is_site(self) -> bool:
        """A warning that is the compiler's, even when -Werror or its own default made it an error."""
        by_compiler = self.path is not None or grammar.names_compiler(self.speaker)
        return self.bracketed or (self.severity == "warning" and by_compiler)

    @property
    def is_hard_error(self) -> bool:
        by_tool = grammar.names_compiler(self.speaker) or _BUILD_TOOL.search(self.speaker[-40:])
        return self.severity != "warning" and not self.bracketed and bool(self.path or by_tool)

    @property
    def is_counted(self) -> bool:
        """Whether clang's `N warnings generated` includes it, as it does not the driver's or gcc's."""
        by_gcc = grammar.is_gcc_wording(self.message) and "#" not in (self.flag or "")
        return not (self.speaker or by_gcc or (self.path or "").endswith((".s", ".S", "<command-line>")))


def with_position(found: grammar.Located, window: Window, start: int, end: int) -> Header | None:
    shape, path = prefix.split_path(found.lead, window, start, end)
    is_time_of_day = not re.search("[A-Za-z]", path) and re.search(r"(?:^|[\sT\[])\d\d$", found.lead[-3:])
    if (not path and found.lead.strip()) or (is_time_of_day and shape.words):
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
        header = header._replace(torn=True)
    return _with_flag(header, window)


def without_position(line: str, window: Window, start: int, end: int) -> Header | None:
    shape = prefix.around(line, window, start, end) or prefix.NONE
    width = shape.width(line) or 0
    found = grammar.unlocated(line[width:])
    if found is None and (found := grammar.unlocated(line)):
        width = 0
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
    if speaker and not grammar.names_compiler(speaker):
        return _finished(header, grammar.bracket(header.message))
    return _with_flag(header, window)


def is_quoted(line: str, at: int, window: Window, start: int, end: int) -> bool:
    """Whether what starts at `at` in this line is source that the compiler quoted."""
    if (found := grammar.gutter(line)) and found.start() < at:
        return True
    if window.data.find(b"^", end, window.data.find(b"\n", end + 3)) < 0:
        return False
    below = next(window.after(end), None)
    if below is None or not grammar.is_bare_caret(below[0]):
        return False
    above = next(window.before(start), "")
    return bool(grammar.located(above) or grammar.bracket(above))


def _with_flag(header: Header, window: Window) -> Header:
    own = grammar.bracket(header.message)
    if own and ("is deprecated: " not in own.message or _USER_TEXT.search(own.flag or "")):
        return _finished(header, own)
    lines = _run_on(header, window)
    text = header.message
    best = _finished(header, own)
    for number, (line, end) in enumerate(lines, 1):
        text = f"{text} {line}".lstrip()
        if (found := grammar.bracket(text)) and _may_join(header, lines[:number], found, window):
            best = _finished(header._replace(end=end), found)
            if not _USER_TEXT.search(header.message + (found.flag or "")):
                break
    if best.bracketed:
        return best
    if stray := grammar.stray_bracket(header.message):
        return _finished(header._replace(torn=True), stray)
    return header._replace(torn=header.torn or grammar.summary(header.message) is not None)


def _run_on(header: Header, window: Window) -> list[tuple[str, int]]:
    """The lines between a header and its quoted source, less their prefix."""
    lines: list[tuple[str, int]] = []
    diagnostics = 0
    for line, end in islice(window.after(header.end), _MOST_MESSAGE_LINES):
        if grammar.is_bare_caret(line):
            return lines[:-1]
        diagnostics += grammar.unlocated(line) is not None
        if grammar.gutter(line) or grammar.summary(line) or diagnostics > 2 or "ncluded from " in line:
            break
        lines.append((header.prefix.strip(line), end))
    return lines


def _may_join(header: Header, lines: list[tuple[str, int]], found: grammar.Bracket, window: Window) -> bool:
    """Lines that look like diagnostics belong to a message only if it repeats the source's text."""
    looks = [grammar.unlocated(line) is not None for line, _ in lines]
    if not any(looks):
        return True
    if not _USER_TEXT.search(found.flag or ""):
        return False
    below = next(window.after(lines[-1][1]), ("", 0))[0]
    if number := grammar.gutter(below):
        last = grammar.located(lines[-1][0])
        return int(number[1]) == header.line and (last is None or last.line != header.line)
    return not looks[-1] or ("is deprecated: " in header.message and "deprecated" not in lines[-1][0][:-30])


def _finished(header: Header, found: grammar.Bracket | None) -> Header:
    return (
        header if found is None else header._replace(message=found.message, flag=found.flag, bracketed=True)
    )
