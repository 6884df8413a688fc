"""Compiling a project with no warning fatal, to see every site."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile.trials import Interrupted
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.unsuppressed import unsuppressed as without_suppressions
from warnbudget.workflows.build import Build
from warnbudget.workflows.inputs import Input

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
    database, recipe = build.database(), build.recipe()
    if unsuppressed:
        recipe = without_suppressions(database, recipe, Path(Input.of(build).top).resolve())

    def labelled(snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, problems=(*snapshot.problems, _UNSUPPRESSED)) if unsuppressed else snapshot

    try:
        with build.trials() as trials:
            return labelled(trials.survey(database, recipe, paths, shard))
    except Interrupted as stop:
        raise Interrupted(labelled(stop.gathered)) from None


def did_all_it_was_asked(snapshot: Snapshot) -> bool:
    """A part of the build, or one without its suppressions, is incomplete on purpose."""
    return all(each.kind in (Kind.NARROWED, Kind.UNSUPPRESSED) for each in snapshot.problems)
