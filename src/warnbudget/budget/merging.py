"""Merging three versions of a budget file.

The values are merged first, and each of the three texts is edited to hold them. What then differs is comments
and layout, which are merged line by line.
"""

import contextlib
from dataclasses import dataclass

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import Document, parse
from warnbudget.budget.merge_comments import Differ, in_conflict, woven
from warnbudget.budget.three_way import merged
from warnbudget.model.catalogue import Catalogue
from warnbudget.support.errors import WarnbudgetError


@dataclass(frozen=True)
class MergedFile:
    data: bytes
    # What stands between conflict markers in `data`.
    undecided: tuple[str, ...] = ()


def merge_files(
    base: Document | None, ours: Document, theirs: Document, catalogue: Catalogue, differ: Differ
) -> MergedFile:
    if base and base.data in (ours.data, theirs.data):
        return MergedFile(theirs.data if base.data == ours.data else ours.data)
    values = merged(base.lanes if base else None, ours.lanes, theirs.lanes)
    sides = [base or parse(b"version: 1\n", ours.path, catalogue), ours, theirs]

    def text_for(wanted: BudgetConfigs) -> str | None:
        # Where both sides laid out the same lines, each in its own way, ours stays.
        for their_layout in (True, False):
            with contextlib.suppress(WarnbudgetError):
                old, left, right = (edit.unchecked_text(each, wanted, catalogue) for each in sides)
                text = woven(old, left, right, differ, their_layout)
                if parse(ours.encoded(text), ours.path, catalogue).lanes == wanted:
                    return text
        return None

    def own_text(side: Document, wanted: BudgetConfigs) -> str:
        with contextlib.suppress(WarnbudgetError):
            return parse(edit.edited(side, wanted, catalogue), side.path, catalogue).text
        return side.text

    undecided = tuple(dict.fromkeys(values.undecided))
    left = text_for(values.ours)
    right = text_for(values.theirs) if undecided else left
    if left is None or right is None:
        left, right = own_text(ours, values.ours), own_text(theirs, values.theirs)
        undecided += ("the layout of some lines",) * (left != right or ours.text == theirs.text)
    return MergedFile(ours.encoded(in_conflict(left, right, differ) if undecided else left), undecided)
