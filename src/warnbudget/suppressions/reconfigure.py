"""Working out the commands that a build folder would have if it were configured again.

A generated CMake or meson file puts its options into the commands at configure time. When the file has
changed since, or another compiler is tried, those options are replaced by what the file would give now.
"""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command.applied import AppliedRecord
from warnbudget.compile.command.database import Entry
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import MAPPINGS_OPTION
from warnbudget.support import files
from warnbudget.suppressions.formats import cmake, meson
from warnbudget.suppressions.formats.interface import BuildCompiler

# CMake and meson put these after the options that a project chooses.
_AFTER_THE_OPTIONS = ("-MD", "-o", "-c")


def reapplied(
    entries: Sequence[Entry],
    record: AppliedRecord,
    text: str,
    home: str,
    compiler_of: Callable[[Entry], Compiler],
) -> tuple[Entry, ...]:
    """The entries with the options of the generated file's new `text`. `home` is the build folder."""
    output_format = meson.FORMAT if record.targets is None else cmake.FORMAT
    options: dict[tuple[Compiler, str], list[str]] = {}

    def updated(entry: Entry) -> Entry:
        words = [word for word in entry.arguments if not _is_our_mapping_option(word, entry, home)]
        place = _remove_options(words, record)
        if place is None or not _is_covered(entry, record):
            return entry
        if entry.file in record.repeated_for:
            _remove_options(words, record)
            place = _end_of_options(words)
        key = compiler_of(entry), language_of(entry)
        if key not in options:
            options[key] = output_format.arguments(
                text, BuildCompiler(*key, lambda rules: _mapping_file(rules, home))
            )
        return replace(entry, arguments=(*words[:place], *options[key], *words[place:]))

    return tuple(map(updated, entries))


def language_of(entry: Entry) -> str:
    """The `BuildCompiler.language` of a command."""
    return "c" if entry.source_language == "c" else "c++"


def _is_covered(entry: Entry, record: AppliedRecord) -> bool:
    """Whether the generated file applies to this entry's target. The object file's path names that."""
    folders = Path(entry.output or "").parts[:-1]
    if record.targets is None:
        return _subproject(folders) == _subproject(record.folder)
    return any(name.endswith(".dir") and name.removesuffix(".dir") in record.targets for name in folders)


def _subproject(folders: Sequence[str]) -> Sequence[str]:
    """In meson, a project's arguments do not reach its subprojects."""
    return folders[:2] if folders and folders[0] == "subprojects" else ()


def _remove_options(words: list[str], record: AppliedRecord) -> int | None:
    """Delete the recorded options from a command, and return where they stood. None if it lacks them."""
    for options in sorted(record.option_lists, key=len, reverse=True):
        if not options:
            return _end_of_options(words)
        for start in reversed(range(len(words))):
            if words[start] == options[0] and tuple(words[start : start + len(options)]) == options:
                del words[start : start + len(options)]
                return start
    return None


def _end_of_options(words: Sequence[str]) -> int:
    return next((index for index, word in enumerate(words) if word in _AFTER_THE_OPTIONS), len(words))


def _is_our_mapping_option(word: str, entry: Entry, home: str) -> bool:
    if not word.startswith(MAPPINGS_OPTION):
        return False
    path = os.path.realpath(os.path.join(entry.directory, word.removeprefix(MAPPINGS_OPTION)))
    return path.startswith(os.path.join(home, "warnbudget", "mappings-"))


def _mapping_file(text: str, home: str) -> Path:
    """The same file, under the same name, that template.cmake will write at the next configure."""
    digest = hashlib.md5(text.partition("\n")[2].encode(), usedforsecurity=False).hexdigest()
    path = Path(home, "warnbudget", f"mappings-{digest}.txt")
    if not path.exists():
        files.write_whole(path, text.encode())
    return path
