"""The rules by which `prove` calls a changed line of C or C++ unproved, although the code is the same."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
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
from warnbudget.experiment.coverage.unproved import Unproved
from warnbudget.experiment.difference import CodeStatus, Difference
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.file_edit import FileEdit
from warnbudget.experiment.source_change import ChangedFile
from warnbudget.experiment.variant import Variant
from warnbudget.source.declarators import STATIC_ASSERTS
from warnbudget.source.file import SourceFile
from warnbudget.support.paths import Roots

_CONDITION = "the change alters what this #if decides, and all lanes decide it the same way"
_PRAGMA = "this pragma changes no lane's code, but may change another build's"
_MEANING = attrgetter("type", "value")
_COMPARED = (CodeStatus.SAME, CodeStatus.LINES_MOVED, CodeStatus.CHANGED)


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
    found = [
        *change.tokens_not_compiled(),
        *change.directives(),
        *change.macros_defined_otherwise(),
        *change.uses_not_compiled(),
    ]
    # Where the code differs, a declaration with another value is the likely cause, and no further finding.
    read_by_changed_code = (difference.after.reads for difference in compared if difference.changed_symbols)
    found += change.other_values(frozenset[str]().union(*read_by_changed_code))
    return list({(item.path, item.line, item.is_removed): item for item in reversed(found)}.values())


class _ChangedName(NamedTuple):
    """A name with its declarations before the change and after it."""

    edit: FileEdit
    name: Name
    old: list[Declared]
    new: list[Declared]


class _Side(NamedTuple):
    """The project before the change, or after it."""

    coverage: Coverage
    # Each changed file, with the offsets of the tokens that only this side has.
    changed_tokens: list[tuple[SourceFile, set[int]]]
    is_old: bool


class _CoveredChange:
    """Each public method is one rule."""

    def __init__(self, files: Sequence[ChangedFile], before: Coverage, after: Coverage, roots: Roots) -> None:
        self._edits = [file.edit for file in files]
        self._before, self._after, self._roots = before, after, roots
        removed = [(edit.old, {at for old, _ in edit.changed_tokens for at in old}) for edit in self._edits]
        added = [(edit.new, {at for _, new in edit.changed_tokens for at in new}) for edit in self._edits]
        self._sides = [_Side(before, removed, is_old=True), _Side(after, added, is_old=False)]

    def tokens_not_compiled(self) -> Iterator[Unproved]:
        """Some lane must have compiled each token that the change adds or removes."""
        hunks = [(edit, old, new) for edit in self._edits for old, new in edit.changed_tokens]
        added = self._after.not_compiled(Spot(edit.new.path, at) for edit, _, new in hunks for at in new)
        # One reason is enough for a hunk, so we ask about its old tokens only if the new ones pass.
        passing = []
        for edit, old, new in hunks:
            unproved = [
                self._at(edit.new, offset, why.value)
                for offset in new
                if (why := added.get(Spot(edit.new.path, offset)))
                and not (why is NotCompiled.UNUSED and _means_nothing(edit.new, offset))
            ]
            yield from unproved
            if not unproved:
                passing.append((edit, old, new))

        removed = self._before.not_compiled(Spot(edit.old.path, at) for edit, old, _ in passing for at in old)
        for edit, old, new in passing:
            for offset in old:
                why = removed.get(Spot(edit.old.path, offset))
                if why and not (why is NotCompiled.UNUSED and self._may_remove_unused(edit, offset, new)):
                    yield self._at(edit.old, offset, why.value, is_removed=True)

        for edit in self._edits:
            if edit.old.path != edit.new.path and not self._after.sources.is_read(edit.new.path):
                yield self._at(edit.new, 0, NotCompiled.FILE.value)

    def directives(self) -> Iterator[Unproved]:
        """An #if is proved by lanes on both sides of it, and a pragma only if it is about warnings."""
        conditions = [changed_conditions(edit) for edit in self._edits]
        for side in self._sides:
            opening: dict[Spot, SourceFile] = {}
            for (file, offsets), changed in zip(side.changed_tokens, conditions, strict=True):
                opening |= {Spot(file.path, line.start): file for line in changed[0 if side.is_old else 1]}
                for directive in filter(None, map(file.directive_at, offsets)):
                    if steers_code(directive):
                        yield self._at(file, directive.start, _PRAGMA, side.is_old)
            for spot in side.coverage.decided_one_way(opening):
                yield self._at(opening[spot], spot.offset, _CONDITION, side.is_old)

    def macros_defined_otherwise(self) -> Iterator[Unproved]:
        """Adding or removing the use of a macro is proved only for the definitions that the lanes take."""
        for side in self._sides:
            uses = [
                (file, token, list(side.coverage.sources.definitions_of(token.text, file.path)))
                for file, offsets in side.changed_tokens
                for token in file.tokens
                if token.start in offsets and not FOR_WARNINGS.fullmatch(token.text)
            ]
            answers = side.coverage.not_compiled({spot for _, _, definitions in uses for spot in definitions})
            for file, token, definitions in uses:
                # A name that is no macro on any lane is left alone, as with zlib's optional prefixes.
                if {answers.get(spot) is NotCompiled.BRANCH for spot in definitions} == {True, False}:
                    because = f"{token.text} has another definition in an #if branch that no lane takes"
                    yield self._at(file, token.start, because, side.is_old)

    def uses_not_compiled(self) -> Iterator[Unproved]:
        """A line that no lane compiled must not use a name whose declaration the change alters or removes."""
        sources = self._after.sources
        names: dict[Spot, str] = {}
        for edit, name, old, new in self._changed_names:
            file = edit.new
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
        for edit, name, old, new in self._changed_names:
            if edit.new.path in except_in:
                continue
            old_values, new_values = ({declared.value for declared in side} - {""} for side in (old, new))
            if name.name in STATIC_ASSERTS:
                because = "the change alters or removes this check, which is in no code"
                lost = (declared for declared in old if declared.value not in new_values)
                yield from (
                    self._at(edit.old, declared.offset, because, is_removed=True) for declared in lost
                )
            elif old and new and old_values != new_values and not name.is_local:
                because = f"the change gives {name.name} another meaning, which no lane's code shows"
                changed = next((declared for declared in new if declared.value not in old_values), new[0])
                yield self._at(edit.new, changed.offset, because)

    def _may_remove_unused(self, edit: FileEdit, offset: int, added: Sequence[int]) -> bool:
        """For a token of a declaration that no code uses. `added` are the tokens that take its place."""
        file = edit.old
        if self._before.sources.is_main_file(file.path):
            # Nobody else can use it, unless __attribute__((used)) keeps it in the program for a tool to read.
            statement = file.statement_at(offset)
            return statement is None or {"used", "__used__"}.isdisjoint(statement.tokens)
        adds_override = any(_token_at(edit.new, at).lower().endswith("override") for at in added)
        return _means_nothing(file, offset) or (adds_override and _token_at(file, offset) == "virtual")

    @cached_property
    def _changed_names(self) -> list[_ChangedName]:
        changed = []
        for edit in (edit for edit in self._edits if edit.changed_tokens):
            old, new = declared_names(edit.old), declared_names(edit.new)
            for name in {**old, **new}:
                before, after = old.get(name, []), new.get(name, [])
                if Counter(map(_MEANING, before)) != Counter(map(_MEANING, after)):
                    changed.append(_ChangedName(edit, name, before, after))
        return changed

    def _at(self, file: SourceFile, offset: int, because: str, is_removed: bool = False) -> Unproved:
        return Unproved(self._roots.resolve(file.path), file.line_of(offset), because, is_removed)


def _means_nothing(file: SourceFile, offset: int) -> bool:
    """Whether the token cannot change what a declaration means, as `override` and a stray `;` cannot."""
    outline, index = file.outline, file.outline.index_at(offset)
    if index is None:
        return False
    text, before, after = outline.text(index), outline.text(index - 1), outline.text(index + 1)
    is_empty_list = (before, text, after) == ("(", "void", ")")
    is_last_comma = (text, after) == (",", "}")
    if text == ";" or is_empty_list or is_last_comma or text == "override":
        return True
    # Any token of `[[nodiscard]]`, or the name of a macro for it.
    attribute = next((at for at in (index, *outline.parents(index)) if outline.text(at) in ("[", "]")), None)
    if attribute is not None:
        start = outline.opening_of(attribute)
        words = outline.texts(range(start, outline.partner(start) + 1))
        return any(map(FOR_WARNINGS.fullmatch, words))
    return text.isupper() and FOR_WARNINGS.fullmatch(text) is not None


def _token_at(file: SourceFile, offset: int) -> str:
    return file.outline.text(file.outline.index_near(offset))


def _is_in_scope(file: SourceFile, name: Name, spot: Spot) -> bool:
    """`file` declares the name. A local one can be used only in its own function."""
    if not name.is_local:
        return True
    statement = file.statement_at(spot.offset)
    return statement is not None and scope_of(file.outline, statement.function) == name.scope
