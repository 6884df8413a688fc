"""The parts of a change that the comparison of code did not look at: files and whole units."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from warnbudget.experiment.difference import CodeStatus, Difference, is_whole
from warnbudget.experiment.source_change import ChangedFile
from warnbudget.support.paths import Roots
from warnbudget.vcs.diff import differing_lines

_BUILD_FILE = "it is a build file, and both sides are compiled with the same commands"
_OTHER_FILE = "no lane compiles this file, and the build may use it in another way"


class Unproved(NamedTuple):
    # From the root.
    path: str
    # None where the whole unit could not be compared.
    line: int | None
    because: str
    # The change removes this line, so `line` is its number before the change.
    is_removed: bool = False


def unproved_files(
    files: Sequence[ChangedFile], build_inputs: Collection[str], roots: Roots
) -> Iterator[Unproved]:
    """Of files that no compile reads, those that can still change the program. Each at its first change."""
    for file in files:
        is_build_file = file.is_build_file or file.new_path in build_inputs
        if is_build_file or not file.is_outside_the_program:
            old, new = (os.fsdecode(data or b"").split("\n") for data in (file.old, file.new))
            line = next((after.start + 1 for _, after in differing_lines(old, new)), 1)
            yield Unproved(roots.resolve(file.new_path), line, _BUILD_FILE if is_build_file else _OTHER_FILE)


def unproved_units(differences: Sequence[Difference]) -> Iterator[Unproved]:
    """The units whose code could not be compared. A borrowed compiler need not compile every unit."""
    for found in differences:
        unit, lane = found.unit, found.unit.lane
        if lane.is_own and not is_whole(found.before):
            problem = next(iter(found.before.snapshot.problems), "it does not compile")
            yield Unproved(unit.name, None, f"it fails on {lane.name} without the change: {problem}")
        elif lane.is_own and found.code is CodeStatus.UNAVAILABLE:
            yield Unproved(unit.name, None, f"the compiler of {lane.name} generates no code for it")
