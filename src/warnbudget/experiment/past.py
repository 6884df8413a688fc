"""The units that a build had before a change."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.staleness import generator_of
from warnbudget.support.paths import is_source


def without_build_products(
    before: Mapping[Path, bytes | None], top: Path, home: Path
) -> dict[str, bytes | None]:
    """git calls every file new in a build folder that nobody ignored, but the old build had its own."""

    @cache
    def is_in_a_build(folder: Path) -> bool:
        if top not in folder.parents:
            return False
        return folder == home or generator_of(folder) is not None or is_in_a_build(folder.parent)

    sources_beside_the_database = any(
        data is not None and home in path.parents for path, data in before.items()
    )
    if sources_beside_the_database:
        home = top
    return {
        str(path): data for path, data in before.items() if data is not None or not is_in_a_build(path.parent)
    }


def renamed(entries: Sequence[Entry], old_names: Mapping[str, str]) -> Iterator[Entry]:
    """`old_names` has the real path that each moved file had."""
    for entry in entries:
        old = old_names.get(os.path.realpath(entry.file)) if old_names else None
        yield _compiling(entry, old) if old and is_source(old) else entry


def removed(entries: Sequence[Entry], contents: Mapping[str, bytes | None]) -> Iterator[Entry]:
    """A deleted source has no command any more, so it borrows that of its nearest neighbour."""
    gone = [path for path, data in contents.items() if data and is_source(path) and not os.path.exists(path)]
    by_path = {os.path.realpath(entry.file): entry for entry in entries} if gone else {}
    for path in sorted(set(gone) - by_path.keys()):
        alike = [each for each in by_path if Path(each).suffix == Path(path).suffix]
        if nearest := max(alike, key=lambda each: len(os.path.commonpath([each, path])), default=None):
            entry = _compiling(by_path[nearest], path)
            words = (f"{path}.o" if word == entry.output else word for word in entry.arguments)
            yield replace(entry, arguments=tuple(words))


def _compiling(entry: Entry, source: str) -> Entry:
    def is_the_source(word: str) -> bool:
        return os.path.normpath(os.path.join(entry.directory, word)) == entry.file

    words = (source if is_the_source(word) else word for word in entry.arguments)
    return replace(entry, file=source, arguments=tuple(words))
