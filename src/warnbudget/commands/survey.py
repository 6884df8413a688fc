"""Compiling a project with no warning fatal, to see every site."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.session import Interrupted
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.build import Build
from warnbudget.project.inputs import Input
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.unsuppressed import unsuppressed as without_suppressions

_UNSUPPRESSED = Problem(
    "it was made with --unsuppressed, so it has sites that no build prints", Kind.UNSUPPRESSED
)


def survey(
    build: Build | PathLike,
    paths: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
    unsuppressed: bool = False,
) -> Snapshot:
    """What `warnbudget survey` writes. After Ctrl-C, the `KeyboardInterrupt` has that much as `gathered`."""
    build = Build.of(build)
    database, overrides = build.database(), build.overrides()
    if unsuppressed:
        overrides = without_suppressions(database, overrides, Path(Input.of(build).top).resolve())

    def labelled(snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, problems=(*snapshot.problems, _UNSUPPRESSED)) if unsuppressed else snapshot

    try:
        with build.session() as session:
            return labelled(session.survey(database, overrides, paths, shard))
    except Interrupted as stop:
        raise Interrupted(labelled(stop.gathered)) from None


def did_all_it_was_asked(snapshot: Snapshot) -> bool:
    """A part of the build, or one without its suppressions, is incomplete on purpose."""
    return all(each.kind in (Kind.NARROWED, Kind.UNSUPPRESSED) for each in snapshot.problems)
