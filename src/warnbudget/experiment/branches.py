"""Asking the compiler which #if branches it takes."""

import hashlib
import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from warnbudget.experiment.experiment import Experiment, Outcomes
from warnbudget.experiment.variant import Variant
from warnbudget.source.file import SourceFile


class BranchStart(NamedTuple):
    # A real path.
    path: str
    # Where the directive that opens the branch ends.
    offset: int


def taken_branches(
    experiment: Experiment,
    variant: Variant,
    outcomes: Outcomes,
    files: Mapping[str, SourceFile],
    branches: Collection[BranchStart],
) -> set[BranchStart]:
    """The branches that some pass of some unit takes. `outcomes` are those of `variant`.

    Each branch is made to include an empty header of its own. The compiler then lists the ones that it read.
    """
    markers = {branch: _marker_for(branch) for branch in branches}
    contents: dict[str, bytes | None] = {path: b"/* %b */\n" % os.fsencode(path) for path in markers.values()}
    for path in {branch.path for branch in branches}:
        file, data = files[path], files[path].data
        for branch in sorted((branch for branch in branches if branch.path == path), reverse=True):
            offset = file.line_after(branch.offset)
            include = b'#include "%b"\n' % os.fsencode(os.path.basename(markers[branch]))
            data = data[:offset] + include + data[offset:]
        contents[path] = data
    marked = variant.with_contents(contents)

    taken: set[BranchStart] = set()
    untried = dict(outcomes)
    # Most units of a lane take the same branches, so one unit for each lane and file goes first.
    for is_first_round in (True, False):
        paths = {branch.path for branch in branches if branch not in taken}
        readers = [(unit, path) for unit, outcome in untried.items() for path in paths & outcome.reads]
        samples = {(unit.lane, path): unit for unit, path in readers}.values()
        units = dict.fromkeys(samples if is_first_round else (unit for unit, _ in readers))
        for unit, outcome in experiment.compile(marked, units).items():
            del untried[unit]
            taken.update(branch for branch in branches if markers[branch] in outcome.reads)
    return taken


def _marker_for(branch: BranchStart) -> str:
    name = hashlib.sha256(os.fsencode(f"{os.path.basename(branch.path)}:{branch.offset}")).hexdigest()[:16]
    return os.path.join(os.path.dirname(branch.path), f"warnbudget-{name}.h")
