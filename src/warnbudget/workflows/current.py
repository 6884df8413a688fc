"""A build tree's warnings as they are now, and as they were before a change, at the cost of what differs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile import database as databases
from warnbudget.compile import logged, past
from warnbudget.logs.reader import STDIN, Tee, read_units
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support import files
from warnbudget.vcs.changes import Changes, since
from warnbudget.workflows.build import Build


def current(
    build: Build,
    logs: Sequence[str | os.PathLike[str]] = (),
    build_dir: str | None = None,
    tee: Tee | None = None,
) -> Snapshot:
    """What a survey from nothing would give, except that a site which came from a log has no fix-its."""
    recipe, roots = build.recipe(), build.known_roots
    directory = os.path.abspath(build_dir or build.home)
    names = [os.fspath(log) for log in logs]
    units = [logged.packed_units(read_units(name, roots, directory, tee)) for name in names]
    database = build.database()  # Only now, since the build that wrote the log may have remade it.
    claims = {
        entry: claim
        for name, shown in zip(names, units, strict=True)
        for entry, claim in logged.claims(
            "/dev/stdin" if name == STDIN else name, shown, database, recipe, roots
        )
    }
    with build.trials() as trials:
        return trials.survey(database, recipe, claims=claims)


def at_merge_base(build: Build, ref: str | Changes) -> Snapshot:
    """The whole build with its files as they were where HEAD left `ref`, under today's commands."""
    changes = since(ref, files.project_top(), build.known_roots) if isinstance(ref, str) else ref
    contents = past.without_build_products(changes.before, changes.top, Path(build.home))
    roots = build.known_roots
    paths = {roots.resolve(path): path for path in contents}
    old_names = {paths[new]: paths[old] for old, new in changes.renames.items() if {old, new} <= paths.keys()}
    database, recipe = databases.load(Path(build.path), contents), replace(build.recipe(), contents=contents)
    entries = list(past.renamed(database.entries, old_names))
    existing = tuple(each for each in entries if contents.get(os.path.realpath(each.file), b"") is not None)
    with build.trials("At the merge base") as trials:
        compiler = trials.main_compiler(database.entries, recipe)
        # One that does not compile with a borrowed command was most likely no part of this build.
        gone = [
            each.snapshot
            for each in trials.each(list(past.removed(entries, contents)), recipe)
            if each.compiled
        ]
        snapshot = merge([trials.run(existing, recipe, claims={}), *gone])
    return replace(snapshot, compilers=(compiler,), lists_every_unit=True)
