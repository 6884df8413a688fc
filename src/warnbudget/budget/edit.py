"""Changing a budget file. Only the bytes of the changed values are touched."""

from collections.abc import Mapping

from warnbudget.budget import emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import Document, parse
from warnbudget.budget.editing.migrate import to_version_2
from warnbudget.budget.editing.splice import spliced
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import exactly

Renames = Mapping[str, str]


def edited(document: Document, wanted: BudgetConfigs, renames: Renames | None = None) -> bytes:
    """The file's new bytes, which have been read back and found to mean `wanted`.

    `renames` has the new path of each file that moved, whose entry then keeps its line and its comment.
    """
    try:
        data = document.encoded(unchecked_text(document, wanted, renames))
        problem = "" if means(parse(data, document.path), wanted) else "its layout is unusual"
    except WarnbudgetError as error:
        problem = f"the result would be refused:\n{error}"
    if problem:
        raise WarnbudgetError(f"{document.path} is unchanged. Edit it by hand, because {problem}")
    return data


def means(document: Document, wanted: BudgetConfigs) -> bool:
    """Whether the file holds these values, however it spells and lays them out."""
    return emit.file_data(document.configs) == emit.file_data(wanted)


def unchecked_text(document: Document, wanted: BudgetConfigs, renames: Renames | None = None) -> str:
    """The edited text, without reading it back."""
    if document.configs.version < wanted.version:
        document = parse(document.encoded(to_version_2(document.text, document.root)), document.path)
    new_keys = {old: exactly(new) for old, new in (renames or {}).items()}
    old, new = emit.file_data(document.configs), emit.file_data(wanted)
    return spliced(document.text, document.root, old, new, new_keys)
