"""The project as it was before a change: its files, and the units that it had."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from warnbudget.compile.cache.file_view import real_contents
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.generators import generator_of
from warnbudget.compile.session import CompileSession
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane
from warnbudget.experiment.source_change import SourceChange
from warnbudget.experiment.variant import Variant, with_source
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.paths import Roots, is_source
from warnbudget.vcs.changes import Changes


def source_change(changes: Changes, roots: Roots, build_folders: Sequence[Path]) -> SourceChange:
    """From the base of `changes` to the work tree. `build_folders` hold the compilation databases."""
    contents = _without_build_products(changes.before, changes.top, build_folders)
    paths = {roots.resolve(path): path for path in contents}
    renames = {paths[old]: paths[new] for old, new in changes.renames.items() if {old, new} <= paths.keys()}
    return SourceChange(real_contents(contents), {}, renames)


def before(changes: Changes, roots: Roots, build_folders: Sequence[Path]) -> Variant:
    """The files as they were at the base of `changes`."""
    change = source_change(changes, roots, build_folders)
    old_names = {new: old for old, new in change.renames.items() if is_source(old)}
    return Variant(change.old_contents, moved_sources=old_names)


def survey_before(session: CompileSession, lane: Lane, past: Variant) -> Snapshot:
    """The warnings of the whole lane in the `past`, under today's commands."""
    entries = list(map(past.entry_for, lane.entries))
    existing = [entry for entry in entries if _has_source(past, entry)]
    deleted = replace(lane, entries=list(_deleted_sources(entries, past.contents)), compares_code=False)
    # A source that does not compile with a borrowed command was most likely no part of this build.
    outcomes = Experiment(session, [deleted], past).baseline().values()
    of_deleted = [outcome.snapshot for outcome in outcomes if outcome.compiled]
    # `run` joins the sites as they come, which takes far less memory than an outcome for each unit.
    snapshot = merge([session.run(existing, past.overrides_for(lane)), *of_deleted])
    return replace(snapshot, compilers=(lane.compiler,), lists_every_unit=True)


def _has_source(variant: Variant, entry: Entry) -> bool:
    """False if the variant takes the entry's source file away."""
    return variant.contents.get(os.path.realpath(entry.file), b"") is not None


def _deleted_sources(entries: Sequence[Entry], contents: Mapping[str, bytes | None]) -> Iterator[Entry]:
    """A deleted source has no command any more, so it borrows that of its nearest neighbour."""
    gone = [path for path, data in contents.items() if data and is_source(path) and not os.path.exists(path)]
    by_path = {os.path.realpath(entry.file): entry for entry in entries} if gone else {}
    for path in sorted(set(gone) - by_path.keys()):
        alike = [other for other in by_path if Path(other).suffix == Path(path).suffix]
        if nearest := max(alike, key=lambda other: len(os.path.commonpath([other, path])), default=None):
            entry = with_source(by_path[nearest], path)
            words = (f"{path}.o" if word == entry.output else word for word in entry.arguments)
            yield replace(entry, arguments=tuple(words))


def _without_build_products(
    old_contents: Mapping[Path, bytes | None], top: Path, build_folders: Sequence[Path]
) -> dict[str, bytes | None]:
    """git calls every file new in a build folder that is not ignored, but the old build had them too."""
    tracked = [path for path, data in old_contents.items() if data is not None]
    # A folder with tracked files is a source folder that merely holds the database.
    only_builds = {folder for folder in build_folders if not any(folder in path.parents for path in tracked)}

    @cache
    def is_in_a_build(folder: Path) -> bool:
        if top not in folder.parents:
            return False
        return folder in only_builds or generator_of(folder) is not None or is_in_a_build(folder.parent)

    return {
        str(path): data
        for path, data in old_contents.items()
        if data is not None or not is_in_a_build(path.parent)
    }
