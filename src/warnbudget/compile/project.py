"""A survey of a whole project, or of a part that says it is one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Database, Entry
from warnbudget.compile.probe import ask
from warnbudget.compile.trial import Surveyor
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import listing


def survey_project(
    surveyor: Surveyor,
    database: Database,
    recipe: Recipe,
    paths: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
) -> Snapshot:
    entries = sorted(database.entries, key=surveyor.name_of)
    if paths:
        wanted = Patterns(paths)
        entries = [entry for entry in entries if wanted.match(surveyor.name_of(entry))]
        if not entries:
            example = surveyor.name_of(database.entries[0])
            raise WarnbudgetError(
                f"--path {listing(paths)} matches no file. The database has, say, {example}."
            )
    compiler = main_compiler(database.entries, recipe)
    snapshot = surveyor.run(entries[shard[0] - 1 :: shard[1]] if shard else entries, recipe)
    remarks = []
    if database.skipped:
        entries_word = "entry" if database.skipped == 1 else "entries"
        remarks.append(
            f"skipped {database.skipped:,} {entries_word} for other languages, such as nvcc or assembler"
        )
    snapshot = replace(
        snapshot,
        compilers=(compiler,),
        shards=frozenset([shard] if shard else []),
        remarks=tuple(remarks),
        lists_every_unit=True,
    )
    return snapshot.narrowed(snapshot.sites, "--path") if paths else snapshot


def main_compiler(entries: Sequence[Entry], recipe: Recipe) -> Compiler:
    """The compiler of the HIP files, else of the C++ files, as a CMake log would name it."""
    if recipe.compiler:
        return ask(recipe.compiler)
    uses = Counter(
        (
            entry.language == "hip" or entry.file.endswith(".hip"),
            not entry.file.endswith(".c"),
            entry.compiler,
        )
        for entry in entries
    )
    return ask(max(uses, key=lambda use: (use[:2], uses[use], use[2]))[2])
