"""Turning a recorded command into one that writes nothing in the project and prints what we can read."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from warnbudget.compile.command.arguments import Argument, parse_arguments
from warnbudget.compile.command.database import Entry
from warnbudget.model.flags import BYPASS_MACRO
from warnbudget.model.option_table import MAPPINGS_OPTION, Trait, options_with
from warnbudget.support.files import is_generated
from warnbudget.support.lazy_regex import lazy_regex

STOPS_EARLY = options_with(Trait.STOPS_EARLY)
_LEFT_OUT = Trait.ACTION | Trait.WRITES_FILE | Trait.RESHAPES_OUTPUT | Trait.PRECOMPILED
_ERROR_FOR = lazy_regex(r"-Werror[=-](.+)")
# The assembler's options that write a listing or a dependency file.
_ASSEMBLER_WRITES = lazy_regex(r"-a[cdghlmns]*(?:=.*)?|--?MD(?:=.*)?")


@dataclass(frozen=True)
class CompileOverrides:
    """How to compile, apart from what the database says."""

    # An executable, or None for the one that each entry records.
    compiler: str | None = None
    codegen: bool = False
    # Without `codegen`, the sources (absolute paths) that generate code all the same.
    codegen_sources: frozenset[str] = frozenset()
    # Environment variables for the compiler, as (name, value), on top of our own environment.
    env: tuple[tuple[str, str], ...] = ()
    # Keep -Werror and its relatives, to see whether the real build would pass.
    keep_fatal: bool = False
    # Options to leave out, and options to add at the end.
    without: frozenset[str] = frozenset()
    # Leave out the mapping files that warnbudget generated.
    without_our_mappings: bool = False
    extra: tuple[str, ...] = ()
    # What to compile in place of the files at these absolute paths. None stands for no file.
    contents: Mapping[str, bytes | None] = field(default_factory=dict, hash=False)
    # The commands were written for another compiler, so leave out the options that this one lacks.
    foreign: bool = False

    def without_generated_files(self, *extra: str) -> "CompileOverrides":
        """These overrides, with the headers and mapping files that `suppress` wrote turned off."""
        return replace(self, without_our_mappings=True, extra=(*self.extra, f"-D{BYPASS_MACRO}", *extra))


def rewritten(entry: Entry, overrides: CompileOverrides, is_clang: bool) -> list[Argument]:
    """The entry's options and source file, without any that says what to make or where to put it."""
    # clang takes such a word for its own -MD, and ignores the rest of it. gcc passes the rest on.
    ignored = ("-Wp,-MD,", "-Wp,-MMD,") if is_clang else ()
    recorded = list(parse_arguments(word for word in entry.arguments if not word.startswith(ignored)))
    kept: list[Argument] = []
    if overrides.compiler and not entry.language and (language := entry.implied_language):
        kept += parse_arguments(["-x", language])
    if not is_clang:
        kept += parse_arguments(_gcc_safeguards(entry, recorded))
    for argument in _without_assembler_files(recorded):
        if argument.option in overrides.without:
            continue
        if argument.name in ("-include", "-include-pch"):
            kept += _included_as_source(argument, recorded, entry.directory, is_clang)
        elif argument.has(_LEFT_OUT) or (overrides.without_our_mappings and _is_our_mapping(argument, entry)):
            continue
        elif overrides.keep_fatal or "err" not in argument.option:
            kept.append(argument)
        else:
            kept += _not_fatal(argument)
    return kept


def _gcc_safeguards(entry: Entry, recorded: Sequence[Argument]) -> Iterator[str]:
    # gcc reads x.h.gch in place of x.h, however stale it is, but only for the first file that is included.
    yield from ("-include", os.devnull)
    if any(argument.option in ("-fmodules-ts", "-fmodules") for argument in recorded):
        yield f"-fmodule-mapper={os.devnull}"  # Or a module's interface would be written to gcm.cache/.
    if entry.output and any(argument.has(Trait.READS_PROFILE) for argument in recorded):
        # gcc names the profile after the object file, and our object file has another name.
        yield from ("-dumpbase", os.path.splitext(entry.output)[0])


def _without_assembler_files(arguments: Iterable[Argument]) -> Iterator[Argument]:
    is_file_name = False
    for argument in arguments:
        if argument.name not in ("-Wa,", "-Xassembler"):
            yield argument
            continue
        kept = []
        for word in argument.value.split(",") if argument.name == "-Wa," else [argument.value]:
            if not (is_file_name or _ASSEMBLER_WRITES.fullmatch(word)):
                kept.append(word)
            is_file_name = word in ("-MD", "--MD")
        if kept:
            yield argument.with_value(",".join(kept))


def _included_as_source(
    argument: Argument, recorded: Sequence[Argument], directory: str, is_clang: bool
) -> Iterable[Argument]:
    """A precompiled header may be stale or another compiler's, so we include its source."""
    header = argument.value
    if argument.name == "-include-pch":
        header = header.removesuffix(".pch").removesuffix(".gch")
        included = (Path(directory, other.value) for other in recorded if other.name == "-include")
        if os.path.normpath(Path(directory, header)) in map(os.path.normpath, included):
            return []
    # Given to clang's driver, `-include x.h` would pick up the x.h.pch beside it.
    return parse_arguments(["-Xclang", "-include", "-Xclang", header] if is_clang else ["-include", header])


def _not_fatal(argument: Argument) -> Iterable[Argument]:
    """What turns on the same warnings, and makes none of them an error."""
    if argument.option in ("-Werror", "-Wfatal-errors", "-Werror=frame-larger-than"):
        return []
    if argument.option in ("-pedantic-errors", "--pedantic-errors"):
        lenient = "-pedantic"
    elif found := _ERROR_FOR.fullmatch(argument.option):
        lenient = f"-W{found[1]}"
    else:
        return [argument]
    return parse_arguments(word.replace(argument.option, lenient) for word in argument.words)


def _is_our_mapping(argument: Argument, entry: Entry) -> bool:
    if argument.name != MAPPINGS_OPTION:
        return False
    path = Path(entry.directory, argument.value)
    return path.is_file() and is_generated(path)
