"""A build tree's warnings as they are now, and as they were before a change, at the cost of what differs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.command import database as databases
from warnbudget.experiment import past
from warnbudget.logs.reader import Tee, read_input
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.project.build import Build
from warnbudget.vcs.changes import Changes, since


def current(
    build: Build,
    logs: Sequence[str | os.PathLike[str]] = (),
    build_dir: str | None = None,
    tee: Tee | None = None,
) -> Snapshot:
    """The build's warnings, from the cache and the compiler. Logs only show which units generate code."""
    directory = os.path.abspath(build_dir or build.home)
    logged = merge(read_input(os.fspath(log), build.known_roots, directory, tee) for log in logs)
    database = build.database()  # Only now, since the build that wrote the log may have remade it.
    back_end = any(catalogue().needs_codegen(site.label) for site in logged.sites)
    with build.session() as session:
        return session.survey(database, replace(build, codegen=build.codegen or back_end).overrides())


def at_merge_base(build: Build, ref: str | Changes) -> Snapshot:
    """The whole build with its files as they were where HEAD left `ref`, under today's commands."""
    changes = since(ref, build.known_roots.top, build.known_roots) if isinstance(ref, str) else ref
    contents = past.without_build_products(changes.before, changes.top, Path(build.home))
    roots = build.known_roots
    paths = {roots.resolve(path): path for path in contents}
    old_names = {paths[new]: paths[old] for old, new in changes.renames.items() if {old, new} <= paths.keys()}
    database, overrides = (
        databases.load(Path(build.path), contents),
        replace(build.overrides(), contents=contents),
    )
    entries = list(past.renamed(database.entries, old_names))
    existing = tuple(each for each in entries if contents.get(os.path.realpath(each.file), b"") is not None)
    with build.session("At the merge base") as session:
        compiler = session.main_compiler(database.entries, overrides)
        # One that does not compile with a borrowed command was most likely no part of this build.
        gone = [
            each.snapshot
            for each in session.each(list(past.removed(entries, contents)), overrides)
            if each.compiled
        ]
        snapshot = merge([session.run(existing, overrides), *gone])
    return replace(snapshot, compilers=(compiler,), lists_every_unit=True)
