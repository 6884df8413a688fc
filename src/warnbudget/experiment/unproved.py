"""The parts of a change that the comparison of code did not look at."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from warnbudget.experiment.coverage import Coverage, NotCompiled
from warnbudget.experiment.difference import CodeStatus, Difference, is_whole
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.source_change import ChangedFile
from warnbudget.experiment.variant import Variant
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


def unproved_lines(
    experiment: Experiment, variant: Variant, differences: Sequence[Difference], files: Sequence[ChangedFile]
) -> Iterator[Unproved]:
    """The changed lines of these C and C++ files that no lane compiled, before or after the change."""
    # A unit without code on one side has not compared the other side's either.
    compared = [found for found in differences if found.before.code and found.after.code]
    before = Coverage(experiment, experiment.base, {found.unit: found.before for found in compared})
    after = Coverage(experiment, variant, {found.unit: found.after for found in compared})
    hunks = [(file, *lines) for file in files for lines in file.edit.changed_lines()]
    name = experiment.session.roots.resolve

    added = after.not_compiled((file.new_path, line) for file, _, lines in hunks for line in lines)
    for (path, line), why in added.items():
        yield Unproved(name(path), line, why.value)
    # One reason is enough for a hunk, so its old lines are asked about only if its new ones were compiled.
    rest = [
        (file, old) for file, old, new in hunks if not any((file.new_path, line) in added for line in new)
    ]
    lines = ((file.old_path, line) for file, old in rest for line in old)
    for (path, line), why in before.not_compiled(lines, are_removed=True).items():
        yield Unproved(name(path), line, why.value, is_removed=True)

    for file in files:
        if file.old_path != file.new_path and not any(
            file.new_path in found.after.reads for found in compared
        ):
            yield Unproved(name(file.new_path), 1, NotCompiled.FILE.value)


def unproved_files(
    files: Sequence[ChangedFile], build_inputs: Collection[str], roots: Roots
) -> Iterator[Unproved]:
    """Of files that no compile reads, those that can still change the program. Each at its first change."""
    for file in files:
        is_build_file = file.is_build_file or file.new_path in build_inputs
        if is_build_file or not file.is_no_code:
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
