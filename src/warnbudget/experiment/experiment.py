"""Compiling a baseline and a variant of it on several lanes, and saying what differs.

`fix`, `prune`, `prove` and `suppress` all work this way. Each decides for itself which variants to try.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from warnbudget.compile.code.compare import changed_symbols
from warnbudget.compile.code.generated import GeneratedCode
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.job import Goal
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.session import Batch, CompileSession
from warnbudget.experiment.difference import CodeStatus, Difference, is_whole
from warnbudget.experiment.file_edit import FileEdit
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.source.file import SourceFile

_INCLUDED_NAME = re.compile(rb'["</]([^"<>/\n]+)(?=[">])')
Outcomes = dict[LaneUnit, Outcome]
# The listing of a large unit takes megabytes of memory.
_MOST_LISTINGS_AT_ONCE = 128


class Experiment:
    """It compiles a unit only when it is asked about that unit, and a unit that fails raises nothing."""

    def __init__(self, session: CompileSession, lanes: Iterable[Lane], base: Variant | None = None) -> None:
        """`base` is what variants are compared with. By default it is the project as it is."""
        self.session, self.base = session, base or Variant()
        self.units: list[LaneUnit] = []
        self._baseline: Outcomes = {}
        self._baseline_with_code: Outcomes = {}
        for lane in lanes:
            self.add(lane)

    def add(self, lane: Lane) -> list[LaneUnit]:
        units = [LaneUnit(lane, entry, self.session.name_of(entry)) for entry in lane.entries]
        self.units += units
        return units

    def units_of(self, lane: Lane) -> list[LaneUnit]:
        return [unit for unit in self.units if unit.lane is lane]

    def baseline(self, units: Iterable[LaneUnit] | None = None, with_code: bool = False) -> Outcomes:
        """Of these units, or of all. Without code it is what `check` compiles, so it is usually cached."""
        units = self.units if units is None else list(units)
        known = self._baseline_with_code if with_code else self._baseline
        goal = Goal.CODE if with_code else Goal.WARNINGS
        known |= self.compile(self.base, (unit for unit in units if unit not in known), goal)
        return {unit: known[unit] for unit in units}

    def reaching(self, files: Collection[str]) -> list[LaneUnit]:
        """The units whose baseline reads one of these real paths."""
        return [unit for unit, outcome in self.baseline().items() if not outcome.reads.isdisjoint(files)]

    def reached_by(self, variant: Variant) -> list[LaneUnit]:
        """The units that the variant's contents can change, and those of which we cannot know."""
        reached = []
        for lane in dict.fromkeys(unit.lane for unit in self.units):
            reads, contents = self._reads(self.units_of(lane)), self._edited_files(lane, variant)
            edited = set(contents)
            # An added or deleted file can hide another of its name, or change what __has_include says.
            if names := {os.path.basename(path) for path, sides in contents.items() if None in sides}:
                read = set[str]().union(*filter(None, reads.values()))
                edited.update(path for path in read if _names_any(path, self.base.read(lane, path), names))
            reached += [
                unit for unit, files in reads.items() if files is None or not files.isdisjoint(edited)
            ]
        return reached

    def _reads(self, units: Sequence[LaneUnit]) -> dict[LaneUnit, frozenset[str] | None]:
        """A unit that is not in the cache is only preprocessed. None where even that fails."""
        outcomes = self.compile(self.base, units, Goal.FILES_READ)
        return {unit: outcome.reads if outcome.compiled else None for unit, outcome in outcomes.items()}

    def compile(self, variant: Variant, units: Iterable[LaneUnit], goal: Goal = Goal.WARNINGS) -> Outcomes:
        """The variant alone. Only lanes that compare code generate any."""
        return self._compile_all({variant: list(units)}, goal)[variant]

    def compare(self, variant: Variant, units: Iterable[LaneUnit]) -> list[Difference]:
        """One difference for each unit, in order."""
        return self.compare_all({variant: list(units)})[variant]

    def compare_all(self, trials: Mapping[Variant, Sequence[LaneUnit]]) -> dict[Variant, list[Difference]]:
        """Several variants at once, each on its own units, so that the compiles run side by side."""
        before = self.baseline((unit for units in trials.values() for unit in units), with_code=True)
        return {
            variant: self._differences(variant, before, after)
            for variant, after in self._compile_all(trials, Goal.CODE).items()
        }

    def _compile_all(
        self, trials: Mapping[Variant, Sequence[LaneUnit]], goal: Goal
    ) -> dict[Variant, Outcomes]:
        groups: dict[tuple[Variant, Lane], list[LaneUnit]] = {}
        for variant, units in trials.items():
            for unit in dict.fromkeys(units):
                groups.setdefault((variant, unit.lane), []).append(unit)
        batches = [
            Batch(
                [variant.entry_for(unit.entry) for unit in units],
                variant.overrides_for(lane),
                Goal.WARNINGS if goal.wants_code and not lane.compares_code else goal,
            )
            for (variant, lane), units in groups.items()
        ]
        results = self.session.compile_batches(batches) if batches else []
        outcomes = {
            (variant, unit): outcome
            for ((variant, _), units), of_batch in zip(groups.items(), results, strict=True)
            for unit, outcome in zip(units, of_batch, strict=True)
        }
        return {variant: {unit: outcomes[variant, unit] for unit in trials[variant]} for variant in trials}

    def _differences(self, variant: Variant, before: Outcomes, after: Outcomes) -> list[Difference]:
        # Most lanes see the same two versions of a file, and can share the work of comparing them.
        file_edit = cache(_file_edit)
        edits = {
            lane: {path: file_edit(path, *sides) for path, sides in self._edited_files(lane, variant).items()}
            for lane in {unit.lane for unit in after}
        }
        differences, root = {}, self.session.roots.top
        for unit in after:
            status = _status_by_digest(unit, before[unit], after[unit])
            differences[unit] = Difference(unit, before[unit], after[unit], edits[unit.lane], root, status)
        doubtful = [found for found in differences.values() if found.code is CodeStatus.CHANGED]
        for start in range(0, len(doubtful), _MOST_LISTINGS_AT_ONCE):
            closer = self._look_closer(variant, doubtful[start : start + _MOST_LISTINGS_AT_ONCE])
            differences |= {found.unit: found for found in closer}
        return list(differences.values())

    def _edited_files(self, lane: Lane, variant: Variant) -> dict[str, tuple[bytes | None, bytes | None]]:
        """The old and the new content of each file that differs on this lane, by real path."""
        paths = {*self.base.overrides_for(lane).contents, *variant.overrides_for(lane).contents}
        sides = {path: (self.base.read(lane, path), variant.read(lane, path)) for path in paths}
        return {path: (old, new) for path, (old, new) in sides.items() if old != new}

    def _look_closer(self, variant: Variant, differences: Sequence[Difference]) -> list[Difference]:
        """Digests also differ for harmless reasons, such as an unused variable or an `assert` that moved."""
        old = self._listings(self.base, {found.unit: found.before for found in differences})
        new = self._listings(variant, {found.unit: found.after for found in differences})
        compared = {found.unit: _compared(found, old[found.unit], new[found.unit]) for found in differences}

        moved = [found for found in compared.values() if found.changed_symbols and found.moves_lines]
        renumbered = self.compile(
            _with_old_line_numbers(variant, moved), [found.unit for found in moved], Goal.CODE_WITH_LISTING
        )
        for unit, outcome in renumbered.items():
            if code := code_of(outcome):
                found = _compared(compared[unit], old[unit], code)
                compared[unit] = (
                    found if found.changed_symbols else replace(found, code=CodeStatus.LINES_MOVED)
                )
        return list(compared.values())

    def _listings(self, variant: Variant, outcomes: Outcomes) -> dict[LaneUnit, GeneratedCode | None]:
        """A small unit has its listing already. A large one is compiled again for it."""
        large = (unit for unit, outcome in outcomes.items() if not _has_listings(outcome))
        outcomes = outcomes | self.compile(variant, large, Goal.CODE_WITH_LISTING)
        return {unit: code_of(outcome) for unit, outcome in outcomes.items()}


def code_of(outcome: Outcome) -> GeneratedCode | None:
    return GeneratedCode.from_text(outcome.code) if outcome.code else None


def _file_edit(path: str, old: bytes | None, new: bytes | None) -> FileEdit:
    return FileEdit(SourceFile(path, old or b""), SourceFile(path, new or b""))


def _names_any(path: str, data: bytes | None, file_names: set[str]) -> bool:
    """Whether the file has one of these names, or mentions one as an #include would."""
    mentioned = map(os.fsdecode, _INCLUDED_NAME.findall(data or b""))
    return not file_names.isdisjoint([os.path.basename(path), *mentioned])


def _has_listings(outcome: Outcome) -> bool:
    return (code := code_of(outcome)) is not None and code.has_listings


def _status_by_digest(unit: LaneUnit, before: Outcome, after: Outcome) -> CodeStatus:
    if not (unit.lane.compares_code and is_whole(before) and is_whole(after)):
        return CodeStatus.NOT_COMPARED
    old, new = code_of(before), code_of(after)
    if old is None or new is None:
        return CodeStatus.NOT_COMPARED if unit.is_header else CodeStatus.UNAVAILABLE
    return CodeStatus.SAME if old.digest == new.digest else CodeStatus.CHANGED


def _compared(found: Difference, old: GeneratedCode | None, new: GeneratedCode | None) -> Difference:
    if old is None or new is None:
        return replace(found, code=CodeStatus.UNAVAILABLE)
    changed = changed_symbols(old, new, cache(lambda path: os.path.realpath(path) in found.edits))
    return replace(found, code=CodeStatus.CHANGED if changed else CodeStatus.SAME, changed_symbols=changed)


def _with_old_line_numbers(variant: Variant, differences: Iterable[Difference]) -> Variant:
    edits = {found.unit.lane: found.edits for found in differences}

    def overrides(lane: Lane) -> CompileOverrides:
        own = variant.overrides_for(lane)
        moved = {path: edit.with_old_line_numbers() for path, edit in edits[lane].items() if edit.moves_lines}
        return replace(own, contents={**own.contents, **moved})

    return replace(variant, contents={}, overrides=overrides)
