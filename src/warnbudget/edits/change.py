"""Edits, always as ranges of the bytes that are on disk, so that any one can be taken back."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from warnbudget.source.splice import Splice


class Change(NamedTuple):
    """Splices that stand or fall together."""

    splices: tuple[Splice, ...]
    # Earlier splices whose text this change edits further. Its own splices take their place.
    rewrites: frozenset[Splice] = frozenset()
    may_alter_code: bool = False


def without(changes: Iterable[Change], unwanted: Collection[Change]) -> list[Change]:
    """The other changes, less those that edit text which is then no longer there."""
    kept: list[Change] = []
    made: set[Splice] = set()
    for change in changes:
        if change not in unwanted and change.rewrites <= made:
            kept.append(change)
            made.update(change.splices)
    return kept
