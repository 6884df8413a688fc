"""The compilers that an edit is proved on, each with the flags to be fixed turned on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Entry
from warnbudget.compile.probe import ask
from warnbudget.fixes.bench import Lane
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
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


def family(named: Collection[str], compiler: Compiler, catalogue: Catalogue) -> Iterator[str]:
    """The flags, and those that they switch in this compiler."""
    for flag in named:
        yield flag
        if compiler.family == "gcc":
            yield from catalogue.gcc_descendants(flag)
        else:
            yield from catalogue.descendants(flag, catalogue.version_of(compiler))


def showing(lane: Lane, named: Collection[str], catalogue: Catalogue) -> Lane:
    """The lane with these flags on, whatever its options and warnbudget's generated files say."""
    known = catalogue.flags_of(lane.compiler) or frozenset()
    shown = sorted(known.intersection(named))
    if not shown:
        return lane
    silencers = map(flags.silencing, family(shown, lane.compiler, catalogue))
    recipe = replace(
        lane.recipe,
        without=lane.recipe.without | {"-w", *silencers},
        without_our_mappings=True,
        extra=(*lane.recipe.extra, f"-D{flags.BYPASS_MACRO}", *shown),
    )
    return replace(lane, recipe=recipe)


def silenced(entries: Sequence[Entry]) -> set[str]:
    """The flags that some command turns off by name."""
    words = {word for entry in entries for word in entry.arguments if word.startswith("-Wno-")}
    return {flags.canonical(word) for word in words if not word.startswith("-Wno-error")}
