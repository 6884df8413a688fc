"""The compilers that an edit is proved on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model.compiler import Compiler
from warnbudget.source.splice import Splice


@dataclass(frozen=True, eq=False)
class Lane:
    """One compiler with the units that it is to compile."""

    compiler: Compiler
    entries: Sequence[Entry]
    overrides: CompileOverrides
    # The commands were written for this compiler, so it has to compile every one.
    is_own: bool = True
    compares_code: bool = False
    # Made in what is compiled and never written. Each is as long as the text that it covers.
    masks: Sequence[Splice] = ()


def own_lanes(entries: Sequence[Entry], overrides: CompileOverrides) -> list[Lane]:
    """One for each compiler that the commands name, since a build may have gcc for C and clang for HIP."""
    by_compiler: dict[Compiler, list[Entry]] = {}
    for entry in entries:
        by_compiler.setdefault(ask(overrides.compiler or entry.compiler), []).append(entry)
    return [Lane(compiler, each, overrides, compares_code=True) for compiler, each in by_compiler.items()]


def other_lanes(
    entries: Sequence[Entry], overrides: CompileOverrides, executables: Sequence[str]
) -> list[Lane]:
    return [
        Lane(ask(each), entries, replace(overrides, compiler=each, foreign=True), is_own=False)
        for each in executables
    ]
