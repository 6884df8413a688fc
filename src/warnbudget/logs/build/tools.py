"""The lines that build tools print."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warnbudget.logs.build import commands, directories, failures
from warnbudget.logs.syntax.grammar import HEAD_CHARS
from warnbudget.logs.syntax.prefix import without_marks
from warnbudget.model.compiler import Compiler, parse_compiler
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import SOURCE_SUFFIX

LIKE_A_STATUS = lazy_regex(r"\[(?: *\d+% )? *(\d{1,9})/(\d{1,9})\]", re.A)
# ninja's status. This leaves out a CI job's label before a real status, and Docker's steps like `[2/4] RUN`.
_STATUS = lazy_regex(
    LIKE_A_STATUS.pattern + r" (?! *\[(?![A-Z]\w*\]\[)|(?:RUN|FROM|COPY|ADD|WORKDIR) )", re.A
)
_PERCENT = lazy_regex(r"\[ *(\d{1,3})%\] (?=Building|Linking|Built target)", re.A)
_ANNOUNCED = lazy_regex(
    r"(?:Building (?:C|CXX|HIP|CUDA|OBJC|OBJCXX|HIPCC|NVCC \(Device\))"
    r"|Compiling (?:C|C\+\+|Cuda|ObjC\+*)) object (.+)"
    r"|\bCompileC (.+?\.o) "
    r"|(?<![\w=-])(?:CC|CXX|HIPCC|NVCC) +(?:\[M\] +)?([^\s=]+(?:\.(?:o|lo|obj)|" + SOURCE_SUFFIX + "))$"
    r"|(?<!From )\bCompiling (?:shared |static )?([^\s=]+(?:\.(?:o|os|obj)|"
    + SOURCE_SUFFIX
    + r"))(?: ?\.\.\.)?$"
)
_ANNOUNCING_WORDS = (" object ", "Compil", "CC ", "CXX ")
# The recipes with which CMake and automake announce a compile. make prints them under -n.
_ECHO = lazy_regex(r'cmake_echo_color .*"Building |\becho "  C(?:C |XX)     "')
_COMPILE_STEP = lazy_regex(
    r"(?i:compil|build|cc\b|c\+\+|cxx\b)\S* (?:\S+ )?(\S+(?:\.o|" + SOURCE_SUFFIX + "))$"
)
# CMake's usual status. The name has no colon or space, so no other job's warning can be glued into it.
USUAL_STATUS = lazy_regex(rb"\[(\d{1,9})/(\d{1,9})\] Building (C|CXX|HIP|CUDA) object ([!-9;-~]+)\r?\n")
_LANGUAGE = lazy_regex(r"(?:Building|Compiling) (C|CXX|C\+\+|HIP|CUDA) object ")
_IDENTIFIED = lazy_regex(
    r"The (C|CXX|HIP|CUDA) compiler identification is (?:ROCM)?(\w+) (\d+)"
    r"|\b(C|C\+\+) compiler for the host machine: .*?\((\w+) (\d+)"
    r"|()\b((?:Apple )?clang) version (\d+)"
)
_VENDORS = {"MSVC": "msvc", "msvc": "msvc", "NVIDIA": "nvcc"}
_LINK = lazy_regex(r"\bar +-?[a-zA-Z]+ +\S+\.a |\s-o (?=.*\.o\b)|\.o -o |\b(?:CC|CXX)LD +\S+$")
_ENDED = lazy_regex(r"Build succeeded\.$|ninja: no work to do")
_MSBUILD = lazy_regex(r"\bClCompile:$|\.vcxproj -> ")
_BARE_SOURCE = lazy_regex(rf"[\w.+-]+{SOURCE_SUFFIX}")


class ToolLine(NamedTuple):
    """What one line of a build tool says. A line of ninja's may hold both a status and a command."""

    # Where it starts, behind any prefix.
    at: int
    # ninja's (done, total), or CMake's percentage under make, and the text after either.
    status: tuple[int, int] | None = None
    percent: int | None = None
    description: str = ""
    # The file that it announces, such as a.o in `Building CXX object a.o`.
    unit: str | None = None
    command: commands.CommandLine | None = None
    directory_change: directories.DirectoryChange | None = None
    # (the language or "", its compiler)
    identified: tuple[str, Compiler] | None = None
    failure: failures.Failure | None = None
    succeeded: bool = False
    links: bool = False
    is_from_msbuild: bool = False
    # A line with nothing but a source's name, which is how cl.exe announces it.
    bare_source: str | None = None
    # It is the recipe that would announce a compile, which only `make -n` prints.
    echoes: bool = False

    @property
    def is_numbered(self) -> bool:
        """Whether it starts with ninja's `[3/9]` or CMake's `[ 50%]`."""
        return self.status is not None or self.percent is not None

    @property
    def language(self) -> str | None:
        found = _LANGUAGE.match(self.description)
        return found and found[1].replace("++", "XX")


def read(line: str, above: Iterator[str]) -> ToolLine | None:
    """`above` has the lines before this one, nearest first."""
    head = line[: 8 * HEAD_CHARS]
    if found := _STATUS.search(head, 0, HEAD_CHARS):
        status, description = (int(found[1]), int(found[2])), head[found.end() :]
        if announced := _ANNOUNCED.match(description):  # By far the commonest, so it goes first.
            return ToolLine(found.start(), status, None, description, announced[announced.lastindex or 0])
        if description.startswith("Linking "):
            return ToolLine(found.start(), status, None, description)
        inner = _unnumbered(line[found.end() :], above) or ToolLine(0)
        if inner.directory_change or inner.identified or inner.failure or inner.succeeded:
            return inner  # Here `[1/2] ` is no status, but a CI job's label before every line.
        step = None if inner.command else _COMPILE_STEP.match(description)
        return ToolLine(
            found.start(), status, None, description, inner.unit or (step and step[1]), inner.command
        )
    if found := _PERCENT.search(head, 0, HEAD_CHARS):
        description = head[found.end() :]
        return ToolLine(found.start(), None, int(found[1]), description, _announced(description))
    return _unnumbered(line, above)


def _unnumbered(line: str, above: Iterator[str]) -> ToolLine | None:
    head = line[: 8 * HEAD_CHARS]
    if "echo" in head and (found := _ECHO.search(head)):
        return ToolLine(found.start(), echoes=True)
    if unit := _announced(head):
        return ToolLine(head.rfind(unit), unit=unit)
    if change := directories.read(head):
        return ToolLine(change.at, directory_change=change)
    command = commands.read(line)
    if identified := not command and _identification(head):
        return identified
    at = line.find(command.driver) if command else len(head)
    # A command's own arguments may hold any text, but a tool may quote the command that it saw fail.
    before_command = f"{head[:at]} -c " if command else head
    if failure := (": " in before_command or not command) and failures.read(before_command, above):
        return ToolLine(failure.at, failure=failure._replace(text=head[failure.at :]))
    return ToolLine(at, command=command) if command else _other_tool_line(head)


def _identification(line: str) -> ToolLine | None:
    if found := _IDENTIFIED.search(line):
        language, vendor, version = (group for group in found.groups() if group is not None)
        compiler = parse_compiler(f"{vendor.replace('GNU', 'gcc').replace(' ', '')}-{version}")
        compiler = Compiler(f"{_VENDORS[vendor]}-{version}") if vendor in _VENDORS else compiler
        if compiler:
            return ToolLine(found.start(), identified=(language.replace("++", "XX"), compiler))
    return None


def _other_tool_line(line: str) -> ToolLine | None:
    if (found := _LINK.search(line)) and not any(word in line for word in (" -c ", "warning:", "error:")):
        return ToolLine(found.start(), links=True)
    if found := _ENDED.search(line):
        return ToolLine(found.start(), succeeded=True)
    if found := _MSBUILD.search(line):
        return ToolLine(found.start(), is_from_msbuild=True)
    if _BARE_SOURCE.fullmatch(name := without_marks(line)):
        return ToolLine(len(line) - len(name), bare_source=name)
    return None


def _announced(text: str) -> str | None:
    found = _ANNOUNCED.search(text) if any(word in text for word in _ANNOUNCING_WORDS) else None
    return found and found[found.lastindex or 0]
