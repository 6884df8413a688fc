"""An edit, kept as ranges of the bytes on disk so that any one edit can be taken back."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from warnbudget.source.splice import Splice


class Change(NamedTuple):
    """Replacements that are kept or refused together, such as the two parentheses of a cast."""

    splices: tuple[Splice, ...]
    # Earlier splices whose text this change edits further. Its own splices take their place.
    rewrites: frozenset[Splice] = frozenset()
    # The generated code is allowed to differ, as with --unsafe.
    may_alter_code: bool = False
    # Edits of this kind never change code, so one is safe even on a line that no lane compiles.
    is_neutral: bool = False
    # Splices that several changes need, such as the definition of a macro. They are made once.
    shared: tuple[Splice, ...] = ()

    @property
    def all_splices(self) -> tuple[Splice, ...]:
        return self.splices + self.shared


def without(changes: Iterable[Change], unwanted: Collection[Change]) -> list[Change]:
    """The changes that are not unwanted, and that do not edit the text of an unwanted one."""
    kept: list[Change] = []
    made: set[Splice] = set()
    for change in changes:
        if change not in unwanted and change.rewrites <= made:
            kept.append(change)
            made.update(change.all_splices)
    return kept


def not_touching(changes: Iterable[Change]) -> Iterator[Change]:
    """The changes that touch no earlier one, and so can be made at the same time."""
    taken: dict[str, set[int]] = {}
    for change in changes:
        spans = [
            (taken.setdefault(splice.path, set()), range(splice.start, splice.end + 1))
            for splice in change.splices
        ]
        if all(offsets.isdisjoint(span) for offsets, span in spans):
            for offsets, span in spans:
                offsets.update(span)
            yield change
