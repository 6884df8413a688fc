"""Turning a recorded command into one that writes nothing in the project and prints what we can read."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from warnbudget.compile.command.arguments import Group, groups
from warnbudget.compile.command.database import Entry, is_hipcc
from warnbudget.model.flags import BYPASS_MACRO
from warnbudget.support.files import is_generated

MAPPINGS_OPTION = "--warning-suppression-mappings="
LENIENT = ("-Wno-error", "-Wno-fatal-errors")
# With one of these a compile would leave warnings out, and pass for a whole one.
STOPS_EARLY = ("-E", "-M", "-MM", "-fsyntax-only")
_WRITES_A_FILE = re.compile(
    r"-(?:c|S|E|M|MM|MD|MMD|MP|MG|-?coverage|emit-pch|pipe)$|-o(?!bj|ffload|penmp)|-M[FTQJ]|-Wp,-M|--output"
    r"|--?save-(?:temps|stats)|--?serialize-diagnostic|-(?:dependency-file|gen-cdb|index-store|aux-info)"
    r"|-dump|-gsplit-dwarf|-Wa,-a|-f(?:time-trace|test-coverage|stack-usage|save-optimization-record|dump-"
    r"|optimization-record|proc-stat-report|crash-diagnostics|module-output|modules-cache-path|callgraph-info"
    r"|opt-info|deps-|thin-link-bitcode|profile-note|syntax-only|module-mapper=.*\.modmap$)"
)
_ABOUT_PRECOMPILED = ("-Winvalid-pch", "-fno-pch-timestamp", "-fpch-preprocess")
_RESHAPES_OUTPUT = re.compile(
    r"-f(?:diagnostics-(?:format|color|urls)|color-diagnostics|message-length|no-diagnostics-show-(?:option|caret)"
    r"|no-caret-diagnostics|no-show-(?:column|source-location)|error-limit|max-errors)|-parallel-jobs|-v$|-H$"
)
_ERROR_FOR = re.compile(r"-Werror[=-](.+)")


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
    keep_fatal: bool = False
    without: frozenset[str] = frozenset()
    # Leave out the mapping files that warnbudget generated.
    without_our_mappings: bool = False
    extra: tuple[str, ...] = ()
    # What to compile in place of the files at these absolute paths. None stands for no file.
    contents: Mapping[str, bytes | None] = field(default_factory=dict, hash=False)
    # The commands were written for another compiler, so leave out the options that this one lacks.
    foreign: bool = False

    def without_generated_files(self, *extra: str) -> "CompileOverrides":
        """The headers and mapping files that `suppress` wrote then do nothing."""
        return replace(self, without_our_mappings=True, extra=(*self.extra, f"-D{BYPASS_MACRO}", *extra))


def trial_options(entry: Entry, overrides: CompileOverrides, is_clang: bool) -> list[Group]:
    """The entry's options and source file, without any that says what to make or where to put it."""
    recorded = list(groups(entry.arguments))
    kept: list[Group] = []
    if overrides.compiler and not entry.language and (language := entry.implied_language):
        kept += groups(["-x", language])
    if not is_clang:
        # gcc takes x.h.gch in place of x.h, however stale, but only for the first file that is included.
        kept += groups(["-include", os.devnull])
    for group in recorded:
        if group.option in overrides.without or is_dropped(group.option):
            continue
        if group.option in ("-include", "-include-pch"):
            kept += _as_source(group, recorded, is_clang)
        elif not (overrides.without_our_mappings and _is_our_mapping(group.option, entry.directory)):
            kept += [group] if overrides.keep_fatal or "err" not in group.option else _not_fatal(group)
    return kept


def action(executable: str, is_syntax_only: bool, scratch: Path) -> list[str]:
    return syntax_only(executable) if is_syntax_only else ["-c", "-o", str(scratch / "out.o")]


def reporting(is_clang: bool, options: Sequence[str], scratch: Path) -> list[str]:
    """The options that make the compiler print all that it has to say, and write only in `scratch`."""
    words = ["-fdiagnostics-parseable-fixits"]
    if is_clang:
        words += ["-ferror-limit=0", "-fno-crash-diagnostics"]
        if has_clang_modules(options):
            words.append(f"-fmodules-cache-path={scratch / 'modules'}")
    return words


def syntax_only(executable: str) -> list[str]:
    # Without -c, hipcc adds linker options that the compiler then warns about.
    return ["-fsyntax-only", *(["-c"] if is_hipcc(executable) else [])]


def has_clang_modules(options: Sequence[str]) -> bool:
    return "-fmodules" in options or "-fimplicit-modules" in options


@lru_cache(maxsize=4096)
def is_dropped(option: str) -> bool:
    return (
        bool(_WRITES_A_FILE.match(option) or _RESHAPES_OUTPUT.match(option)) or option in _ABOUT_PRECOMPILED
    )


def _as_source(group: Group, recorded: list[Group], is_clang: bool) -> list[Group]:
    """A precompiled header is stale or another compiler's, so include its source."""
    header = group.value
    if group.option == "-include-pch":
        header = header.removesuffix(".pch").removesuffix(".gch")
        if any(other.option == "-include" and other.value == header for other in recorded):
            return []
    # Given to the driver, `-include x.h` would pick up the x.h.pch beside it.
    return list(groups(["-Xclang", "-include", "-Xclang", header] if is_clang else ["-include", header]))


def _not_fatal(group: Group) -> list[Group]:
    forwarder = group.words[:-1]
    if group.option in ("-Werror", "-Wfatal-errors", "-Werror=frame-larger-than"):
        return []
    if group.option in ("-pedantic-errors", "--pedantic-errors"):
        return list(groups([*forwarder, "-pedantic"]))
    if found := _ERROR_FOR.fullmatch(group.option):
        return list(groups([*forwarder, f"-W{found[1]}"]))  # -Werror=x also turns x on.
    return [group]


def _is_our_mapping(option: str, directory: str) -> bool:
    if not option.startswith(MAPPINGS_OPTION):
        return False
    path = Path(directory, option.removeprefix(MAPPINGS_OPTION))
    return path.is_file() and is_generated(path)
