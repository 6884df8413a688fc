"""Compiling a project with no warning fatal, to see every site."""

from collections.abc import Sequence

from warnbudget.model.snapshot import Snapshot
from warnbudget.workflows.build import Build


def survey(build: Build, paths: Sequence[str] = (), shard: tuple[int, int] | None = None) -> Snapshot:
    """What `warnbudget survey` writes. After Ctrl-C, the `KeyboardInterrupt` has that much as `gathered`."""
    database, recipe = build.database(), build.recipe()
    with build.trials() as trials:
        return trials.survey(database, recipe, paths, shard)
