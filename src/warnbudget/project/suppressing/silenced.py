"""Counting a build folder's warnings as if it had just been configured with today's generated files."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.compile.command.applied import applied_records
from warnbudget.compile.command.database import Database
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.command.staleness import configure_inputs
from warnbudget.compile.session import CompileSession
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import count

if TYPE_CHECKING:
    from warnbudget.project.lanes.build_lane import BuildLane


def reconfigured(database: Database, session: CompileSession, overrides: CompileOverrides) -> Database:
    """The database with the options that the generated files give today, to the compiler of `overrides`.

    So a suppression that was added since the last configure is applied, and one that was removed is not.
    """
    entries = database.entries
    for path, record in applied_records(database.home).items():
        text = Path(path).read_text("utf-8-sig", "replace") if Path(path).is_file() else ""
        is_as_configured = record.identity in text and not (overrides.compiler or overrides.env)
        # The record stays in the folder after the project has stopped including the file.
        if is_as_configured or path not in configure_inputs(database.home):
            continue
        from warnbudget.suppressions.reconfigure import reapplied

        entries = reapplied(
            entries, record, text, database.home, lambda entry: session.main_compiler([entry], overrides)
        )
    return replace(database, entries=entries)


def without_silenced_sites(snapshot: Snapshot, lane: "BuildLane") -> Snapshot:
    """Leave out the sites that the budget silences, when the lane runs another compiler than its folder's.

    A generated file gives a compiler only the options that it knows. So a folder that is configured for
    clang 22 cannot have the -Wno- option for a flag of clang 23, although the real build with 23 will.
    This serves the folders that `reconfigured` cannot, such as one whose database came from bear.
    """
    silenced = lane.project.configs.shared.silenced(snapshot.sites) if lane.build.compiler else []
    if not silenced or lane.folder_compiler is None or applied_records(lane.database.home):
        return snapshot
    known = catalogue().flags_of(lane.folder_compiler)
    hidden = {site.key for site in silenced if known and site.flag not in known}
    if not hidden:
        return snapshot
    remark = (
        f"left out {count(len(hidden), 'site')} that the budget silences. {lane.build.path} is configured "
        f"for {lane.folder_compiler.name}, which does not know those flags, so its commands lack the "
        "-Wno- options"
    )
    sites = tuple(site for site in snapshot.sites if site.key not in hidden)
    return replace(snapshot, sites=sites, remarks=(*snapshot.remarks, remark))
