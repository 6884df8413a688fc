"""Reading compile_commands.json."""

import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from warnbudget.compile.command import shell
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import C_FILE_SUFFIX

NAME = "compile_commands.json"
HOW_TO_MAKE = """\
  CMake:  cmake -B BUILD -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  meson:  meson setup --reconfigure BUILD
  make:   bear -- make -B"""
MOST_BYTES = 1 << 30
_MOST_RESPONSE_BYTES = 16 << 20
_MOST_RESPONSE_FILES = 100
_LAUNCHER = re.compile(r"(?:s?ccache|distcc|icecc|buildcache|env|cmake|nice|time)(?:\.exe)?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OTHER_COMPILER = re.compile(r"(?:nvcc|cl|as|nasm|yasm|rc|windres|ispc|swiftc|.*fortran.*|flang.*)(?:\.exe)?")
_C_FAMILY = re.compile(C_FILE_SUFFIX + "$")
_PRECOMPILED = (".pch", ".gch")


@dataclass(frozen=True, order=True)
class Entry:
    file: str
    directory: str
    compiler: str
    # With response files expanded.
    arguments: tuple[str, ...]
    # The absolute paths of those response files.
    response_files: tuple[str, ...] = ()

    @cached_property
    def language(self) -> str | None:
        """What the last `-x` says, if anything."""
        pairs = zip(self.arguments, (*self.arguments[1:], ""), strict=False)
        named = [word[2:] or after for word, after in pairs if word[:2] == "-x"]
        return named[-1] if named else None

    @property
    def implied_language(self) -> str | None:
        """The language that the recorded driver took the file for, which another driver might not."""
        suffix = os.path.splitext(self.file)[1]
        if suffix == ".c":
            return "c++" if "++" in os.path.basename(self.compiler) else "c"
        if suffix in (".cpp", ".cc", ".cxx", ".cu") and is_hipcc(self.compiler):
            return "hip"
        return "c++" if suffix in (".cpp", ".cc", ".cxx") else None

    @property
    def spoken_language(self) -> str:
        """The language as `-x` would name it, whether or not the command does."""
        by_suffix = {".hip": "hip", ".cu": "cuda", ".m": "objective-c", ".mm": "objective-c++", ".cl": "cl"}
        by_suffix[".h"] = "c++" if "++" in os.path.basename(self.compiler) else "c"
        return self.language or self.implied_language or by_suffix.get(os.path.splitext(self.file)[1], "c++")

    @cached_property
    def output(self) -> str | None:
        pairs = pairwise(self.arguments)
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
    path: Path = Path(NAME)

    @property
    def home(self) -> str:
        return home_of(self.path)


def home_of(file: Path) -> str:
    """The top of the build. Many checkouts keep a link to the database at their own top."""
    return os.path.dirname(os.path.realpath(file))


def is_hipcc(executable: str) -> bool:
    return os.path.basename(executable).startswith("hipcc")


def file_in(build: Path) -> Path:
    return build if build.is_file() or build.suffix == ".json" else build / NAME


def load(build: Path, contents: Mapping[str, bytes | None] | None = None) -> Database:
    """`contents` stands in for the database and its response files, as in a `CompileOverrides`."""
    path, contents = file_in(build), contents or {}
    if not path.exists():
        raise WarnbudgetError(f"there is no {path}. Make it with one of:\n{HOW_TO_MAKE}")
    home = os.path.abspath(path.parent)
    try:
        data = contents.get(os.path.realpath(path)) or files.read_bytes(path, MOST_BYTES, "a database")
        records = json.loads(data.decode(json.detect_encoding(data), "surrogateescape"))
        if not isinstance(records, list):
            raise ValueError("it is not a list")
        entries = {_entry(record, number, home, contents) for number, record in enumerate(records, 1)}
    except (ValueError, RecursionError) as error:
        raise WarnbudgetError(f"{path} is not a compilation database: {error}") from error
    wanted = sorted(entry for entry in entries if entry.is_c_family)
    if not wanted:
        raise WarnbudgetError(f"{path} has no command that compiles C, C++ or HIP.")
    return Database(_with_header_sources(wanted), len(entries) - len(wanted), path)


def _entry(record: Any, number: int, home: str, contents: Mapping[str, bytes | None]) -> Entry:
    record = record if isinstance(record, dict) else {}
    words = record.get("arguments") or record.get("command")
    if isinstance(words, str):
        words = shell.split(words.replace("\\$$", "\\$"))  # CMake leaves in the escape for make or ninja.
    texts = [record.get("directory"), record.get("file"), *words] if isinstance(words, list) else []
    if len(texts) < 3 or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'entry {number} needs "directory", "file", and "command" or "arguments"')
    directory = os.path.normpath(os.path.join(home, record["directory"]))
    compiler, *given = _without_launcher(texts[2:])
    arguments, response_files = _expanded(given, directory, contents)
    if b"\0" in os.fsencode("".join([*texts, *arguments])):
        raise ValueError(f"entry {number} holds a NUL character")
    if not arguments:
        raise ValueError(f"entry {number} names a compiler and gives it nothing to compile")
    if os.sep in compiler:
        compiler = os.path.join(directory, compiler)
    file = os.path.normpath(os.path.join(directory, record["file"]))
    return Entry(file, directory, compiler, tuple(map(sys.intern, arguments)), tuple(response_files))


def _without_launcher(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if not (
            _LAUNCHER.fullmatch(os.path.basename(word)) or _ASSIGNMENT.match(word) or word.startswith("-")
        ):
            return words[index:]
    return words


def _expanded(
    arguments: list[str], directory: str, contents: Mapping[str, bytes | None]
) -> tuple[list[str], list[str]]:
    """A response file that is not there yet stays, for the compiler to complain about."""
    done: list[str] = []
    opened: list[str] = []
    waiting = arguments[::-1]
    while waiting:
        word = waiting.pop()
        if word[:1] != "@" or len(opened) >= _MOST_RESPONSE_FILES:
            done.append(word)
            continue
        path = os.path.realpath(os.path.join(directory, word[1:]))
        data = contents.get(path)
        if data is None and os.path.isfile(path):
            data = files.read_bytes(Path(path), _MOST_RESPONSE_BYTES, "a response file")
        if data is not None:
            opened.append(path)
            waiting += shell.split(data.decode("utf-8-sig", "surrogateescape"))[::-1]
        elif not word.endswith(".modmap"):  # CMake writes it during the build; it is empty without modules.
            done.append(word)
    return done, opened


def _with_header_sources(entries: list[Entry]) -> tuple[Entry, ...]:
    """meson names only the precompiled form of a header, and its source is in the entry that makes that."""
    sources = {
        os.path.normpath(os.path.join(entry.directory, entry.output[:-4])): entry.file
        for entry in entries
        if entry.output and entry.output.endswith(_PRECOMPILED)
    }

    def named_by_source(entry: Entry) -> Entry:
        words = list(entry.arguments)
        # gcc is given a bare name, and finds x.h.gch in the folder of the target's objects.
        folders = [entry.directory, os.path.dirname(os.path.join(entry.directory, entry.output or ""))]
        for index, (option, value) in enumerate(pairwise(entry.arguments)):
            if option in ("-include", "-include-pch"):
                name = value[:-4] if value.endswith(_PRECOMPILED) else value
                places = [os.path.normpath(os.path.join(folder, name)) for folder in folders]
                place = next((each for each in places if each in sources), None)
                if place and not os.path.exists(place):
                    words[index : index + 2] = "-include-pch", sources[place]
        return replace(entry, arguments=tuple(words))

    return tuple(map(named_by_source, entries) if sources else entries)
