"""Compiling with suppressions taken away, or with more of them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command.database import Database, Entry
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.edits.project_files import disarmed, files_under, pragmas_in
from warnbudget.edits.sources import Sources
from warnbudget.model import flags
from warnbudget.model.option_table import MAPPINGS_OPTION
from warnbudget.model.options import MUTING
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, NO_COMPLAINTS
from warnbudget.support.paths import Roots


def unsuppressed(database: Database, overrides: CompileOverrides, top: Path) -> CompileOverrides:
    """Without any -w, -Wno-x or mapping file, and without the `ignored` pragmas of the files under `top`."""
    sources = Sources(Roots([str(top)]))
    # An option such as -Wno-unknown-pragmas hides nothing about the code, so it stays.
    options = {
        flag: words for flag, words in silencing_options(database.entries).items() if flag not in COMPLAINTS
    }
    mappings = (
        word for entry in database.entries for word in entry.arguments if word.startswith(MAPPINGS_OPTION)
    )
    pragmas = [
        pragma
        for pragma in pragmas_in(files_under([top]), sources)
        if pragma.action == IGNORED and pragma.flag not in COMPLAINTS
    ]
    quiet = NO_COMPLAINTS if pragmas else ()
    return replace(
        overrides.without_generated_files(*quiet),
        without=overrides.without.union(MUTING, mappings, *options.values()),
        contents={**overrides.contents, **disarmed(pragmas, sources)},
    )


def also_silencing(overrides: CompileOverrides, silenced: Iterable[str]) -> CompileOverrides:
    return replace(overrides, extra=(*overrides.extra, *map(flags.silencing, sorted(silenced))))


def silencing_options(entries: Iterable[Entry]) -> dict[str, set[str]]:
    """Each flag that the commands silence, with the ways in which they spell it."""
    return silenced_by({word for entry in entries for word in entry.arguments})


def silenced_by(words: Iterable[str]) -> dict[str, set[str]]:
    options: dict[str, set[str]] = {}
    for word in filter(flags.is_flag, words):
        is_silencing = word.startswith("-Wno-") and not word.startswith("-Wno-error")
        if is_silencing and flags.can_be_suppressed(flag := flags.canonical(word)):
            options.setdefault(flag, set()).add(word)
    return options
