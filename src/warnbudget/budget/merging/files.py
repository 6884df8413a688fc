"""Merging three versions of a budget file.

The values are merged first, and each of the three texts is edited to hold them. What then differs is comments
and layout, which are merged line by line.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import Document, parse
from warnbudget.budget.merging.comments import merge_lines, with_conflict_markers, with_lost_comments
from warnbudget.budget.merging.values import merge_values, merge_values_with_two_bases
from warnbudget.support.errors import WarnbudgetError
from warnbudget.vcs import conflicts


class Version(NamedTuple):
    # What an error message calls it.
    name: Path
    data: bytes


@dataclass(frozen=True)
class MergedFile:
    data: bytes
    # The things that are between conflict markers in `data`, in words, such as "compiler in debug".
    undecided: tuple[str, ...] = ()


def merge_files(base: Version, ours: Version, theirs: Version) -> MergedFile:
    """`base` is empty where both sides created the file."""
    our_document, their_document = parse(ours.data, ours.name), parse(theirs.data, theirs.name)
    return _merge_documents(_bases(base), our_document, their_document)


def _bases(base: Version) -> list[Document]:
    """A criss-cross merge has two bases. git merges them first, so its base may hold conflict markers."""
    if not conflicts.has_markers(base.data):
        return [parse(base.data, base.name)] if base.data else []
    if marked := conflicts.from_markers(base.data):
        with contextlib.suppress(WarnbudgetError):
            return [parse(side or b"", base.name) for side in (marked.ours, marked.theirs)]
    # With no base, whatever the two sides differ in is a conflict for the user to settle.
    return []


def _merge_documents(bases: Sequence[Document], ours: Document, theirs: Document) -> MergedFile:
    if len(bases) == 1 and bases[0].data in (ours.data, theirs.data):
        return MergedFile(theirs.data if bases[0].data == ours.data else ours.data)
    if len(bases) == 2:
        both = bases[0].configs, bases[1].configs
        values = merge_values_with_two_bases(both, ours.configs, theirs.configs)
    else:
        values = merge_values(bases[0].configs if bases else None, ours.configs, theirs.configs)
    base = bases[0] if bases else parse(b"version: 1\n", ours.path)

    def holds(text: str, wanted: BudgetConfigs) -> bool:
        with contextlib.suppress(WarnbudgetError):
            return edit.means(parse(ours.encoded(text), ours.path), wanted)
        return False

    def merged_text(wanted: BudgetConfigs) -> str | None:
        try:
            old, our_text, their_text = (edit.unchecked_text(side, wanted) for side in (base, ours, theirs))
        except WarnbudgetError:
            return None
        # If both sides reformatted the same lines, mixing the two can change values. Then our layout stays.
        attempts = (merge_lines(old, our_text, their_text, their_layout) for their_layout in (True, False))
        return next((text for text in attempts if holds(text, wanted)), None)

    def own_text(side: Document, wanted: BudgetConfigs) -> str:
        with contextlib.suppress(WarnbudgetError):
            return parse(edit.edited(side, wanted), side.path).text
        return side.text

    undecided = values.undecided
    our_text = merged_text(values.ours)
    their_text = merged_text(values.theirs) if undecided else our_text
    if our_text is None or their_text is None:
        our_text, their_text = own_text(ours, values.ours), own_text(theirs, values.theirs)
        if our_text != their_text or ours.text == theirs.text:
            undecided += ("the layout of some lines",)
    text = with_conflict_markers(our_text, their_text) if undecided else our_text
    in_place = with_lost_comments(text, base, (ours, theirs))
    # A comment that was put back may have fallen into a value of several lines.
    if not undecided and in_place != text and not holds(in_place, values.ours):
        in_place = with_lost_comments(text, base, (ours, theirs), at_end=True)
    return MergedFile(ours.encoded(in_place), undecided)
