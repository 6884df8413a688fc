"""The compilers that an edit is proved on."""

from collections.abc import Sequence
from dataclasses import replace

from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Entry
from warnbudget.compile.probe import ask
from warnbudget.fixes.bench import Lane
from warnbudget.model.compiler import Compiler


def own_lanes(entries: Sequence[Entry], recipe: Recipe) -> list[Lane]:
    """One for each compiler that the commands name, since a build may have gcc for C and clang for HIP."""
    by_compiler: dict[Compiler, list[Entry]] = {}
    for entry in entries:
        by_compiler.setdefault(ask(recipe.compiler or entry.compiler), []).append(entry)
    return [Lane(compiler, each, recipe, compares_code=True) for compiler, each in by_compiler.items()]


def other_lanes(entries: Sequence[Entry], recipe: Recipe, executables: Sequence[str]) -> list[Lane]:
    return [
        Lane(ask(each), entries, replace(recipe, compiler=each, foreign=True), is_own=False)
        for each in executables
    ]
