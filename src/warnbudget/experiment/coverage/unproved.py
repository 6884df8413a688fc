"""The parts of a change that the comparison of code did not look at."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from warnbudget.experiment.coverage.changed_conditions import changed_conditions, steers_code
from warnbudget.experiment.coverage.compiled_sources import Spot
from warnbudget.experiment.coverage.coverage import Coverage, NotCompiled
from warnbudget.experiment.coverage.declared_names import (
    FOR_WARNINGS,
    Declared,
    Name,
    declared_names,
    scope_of,
)
from warnbudget.experiment.difference import CodeStatus, Difference, is_whole
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.source_change import ChangedFile
from warnbudget.experiment.variant import Variant
from warnbudget.source.declarators import STATIC_ASSERTS
from warnbudget.source.file import SourceFile
from warnbudget.support.paths import Roots
from warnbudget.vcs.diff import differing_lines

_BUILD_FILE = "it is a build file, and both sides are compiled with the same commands"
_OTHER_FILE = "no lane compiles this file, and the build may use it in another way"
_CONDITION = "the change alters what this #if decides, and all lanes decide it the same way"
_PRAGMA = "this pragma changes no lane's code, but may change another build's"
_COMPARED = (CodeStatus.SAME, CodeStatus.LINES_MOVED, CodeStatus.CHANGED)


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
) -> list[Unproved]:
    """What the lanes did not prove about the change to these C and C++ files. A line gets one reason."""
    compared = [found for found in differences if found.code in _COMPARED]
    change = _CoveredChange(
        files,
        Coverage(experiment, experiment.base, {found.unit: found.before for found in compared}),
        Coverage(experiment, variant, {found.unit: found.after for found in compared}),
        experiment.session.roots,
    )
    found = [*change.tokens_not_compiled(), *change.directives(), *change.uses_not_compiled()]
    # Where the code differs, a declaration with another value is the likely cause, and no further finding.
    read_by_changed_code = (difference.after.reads for difference in compared if difference.changed_symbols)
    found += change.other_values(frozenset[str]().union(*read_by_changed_code))
    return list({(item.path, item.line, item.is_removed): item for item in reversed(found)}.values())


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


class _CoveredChange:
    """Each public method is one rule."""

    def __init__(self, files: Sequence[ChangedFile], before: Coverage, after: Coverage, roots: Roots) -> None:
        self._edits = [file.edit for file in files]
        self._before, self._after, self._roots = before, after, roots

    def tokens_not_compiled(self) -> Iterator[Unproved]:
        """Some lane must have compiled each token that the change adds or removes."""
        hunks = [
            ([Spot(edit.old.path, at) for at in old], [Spot(edit.new.path, at) for at in new], edit)
            for edit in self._edits
            for old, new in edit.changed_tokens
        ]
        added = self._after.not_compiled(spot for _, new, _ in hunks for spot in new)
        one_sided = []
        for old, new, edit in hunks:
            reasons = [(spot, added[spot]) for spot in new if spot in added]
            reasons = [(spot, why) for spot, why in reasons if not _may_be_unused(edit.new, spot, why)]
            yield from (self._at(edit.new, spot.offset, why.value) for spot, why in reasons)
            # One reason is enough for a hunk, so we ask about its old tokens only if the new ones pass.
            if not reasons:
                one_sided += [(spot, edit, any(_is_override(edit.new, spot) for spot in new)) for spot in old]

        removed = self._before.not_compiled(spot for spot, _, _ in one_sided)
        for spot, edit, adds_override in one_sided:
            why = removed.get(spot)
            # Other projects may use what a header declares, but nobody else can use what a source file does.
            is_private = self._before.sources.is_main_file(spot.path)
            is_replaced = adds_override and edit.old.text.startswith("virtual", spot.offset)
            if why is None or (why is NotCompiled.UNUSED and (is_private or is_replaced)):
                continue
            if not _may_be_unused(edit.old, spot, why):
                yield self._at(edit.old, spot.offset, why.value, is_removed=True)

        for edit in self._edits:
            if edit.old.path != edit.new.path and not self._after.sources.is_read(edit.new.path):
                yield self._at(edit.new, 0, NotCompiled.FILE.value)

    def directives(self) -> Iterator[Unproved]:
        """An #if is proved by lanes on both sides of it, and a pragma only if it is about warnings."""
        conditions = [changed_conditions(edit) for edit in self._edits]
        for side, coverage in enumerate((self._before, self._after)):
            files: dict[Spot, SourceFile] = {}
            is_removed = coverage is self._before
            for edit, changed in zip(self._edits, conditions, strict=True):
                file = edit.old if is_removed else edit.new
                files |= {Spot(file.path, directive.start): file for directive in changed[side]}
                for offset in (offset for hunk in edit.changed_tokens for offset in hunk[side]):
                    if (directive := file.directive_at(offset)) and steers_code(directive):
                        yield self._at(file, offset, _PRAGMA, is_removed)
            for spot in coverage.decided_one_way(files):
                yield self._at(files[spot], spot.offset, _CONDITION, is_removed)

    def uses_not_compiled(self) -> Iterator[Unproved]:
        """A line that no lane compiled must not use a name whose declaration the change alters or removes."""
        sources = self._after.sources
        names: dict[Spot, str] = {}
        for file, _, name, old, new in self._changed_names:
            old_types, new_types = ({declared.type for declared in side} for side in (old, new))
            if name.is_local or name.is_macro or (old and old_types != new_types):
                spots = sources.mentions(name.name, file.path, only_there=name.is_local)
                names |= {spot: name.name for spot in spots if _is_in_scope(file, name, spot)}
        for spot, why in self._after.not_compiled(names).items():
            if why is not NotCompiled.UNUSED:
                because = f"it uses {names[spot]}, which the change alters, and {why.value}"
                yield self._at(sources.files[spot.path], spot.offset, because)

    def other_values(self, except_in: Collection[str]) -> Iterator[Unproved]:
        """A constant, macro, type or default argument must stand for what it did before."""
        for file, old_file, name, old, new in self._changed_names:
            if file.path in except_in:
                continue
            old_values, new_values = ({declared.value for declared in side} - {""} for side in (old, new))
            if name.name in STATIC_ASSERTS:
                because = "the change alters or removes this check, which is in no code"
                lost = (declared for declared in old if declared.value not in new_values)
                yield from (
                    self._at(old_file, declared.offset, because, is_removed=True) for declared in lost
                )
            elif old and new and old_values != new_values and not name.is_local:
                because = f"the change gives {name.name} another meaning, which no lane's code shows"
                changed = next((declared for declared in new if declared.value not in old_values), new[0])
                yield self._at(file, changed.offset, because)

    @cached_property
    def _changed_names(self) -> list[tuple[SourceFile, SourceFile, Name, list[Declared], list[Declared]]]:
        """The new file and the old one, a name, and its declarations before and after."""
        changed = []
        for edit in (edit for edit in self._edits if edit.changed_tokens):
            old, new = declared_names(edit.old), declared_names(edit.new)
            for name in {**old, **new}:
                before, after = old.get(name, []), new.get(name, [])
                if Counter(found[1:] for found in before) != Counter(found[1:] for found in after):
                    changed.append((edit.new, edit.old, name, before, after))
        return changed

    def _at(self, file: SourceFile, offset: int, because: str, is_removed: bool = False) -> Unproved:
        return Unproved(self._roots.resolve(file.path), file.line_of(offset), because, is_removed)


def _may_be_unused(file: SourceFile, spot: Spot, why: NotCompiled) -> bool:
    """Whether the token cannot change what a declaration means, as `override` and a stray `;` cannot."""
    outline, index = file.outline, file.outline.index_at(spot.offset)
    if why is not NotCompiled.UNUSED or index is None:
        return False
    text, before, after = outline.text(index), outline.text(index - 1), outline.text(index + 1)
    is_empty_list = (before, text, after) == ("(", "void", ")")
    is_last_comma = (text, after) == (",", "}")
    if text == ";" or is_empty_list or is_last_comma or text == "override":
        return True
    # Any token of `[[nodiscard]]`, or the name of a macro for it.
    attribute = next((at for at in (index, *outline.parents(index)) if outline.text(at) in ("[", "]")), None)
    if attribute is not None:
        start = min(attribute, outline.partner(attribute))
        words = outline.texts(range(start, outline.partner(start) + 1))
        return any(map(FOR_WARNINGS.fullmatch, words))
    return text.isupper() and FOR_WARNINGS.fullmatch(text) is not None


def _is_override(file: SourceFile, spot: Spot) -> bool:
    return file.outline.text(file.outline.index_near(spot.offset)).lower().endswith("override")


def _is_in_scope(file: SourceFile, name: Name, spot: Spot) -> bool:
    """`file` declares the name. A local one can be used only in its own function."""
    if not name.is_local:
        return True
    statement = file.statement_of.get(file.outline.index_near(spot.offset))
    return statement is not None and scope_of(file.outline, statement.function) == name.scope
