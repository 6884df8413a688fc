"""Reading compile_commands.json."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import SOURCE_SUFFIX

NAME = "compile_commands.json"
MOST_BYTES = 1 << 30
_MOST_RESPONSE_BYTES = 16 << 20
_MOST_RESPONSE_FILES = 100
_WORD = re.compile(r"""(?:[^\s"'\\]|"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\S)+""", re.S)
_LAUNCHER = re.compile(r"(?:s?ccache|distcc|icecc|buildcache|env|cmake|nice|time)(?:\.exe)?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OTHER_COMPILER = re.compile(r"(?:nvcc|cl|as|nasm|yasm|rc|windres|ispc|swiftc|.*fortran.*|flang.*)(?:\.exe)?")
_C_FAMILY = re.compile(rf"(?:{SOURCE_SUFFIX}|\.(?:h|hh|hpp|hxx|cuh|inl))$")


@dataclass(frozen=True, order=True)
class Entry:
    file: str
    directory: str
    compiler: str
    # With response files expanded.
    arguments: tuple[str, ...]

    @property
    def language(self) -> str | None:
        """What the last `-x` says, if anything."""
        pairs = zip(self.arguments, (*self.arguments[1:], ""), strict=True)
        named = [word[2:] or after for word, after in pairs if word.startswith("-x")]
        return named[-1] if named else None

    @property
    def output(self) -> str | None:
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((after for word, after in pairs if word == "-o" and after != os.devnull), None)

    @property
    def is_c_family(self) -> bool:
        if _OTHER_COMPILER.fullmatch(os.path.basename(self.compiler)):
            return False
        if self.language:
            return not self.language.startswith("assembler")
        return _C_FAMILY.search(self.file) is not None


@dataclass(frozen=True)
class Database:
    entries: tuple[Entry, ...]
    # Entries for other languages and their compilers.
    skipped: int


def file_in(build: Path) -> Path:
    return build if build.is_file() or build.suffix == ".json" else build / NAME


def load(build: Path) -> Database:
    path = file_in(build)
    if not path.exists():
        raise WarnbudgetError(
            f"there is no {path}. Configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or run `bear -- make`."
        )
    try:
        records = json.loads(files.read_bytes(path, MOST_BYTES, "a compilation database"))
        if not isinstance(records, list):
            raise ValueError("it is not a list")
        entries = {_entry(record, number, path.parent) for number, record in enumerate(records, 1)}
    except (ValueError, RecursionError) as error:
        raise WarnbudgetError(f"{path} is not a compilation database: {error}") from error
    wanted = sorted(entry for entry in entries if entry.is_c_family)
    if not wanted:
        raise WarnbudgetError(f"{path} has no command that compiles C, C++ or HIP.")
    return Database(tuple(wanted), len(entries) - len(wanted))


def _entry(record: Any, number: int, home: Path) -> Entry:
    record = record if isinstance(record, dict) else {}
    words = record.get("arguments") or record.get("command")
    words = _split(words) if isinstance(words, str) else words
    texts = [record.get("directory"), record.get("file"), *words] if isinstance(words, list) else []
    if len(texts) < 3 or not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise ValueError(f'entry {number} needs "directory", "file", and "command" or "arguments"')
    directory = os.path.abspath(home / record["directory"])
    compiler, *arguments = _without_launcher(texts[2:])
    if os.sep in compiler:
        compiler = os.path.join(directory, compiler)
    file = os.path.normpath(os.path.join(directory, record["file"]))
    return Entry(file, directory, compiler, tuple(_expanded(arguments, directory)))


def _split(command: str) -> list[str]:
    # shlex on the whole of a large database would take longer than compiling it.
    return [
        "".join(shlex.split(word)) if re.search(r"""["'\\]""", word) else word
        for word in _WORD.findall(command)
    ]


def _without_launcher(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if not (
            _LAUNCHER.fullmatch(os.path.basename(word)) or _ASSIGNMENT.match(word) or word.startswith("-")
        ):
            return words[index:]
    return words


def _expanded(arguments: list[str], directory: str) -> list[str]:
    """A response file that is not there yet stays, for the compiler to complain about."""
    done: list[str] = []
    waiting = arguments[::-1]
    opened = 0
    while waiting:
        word = waiting.pop()
        if word.startswith("@") and opened < _MOST_RESPONSE_FILES and Path(directory, word[1:]).is_file():
            opened += 1
            data = files.read_bytes(Path(directory, word[1:]), _MOST_RESPONSE_BYTES, "a response file")
            waiting += _split(data.decode("utf-8-sig", "surrogateescape"))[::-1]
        else:
            done.append(word)
    return done
