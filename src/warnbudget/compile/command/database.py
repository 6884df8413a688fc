"""Reading compile_commands.json."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from warnbudget.compile.command import shell
from warnbudget.compile.command.arguments import parse_arguments, words_of
from warnbudget.compile.command.build_folder import DATABASE, database_of, home_of, is_source_folder
from warnbudget.logs.syntax.grammar import names_compiler
from warnbudget.model.problem import Problem
from warnbudget.support import files
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import is_c_file, is_source
from warnbudget.support.words import listing

HOW_TO_MAKE = """\
  CMake:  cmake -B BUILD -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  meson:  meson setup --reconfigure BUILD
  make:   bear -- make -B"""
MOST_BYTES = 1 << 30
_MOST_RESPONSE_BYTES = 16 << 20
_MOST_RESPONSE_FILES = 100
_OTHER_COMPILER = lazy_regex(r"(?:nvcc|cl|as|nasm|yasm|rc|windres|ispc|swiftc|.*fortran.*|flang.*)(?:\.exe)?")
_LINKER_INPUT = lazy_regex(r"\.(?:o|obj|a|lib|dylib|so[.\d]*)$")
_COMPILER_OPTION = lazy_regex(r"-(?:c|S|fsyntax-only)$|-W|-std=")
_PRECOMPILED = (".pch", ".gch")


@dataclass(frozen=True, order=True)
class Entry:
    """One compile of one source file."""

    file: str
    directory: str
    compiler: str
    # With response files expanded.
    arguments: tuple[str, ...]
    # The absolute paths of those response files.
    response_files: tuple[str, ...] = ()
    # The build folder, as a real path.
    home: str = ""
    # The variables that the command sets, as in `CPATH=sdk gcc ...`. An empty value unsets one.
    env: tuple[tuple[str, str], ...] = ()

    @cached_property
    def language(self) -> str | None:
        """What the last `-x` says, if anything."""
        if "-x" not in "".join(self.arguments):  # Far quicker than parsing them.
            return None
        named = [
            argument.option[2:] or argument.value
            for argument in parse_arguments(self.arguments)
            if argument.option[:2] == "-x"
        ]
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

    @cached_property
    def source_language(self) -> str:
        """The language as `-x` would name it, whether or not the command does."""
        by_suffix = {".hip": "hip", ".cu": "cuda", ".m": "objective-c", ".mm": "objective-c++", ".cl": "cl"}
        by_suffix[".h"] = "c++" if "++" in os.path.basename(self.compiler) else "c"
        return self.language or self.implied_language or by_suffix.get(os.path.splitext(self.file)[1], "c++")

    @cached_property
    def output(self) -> str | None:
        pairs = pairwise(self.arguments)
        return next((after for word, after in pairs if word == "-o" and after != os.devnull), None)

    @cached_property
    def is_c_family(self) -> bool:
        if _OTHER_COMPILER.fullmatch(os.path.basename(self.compiler)):
            return False
        if self.arguments[0].startswith("-cc1"):  # bear also records the process that clang's driver starts.
            return False
        if self.language:
            return not self.language.startswith("assembler")
        return is_c_file(self.file)


@dataclass(frozen=True)
class Database:
    entries: tuple[Entry, ...]
    # The compiles that we cannot run, such as nvcc's and the assembler's.
    skipped_entries: tuple[Entry, ...] = ()
    path: Path = Path(DATABASE)
    # Why its commands are not this project's current ones. `staleness.checked` fills in these two.
    problems: tuple[Problem, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def home(self) -> str:
        return home_of(self.path)

    @cached_property
    def is_among_sources(self) -> bool:
        """True if its folder is one of the project's own, as after `bear -- make` at the project's top."""
        home = os.path.join(self.home, "")
        inside = sum(os.path.realpath(entry.file).startswith(home) for entry in self.entries)
        return 2 * inside > len(self.entries) or is_source_folder(Path(self.home))

    @property
    def skipped(self) -> int:
        return len(self.skipped_entries)

    @property
    def remarks(self) -> tuple[str, ...]:
        """What every command that uses this database should tell the user."""
        if not self.skipped:
            return self.doubts
        names = dict.fromkeys(
            f"{os.path.basename(entry.file)} ({os.path.basename(entry.compiler)})"
            for entry in self.skipped_entries
        )
        entries = f"{self.skipped:,} {'entry' if self.skipped == 1 else 'entries'}"
        return (*self.doubts, f"skipped {entries} for other compilers or languages: {listing(names)}")

    def require_current(self) -> "Database":
        """For the commands that edit or prove. They cannot work from commands that may be wrong."""
        if self.problems:
            raise IncompleteError("\n".join(self.problems))
        return self


def is_hipcc(executable: str) -> bool:
    return os.path.basename(executable).startswith("hipcc")


def load(build: Path, contents: Mapping[str, bytes | None] | None = None) -> Database:
    """`contents` replaces the database and its response files, by real path, as in `CompileOverrides`."""
    path, contents = database_of(build), contents or {}
    if not path.exists():
        raise WarnbudgetError(f"there is no {path}. Make it with one of:\n{HOW_TO_MAKE}")
    home = home_of(path)
    try:
        data = contents.get(os.path.realpath(path)) or files.read_bytes(path, MOST_BYTES, "a database")
        records = json.loads(data.decode(json.detect_encoding(data), "surrogateescape"))
        if not isinstance(records, list):
            raise ValueError("it is not a list")
        entries = dict.fromkeys(
            entry
            for number, record in enumerate(records, 1)
            for entry in _entries(record, number, home, contents)
        )
    except (ValueError, RecursionError) as error:
        raise WarnbudgetError(f"{path} is not a compilation database: {error}") from error
    wanted = sorted(entry for entry in entries if entry.is_c_family)
    if not wanted:
        raise WarnbudgetError(f"{path} has no command that compiles C, C++ or HIP.")
    compiled = {entry.file for entry in wanted}
    skipped = (
        entry
        for entry in entries
        if not entry.is_c_family and not (entry.arguments[0].startswith("-cc1") and entry.file in compiled)
    )
    return Database(_with_header_sources(wanted), tuple(sorted(skipped)), path)


def _entries(record: Any, number: int, home: str, contents: Mapping[str, bytes | None]) -> Iterator[Entry]:
    """The compiles in one record. `ninja -t compdb` also has records that link, copy or do nothing."""
    record = record if isinstance(record, dict) else {}
    words = record.get("arguments") or record.get("command")
    if isinstance(words, str):
        words = shell.split(words.replace("\\$$", "\\$"))  # CMake leaves in the escape for make or ninja.
    texts = [record.get("directory"), record.get("file"), *words] if isinstance(words, list) else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'entry {number} needs "directory", "file", and "command" or "arguments"')
    start = os.path.normpath(os.path.join(home, record["directory"]))
    file = os.path.normpath(os.path.join(start, record["file"]))
    for (program, *given), directory, env in shell.simple_commands(texts[2:], start):
        arguments, response_files = _expanded(given, directory, contents)
        if b"\0" in os.fsencode("".join([*texts, *arguments])):
            raise ValueError(f"entry {number} holds a NUL character")
        if not _is_a_compiler(program, arguments):
            continue
        if not arguments:
            raise ValueError(f"entry {number} names a compiler and gives it nothing to compile")
        compiler = os.path.join(directory, program) if os.sep in program else program
        variables = tuple(sorted(env.items()))
        for source, own in _by_source(file, directory, arguments):
            interned = tuple(map(sys.intern, own))
            yield Entry(source, directory, compiler, interned, tuple(response_files), home, variables)


def _is_a_compiler(program: str, arguments: Sequence[str]) -> bool:
    """A wrapper can have any name, so we also go by the options."""
    return (
        names_compiler(program)
        or _OTHER_COMPILER.fullmatch(os.path.basename(program)) is not None
        or any(map(_COMPILER_OPTION.match, arguments))
    )


def _by_source(file: str, directory: str, arguments: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each source that the command compiles, with the arguments that compile only that one.

    The record's `file` need not be one of them: Bazel's extractor repeats a command for each header.
    """

    def absolute(word: str) -> str:
        return os.path.normpath(os.path.join(directory, word))

    def is_input(word: str) -> bool:
        return word[:1] != "-" and (is_source(word) or _LINKER_INPUT.search(word) is not None)

    arguments = [word for word in arguments if word != "--"] or arguments
    inputs = [word for option, word in pairwise(["", *arguments]) if is_input(word) and option != "-o"]
    if len(inputs) == 1 and is_source(inputs[0]) and absolute(inputs[0]) == file:
        yield file, arguments  # The usual case, without the cost of parsing the options.
        return
    parsed = list(parse_arguments(arguments))
    sources = [argument.option for argument in parsed if argument.is_input and is_source(argument.option)]
    for source in sources:
        own = (argument for argument in parsed if argument.option == source or not is_input(argument.option))
        is_the_file = os.path.realpath(absolute(source)) == os.path.realpath(file)
        yield file if is_the_file else absolute(source), words_of(own)
    if not sources and not _LINKER_INPUT.search(file):
        yield file, arguments


def _expanded(
    arguments: list[str], directory: str, contents: Mapping[str, bytes | None]
) -> tuple[list[str], list[str]]:
    """The arguments with each `@file` replaced by its words, and those files. A missing file stays."""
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
            waiting += shell.split_response_file(data.decode("utf-8-sig", "surrogateescape"))[::-1]
        elif not word.endswith(".modmap"):  # CMake writes it during the build; it is empty without modules.
            done.append(word)
    return done, opened


def _with_header_sources(entries: list[Entry]) -> tuple[Entry, ...]:
    """Name the source of each precompiled header, where meson or qmake names only the compiled form."""
    sources: dict[str, str] = {}
    for entry in entries:
        if not (entry.output and any(suffix in entry.output for suffix in _PRECOMPILED)):
            continue
        output = os.path.normpath(os.path.join(entry.directory, entry.output))
        # qmake compiles stable.h to app.gch/c++, and then includes `app`.
        for compiled in (output, os.path.dirname(output)):
            if compiled.endswith(_PRECOMPILED):
                sources[compiled[:-4]] = entry.file

    def named_by_source(entry: Entry) -> Entry:
        # gcc is given a bare name, and finds x.h.gch in the folder of the target's objects.
        folders = [entry.directory, os.path.dirname(os.path.join(entry.directory, entry.output or ""))]
        words: list[str] = []
        for argument in parse_arguments(entry.arguments):
            name = argument.value[:-4] if argument.value.endswith(_PRECOMPILED) else argument.value
            is_include = argument.option in ("-include", "-include-pch")
            places = [os.path.normpath(os.path.join(folder, name)) for folder in folders if is_include]
            place = next(filter(sources.__contains__, places), None)
            words += (
                ("-include-pch", sources[place]) if place and not os.path.isfile(place) else argument.words
            )
        return replace(entry, arguments=tuple(words))

    return tuple(map(named_by_source, entries) if sources else entries)
