"""Reading the first line of a warning or an error."""

from typing import NamedTuple

from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import dialects, grammar, prefix
from warnbudget.logs.syntax.dialects import translated
from warnbudget.logs.syntax.prefix import Prefix
from warnbudget.logs.syntax.wrapped import whole_message
from warnbudget.model.compiler import is_gcc_wording
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import is_c_file, names_a_file

# Text that no path has. It shows that another job's output was glued into the line.
_OTHER_JOBS_TEXT = lazy_regex(r"\^|\s[^\s;]*;|In file included|^\d+ warning|^[\d:]*$")
_OTHER_POSITION = lazy_regex(r"\.(?:[ch]|[ch]pp|[ch]xx|cc|cu|cuh|hip):\d")
_HOUR = lazy_regex(r"(?:^|[\sT\[])\d\d$")
# make and autotools complain about their own input in the compiler's form.
_BUILD_INPUT = lazy_regex(
    r"(?i:makefile)(?:\.\w+)?$|\.(?:mk|mak|make|am|ac|m4|cmake|ninja|ld|lds|py|rst|md)$"
)
_FROM_MAKE = lazy_regex(r"(?:overriding|ignoring old) (?:recipe|commands) for target")
_FROM_LINKER = lazy_regex(r"\bld(?:\.\w+)?: (?:.*in function .*:$|\S+$)")
# Errors about an option. clang prints them without its name and without a summary, and compiles nothing.
_BAD_OPTION = lazy_regex(
    r"(?:invalid|unknown|unsupported|unable to|cannot|error (?:reading|opening)|option) "
)
_PARSER_GENERATOR = lazy_regex(r"\.(?:y|yy|ypp|l|ll)\b")
_BACK_END_PLACE = lazy_regex(r"(<unknown>|[^\s:]+):(\d{1,9}):(\d{1,9}): ")
_BUILD_TOOL = lazy_regex(
    r"(?:\bld(?:\.\w+|64)?|lld(?:-link)?|collect2|ninja|clang-linker-wrapper)(?:\.exe)?$"
)


class DiagnosticLine(NamedTuple):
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
    # The compiler family, if the wording or the form shows it. That of clang never does.
    family: str | None = None
    # Who printed it, when it has no location: `clang++-22`, `ld.lld`, or "" for the compiler proper.
    tool: str = ""
    has_flag: bool = False
    # Another job's output is mixed into the line.
    torn: bool = False
    # Another job's text is in its path, so it must not be counted as a site.
    has_garbled_path: bool = False
    is_translated: bool = False
    ranges: str = ""

    @property
    def is_site(self) -> bool:
        """Whether it is a compiler's warning. That includes one with a flag that is printed as an error."""
        if self.has_flag:
            return not (self.tool and _PARSER_GENERATOR.search(self.tool))
        by_compiler = grammar.names_compiler(self.tool) if self.tool else self.path is not None
        return self.severity == "warning" and by_compiler

    @property
    def is_from_a_build_tool(self) -> bool:
        return _BUILD_TOOL.search(self.tool[-40:]) is not None

    @property
    def is_hard_error(self) -> bool:
        by_tool = grammar.names_compiler(self.tool) or self.is_from_a_build_tool
        by_clang = not self.tool and _BAD_OPTION.match(self.message)
        return self.severity != "warning" and not self.has_flag and bool(self.path or by_tool or by_clang)

    @property
    def is_counted_by_clang(self) -> bool:
        """Whether `N warnings generated` counts it. It does not count the driver's warnings, or gcc's."""
        return not (self.tool or self.family or (self.path or "").endswith((".s", ".S", "<command-line>")))


def with_position(found: grammar.LocatedLine, window: Window, start: int, end: int) -> DiagnosticLine | None:
    shape, path = prefix.split_path(found.lead, window, start, end)
    is_time_of_day = found.column is not None and _HOUR.search(found.lead[-3:])
    if is_time_of_day or (not path and found.lead.strip()):
        return None
    diagnostic = DiagnosticLine(
        found.severity,
        found.text,
        None,
        path,
        found.line,
        found.column,
        shape,
        len(found.lead) - len(path),
        end,
        found.family,
        is_translated=found.family == "gcc",
        ranges=found.ranges,
    )
    if path == "<unknown>":
        diagnostic = diagnostic._replace(path=None, line=None, column=None)
    elif _OTHER_JOBS_TEXT.search(path) or _OTHER_POSITION.search(found.lead):
        diagnostic = diagnostic._replace(torn=True, has_garbled_path=True)
    diagnostic = _with_flag(diagnostic, found.flag, window)
    if not diagnostic.has_flag and _is_from_a_build_tool(found, window, start):
        return diagnostic._replace(tool="a build tool")
    return diagnostic


def without_position(line: str, window: Window, start: int, end: int) -> DiagnosticLine | None:
    shape = prefix.around(line, window, start, end) or prefix.NONE
    width = shape.width(line) or 0
    found = dialects.unlocated(line[width:])
    if (
        found is None
        and (whole := dialects.unlocated(line))
        and (whole.lead.strip() or grammar.bracket(line))
    ):
        found, width = whole, 0  # The neighbours have a prefix that this line lacks.
    if found is None or found.severity in ("note", "remark"):
        return None
    named = found.lead.rstrip().endswith(":")
    tool = found.lead.rstrip(" :").rpartition(" ")[2].rpartition(">")[2] if named else ""
    diagnostic = DiagnosticLine(
        found.severity, found.text, None, None, None, None, shape, width, end, found.family, tool
    )
    if translated.COMMAND_LINE.search(found.lead.rstrip(" :")[-40:]):
        diagnostic = diagnostic._replace(path="<command-line>", tool="")
    elif not tool and (place := _BACK_END_PLACE.match(found.text)):
        diagnostic = diagnostic._replace(message=found.text[place.end() :])
        if names_a_file(place[1]):
            diagnostic = diagnostic._replace(path=place[1], line=int(place[2]), column=int(place[3]))
    is_another_tool = tool and not grammar.names_compiler(tool) and not grammar.bracket(diagnostic.message)
    return diagnostic if is_another_tool else _with_flag(diagnostic, found.flag, window)


def is_quoted(line: str, at: int, window: Window, start: int, end: int) -> bool:
    """Whether the text from `at` on only looks like a diagnostic, and is source that the compiler quoted."""
    if (found := grammar.gutter(line)) and found.start() < at:
        return True
    if window.data.find(b"^", end, window.data.find(b"\n", end + 3)) < 0:
        return False
    if not grammar.is_bare_caret(window.next_line(end)):
        return False
    above = next(window.before(start), "")
    return above.endswith("]") or dialects.located(above) is not None


def _is_from_a_build_tool(found: grammar.LocatedLine, window: Window, start: int) -> bool:
    if _BUILD_INPUT.search(found.lead[-40:]) or _FROM_MAKE.match(found.text):
        return True
    if found.family == "gcc" and found.column is None and not is_c_file(found.lead[-10:]):
        return True  # make is translated too.
    # With debug information, the linker gives a source line, and never a column.
    above = next(window.before(start), "")[: grammar.HEAD_CHARS]
    return found.column is None and any(map(_FROM_LINKER.search, (found.lead[: grammar.HEAD_CHARS], above)))


def family_by_wording(message: str, flag: str | None) -> str | None:
    """clang's `#warning` and `#pragma message` repeat the user's words, which may have any quotes."""
    return "gcc" if is_gcc_wording(message) and "#" not in (flag or "") else None


def _with_flag(line: DiagnosticLine, flag: str | None, window: Window) -> DiagnosticLine:
    if flag or line.family not in (None, "gcc"):  # Only clang and gcc put the flag in brackets.
        return line._replace(flag=flag, has_flag=flag is not None)
    found, end = whole_message(line.message, line.line, line.prefix, window, line.end)
    if found:
        line = line._replace(message=found.message, flag=found.flag, has_flag=True, end=end)
    elif stray := grammar.stray_bracket(line.message):
        line = line._replace(message=stray.message, flag=stray.flag, has_flag=True, torn=True)
    elif grammar.summary(line.message):
        line = line._replace(torn=True)
    family = line.family or (None if line.tool else family_by_wording(line.message, line.flag))
    return line._replace(family=family) if family else line
