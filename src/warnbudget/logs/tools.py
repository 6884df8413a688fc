"""The lines that build tools print."""

import contextlib
import re
import shlex
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from warnbudget.logs.grammar import HEAD_CHARS, names_compiler
from warnbudget.model.compiler import Compiler, versioned
from warnbudget.support.paths import SOURCE_SUFFIX, is_source

LIKE_A_STATUS = re.compile(r"\[(?: *\d+% )?(\d{1,9})/(\d{1,9})\]", re.A)
_STATUS = re.compile(LIKE_A_STATUS.pattern + r" (?! *\[|(?:RUN|FROM|COPY|ADD|WORKDIR) )", re.A)
_PERCENT = re.compile(r"\[ *(\d{1,3})%\] (?=Building|Linking|Built target)", re.A)
_DIRECTORY = re.compile(
    r"(make|ninja)(?:\.exe)?(?:\[\d+\])?: (Entering|Leaving) directory [`'\"‘]?(.*?)['\"’]?$"
)
_ANNOUNCED = re.compile(
    r"(?:Building (?:C|CXX|HIP|CUDA|OBJC|OBJCXX|HIPCC|NVCC \(Device\))"
    r"|Compiling (?:C|C\+\+|Cuda|ObjC\+*)) object (.+)"
    r"|\bCompileC (.+?\.o) "
    r"|(?<![\w=-])(?:CC|CXX|HIPCC) +(?:\[M\] +)?([^\s=]+(?:\.(?:o|lo|obj)|" + SOURCE_SUFFIX + "))$"
)
_COMPILE_STEP = re.compile(
    r"(?i:compil|build|cc\b|c\+\+|cxx\b)\S* (?:\S+ )?(\S+(?:\.o|" + SOURCE_SUFFIX + "))$"
)
# CMake's status, with a name that can hide no diagnostic.
USUAL_STATUS = re.compile(rb"\[(\d{1,9})/(\d{1,9})\] Building (C|CXX|HIP|CUDA) object ([!-9;-~]+)\n")
_IDENTIFIED = re.compile(
    r"The (C|CXX|HIP) compiler identification is (?:ROCM)?(\w+) (\d+)"
    r"|\b(C|C\+\+) compiler for the host machine: .*?\((\w+) (\d+)"
    r"|()\b((?:Apple )?clang) version (\d+)"
)
_FAILURE = re.compile(
    r"make(?:\.exe)?(?:\[\d+\])?: \*\*\* (?!Warning|.*\(ignored\)$)"
    r"|: \*\*\* .*Stop\.$|ninja: (?:build stopped|fatal)"
    r"|FAILED: (?:\[code=\d+\] )?\S+\.(?:o|obj|a|so)\b|CMake Error|Build FAILED|\*\* BUILD FAILED"
    r"|Build did NOT complete|undefined reference to [`'‘]|ld returned \d|PLEASE submit a bug report"
    r"|scons: \*\*\* |LLVM ERROR: "
)
# These may be about a later step of the job, so they count only when the build shows no end of its own.
_JOB_DIED = re.compile(
    r"The operation was canceled|Process completed with exit code|ERROR: Job failed|log exceeded limit"
    r"|\b(?:Killed|Terminated|Segmentation fault)(?: \(core dumped\))?$|\bout of memory\b"
    r"|Finished: (?:FAILURE|ABORTED)"
)
_ENDED = re.compile(r"Build succeeded\.$|ninja: no work to do")
_ARGUMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""")
_GLUE = re.compile(r"[\]:|>=]")
_LANGUAGE = re.compile(r"(?:Building|Compiling) (C|CXX|C\+\+|HIP|CUDA) object ")
_SHELL_OPERATOR = re.compile(r"&&|\|\|?|;|\d?>.*")
_LINK = re.compile(
    r"(?:^|[\s/])(?:ar|llvm-ar) +-?[a-zA-Z]+ +\S+\.a |\s-o (?=.*\.o\b)"
    r"|\.o -o |\b(?:CC|CXX)LD +\S+$"
)
FAILED_OUTPUT = re.compile(r"(?:FAILED: (?:\[code=\d+\] )?|\[(?:[^\]]*: )?)([^\s\]]+\.(?:o|obj|lo))\b")


class Command(NamedTuple):
    compiler: str
    sources: tuple[str, ...]
    output: str | None
    arguments: tuple[str, ...]


class ToolLine(NamedTuple):
    """All that one line says. ninja's may hold both its status and a command."""

    at: int
    status: tuple[int, int] | None = None
    percent: int | None = None
    description: str = ""
    unit: str | None = None
    command: Command | None = None
    # (tool, whether it enters or leaves, directory)
    directory: tuple[str, bool, str] | None = None
    # (the language or "", its compiler)
    identified: tuple[str, Compiler] | None = None
    failure: str | None = None
    job_died: str | None = None
    succeeded: bool = False
    links: bool = False

    @property
    def language(self) -> str | None:
        found = _LANGUAGE.match(self.description)
        return found and found[1].replace("++", "XX")


def read(line: str) -> ToolLine | None:
    head = line[: 8 * HEAD_CHARS]
    if found := _STATUS.search(head, 0, HEAD_CHARS):
        status, description = (int(found[1]), int(found[2])), head[found.end() :]
        if announced := _ANNOUNCED.match(description):  # By far the commonest, so it goes first.
            return ToolLine(found.start(), status, None, description, announced[announced.lastindex or 0])
        if (inner := _read_plain(line[found.end() :])) and not (inner.unit or inner.command or inner.links):
            return inner  # A label such as `[1/2] ` before every line of a shard.
        inner = None if inner and inner.links else inner
        step = _COMPILE_STEP.match(head, found.end())
        unit = inner.unit if inner else step and step[1]
        return ToolLine(found.start(), status, None, description, unit, inner and inner.command)
    if found := _PERCENT.search(head, 0, HEAD_CHARS):
        description = head[found.end() :]
        return ToolLine(found.start(), None, int(found[1]), description, _announced(description))
    return _read_plain(line)


def _read_plain(line: str) -> ToolLine | None:
    head = line[: 8 * HEAD_CHARS]
    if unit := _announced(head):
        return ToolLine(head.rfind(unit), unit=unit)
    if " directory " in head and (found := _DIRECTORY.search(head)):
        return ToolLine(found.start(), directory=(found[1], found[2] == "Entering", found[3]))
    if command := _command(line):
        return ToolLine(line.find(command.compiler), command=command)
    if found := _FAILURE.search(head):
        return ToolLine(found.start(), failure=head[found.start() :])
    if found := _IDENTIFIED.search(head):
        language, vendor, version = (group for group in found.groups() if group is not None)
        compiler = versioned(f"{vendor.replace('GNU', 'gcc').replace(' ', '')}-{version}")
        return (
            ToolLine(found.start(), identified=(language.replace("++", "XX"), compiler)) if compiler else None
        )
    if found := _JOB_DIED.search(head):
        return ToolLine(found.start(), job_died=head[found.start() :])
    if (found := _LINK.search(head)) and " -c " not in line and "warning" not in head and "error" not in head:
        return ToolLine(found.start(), links=True)
    found = _ENDED.search(head)
    return found and ToolLine(found.start(), succeeded=True)


def _announced(text: str) -> str | None:
    found = _ANNOUNCED.search(text)
    return found and found[found.lastindex or 0]


def _unglued(word: str) -> str:
    """Without a prefix such as `INFO:root:`."""
    return _GLUE.split(word)[-1]


def _command(line: str) -> Command | None:
    if " -" not in line and " /c " not in line:
        return None
    quoted = '"' in line or "'" in line or "\\ " in line
    words = list(map(_unquoted, _ARGUMENT.findall(line))) if quoted else line.split()
    action = next(
        (index for index, word in enumerate(words) if word in ("-c", "/c", "-o", "-fsyntax-only")), 0
    )
    # The last, because a job's label may be a compiler's name too.
    drivers = [
        index
        for index, word in enumerate(words[:action])
        if word[:1] != "-" and names_compiler(_unglued(word)) and words[index - 1] != "-x"
    ]
    if not drivers or "-cc1" in words or "-E" in words or "-MM" in words:
        return None
    arguments = words[drivers[-1] + 1 :]
    pairs = list(zip(["", *arguments], arguments, strict=False))
    sources = tuple(
        word for before, word in pairs if is_source(word) and word[0] != "-" and before != "-include"
    )
    output = next((word for before, word in pairs if before == "-o"), None)
    own = tuple(takewhile(lambda word: word[:1] == "-" or not _SHELL_OPERATOR.fullmatch(word), arguments))
    return Command(_unglued(words[drivers[-1]]), sources, output, own) if sources else None


@lru_cache(4096)
def _unquoted(word: str) -> str:
    """Other backslashes are left alone, because they are Windows paths."""
    if '"' in word or "'" in word or "\\ " in word:
        with contextlib.suppress(ValueError):
            return " ".join(shlex.split(word))
    return word.strip("\"'")


@lru_cache(256)
def compiler_named(driver: str) -> Compiler | None:
    """The compiler of a driver that has its version in its name, such as `x86_64-linux-gnu-g++-12`."""
    name = _program(driver)
    return versioned(name) or versioned("-".join(name.split("-")[-2:]))


@lru_cache(256)
def family_named(driver: str) -> str | None:
    name = _program(driver)
    if "clang" in name or "hipcc" in name:
        return "clang"
    return "gcc" if any(word in name for word in ("gcc", "g++", "cc1")) else None


def _program(driver: str) -> str:
    return driver.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
