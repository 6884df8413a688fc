"""Turning a recorded command into one that writes nothing in the project and prints what we can read."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warnbudget.compile.database import Entry
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import GENERATED_MARK

MAPPINGS_OPTION = "--warning-suppression-mappings="
_FORWARDER = re.compile(r"-Xclang$|-Xarch_|-Xpreprocessor$")
_WITH_VALUE = re.compile(
    r"-(?:o|MF|MT|MQ|MJ|include|include-pch|dependency-file|-?serialize-diagnostics|serialize-diagnostic-file"
    r"|gen-cdb-fragment-path|index-store-path|aux-info|dumpdir|dumpbase|-output|mllvm|Xlinker)"
)
_WRITES_A_FILE = re.compile(
    r"-(?:c|S|E|M|MM|MD|MMD|MP|MG|-?coverage|emit-pch|pipe)$|-o(?!bj|ffload|penmp)|-M[FTQJ]|-Wp,-M|--output"
    r"|--?save-(?:temps|stats)|--?serialize-diagnostic|-(?:dependency-file|gen-cdb|index-store|aux-info|dump)"
    r"|-gsplit-dwarf|-Wa,-a|-f(?:time-trace|test-coverage|stack-usage|save-optimization-record|dump-"
    r"|optimization-record|proc-stat-report|crash-diagnostics|module-output|modules-cache-path|callgraph-info"
    r"|opt-info|deps-|thin-link-bitcode|profile-note)"
)
_RESHAPES_OUTPUT = re.compile(
    r"-f(?:diagnostics-(?:format|color|urls)|color-diagnostics|message-length|no-diagnostics-show-(?:option|caret)"
    r"|no-caret-diagnostics|no-show-(?:column|source-location)|error-limit|max-errors)|-parallel-jobs|-v$|-H$"
)
_ERROR_FOR = re.compile(r"-Werror[=-](.+)")


@dataclass(frozen=True)
class Recipe:
    """How to compile, apart from what the database says."""

    # An executable, or None for the one that each entry records.
    compiler: str | None = None
    codegen: bool = False
    keep_fatal: bool = False
    without: frozenset[str] = frozenset()
    # Leave out the mapping files that warnbudget generated.
    without_our_mappings: bool = False
    extra: tuple[str, ...] = ()


def command(entry: Entry, recipe: Recipe, compiler: Compiler, scratch: Path) -> list[str]:
    """`compiler` describes the executable that will run, and `scratch` takes all that it writes."""
    executable = recipe.compiler or entry.compiler
    is_clang = compiler.family == "clang"
    groups = list(_groups(entry.arguments))
    arguments = [word for group in groups for word in _rewritten(group, groups, entry, recipe, is_clang)]
    if recipe.compiler and not entry.language and (language := _implied_language(entry)):
        arguments = ["-x", language, *arguments]
    # gcc finds many warnings, even unused functions, only while it generates code.
    if recipe.codegen or not is_clang:
        arguments += ["-c", "-o", str(scratch / "out.o")]
    else:
        # Without -c, hipcc adds linker options that the compiler then warns about.
        arguments += ["-fsyntax-only", *(["-c"] if _is_hipcc(executable) else [])]
    if is_clang:
        arguments += ["-ferror-limit=0", "-fno-crash-diagnostics"]
        if any(word.startswith(("-fmodules", "-fimplicit-modules")) for word in arguments):
            arguments.append(f"-fmodules-cache-path={scratch / 'modules'}")
    lenient = [] if recipe.keep_fatal else ["-Wno-error", "-Wno-fatal-errors"]
    return [executable, *arguments, *recipe.extra, *lenient]


@dataclass(frozen=True)
class _Group:
    """One option with its value, and what forwards it: `-Xclang -include -Xclang pch.h`."""

    words: tuple[str, ...]
    option: str
    value: str = ""


def _groups(arguments: tuple[str, ...]) -> Iterator[_Group]:
    words = iter(arguments)

    def forwarded(first: str) -> list[str]:
        return [first, next(words, "")] if _FORWARDER.match(first) else [first]

    for word in words:
        head = forwarded(word)
        value = forwarded(next(words, "")) if _WITH_VALUE.fullmatch(head[-1]) else []
        yield _Group((*head, *value), head[-1], value[-1] if value else "")


def _rewritten(
    group: _Group, groups: list[_Group], entry: Entry, recipe: Recipe, is_clang: bool
) -> list[str]:
    option = group.option
    if option in recipe.without or option == "-fsyntax-only":
        return []
    if _WRITES_A_FILE.match(option) or _RESHAPES_OUTPUT.match(option):
        return []
    if option.startswith(MAPPINGS_OPTION):
        ours = _is_generated(Path(entry.directory, option.removeprefix(MAPPINGS_OPTION)))
        return [] if ours and recipe.without_our_mappings else list(group.words)
    if option in ("-include", "-include-pch", "-Winvalid-pch", "-fno-pch-timestamp"):
        return _without_precompiled(group, groups, is_clang)
    return list(group.words) if recipe.keep_fatal else _not_fatal(group)


def _without_precompiled(group: _Group, groups: list[_Group], is_clang: bool) -> list[str]:
    """A precompiled header is the old compiler's, so include its source."""
    header = group.value
    if group.option == "-include-pch":
        header = header.removesuffix(".pch").removesuffix(".gch")
        if any(other.option == "-include" and other.value == header for other in groups):
            return []
    # Given to the driver, `-include x.h` would pick up the x.h.pch beside it.
    return (
        [] if not header else ["-Xclang", "-include", "-Xclang", header] if is_clang else ["-include", header]
    )


def _not_fatal(group: _Group) -> list[str]:
    forwarder = list(group.words[:-1])
    if group.option in ("-Werror", "-Wfatal-errors", "-Werror=frame-larger-than"):
        return []
    if group.option in ("-pedantic-errors", "--pedantic-errors"):
        return [*forwarder, "-pedantic"]
    if found := _ERROR_FOR.fullmatch(group.option):
        return [*forwarder, f"-W{found[1]}"]  # -Werror=x also turns x on.
    return list(group.words)


def _implied_language(entry: Entry) -> str | None:
    """The language that the recorded driver took the file for, which another driver might not."""
    suffix = os.path.splitext(entry.file)[1]
    if suffix == ".c":
        return "c++" if "++" in os.path.basename(entry.compiler) else "c"
    if suffix in (".cpp", ".cc", ".cxx", ".cu") and _is_hipcc(entry.compiler):
        return "hip"
    return "c++" if suffix in (".cpp", ".cc", ".cxx") else None


def _is_hipcc(executable: str) -> bool:
    return os.path.basename(executable).startswith("hipcc")


def _is_generated(path: Path) -> bool:
    return path.is_file() and GENERATED_MARK.encode() in path.read_bytes()[:200]
