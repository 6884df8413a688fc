"""An old name, until the tests have moved to Input."""

from collections.abc import Sequence

from warnbudget.model.snapshot import Snapshot
from warnbudget.project.build import Build
from warnbudget.project.inputs import Input


def current(build: Build, logs: Sequence[str] = ()) -> Snapshot:
    return Input(logs, build).read()
