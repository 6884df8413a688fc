"""Sites for a spreadsheet."""

import csv
import io

from warnbudget.model.snapshot import Snapshot
from warnbudget.report.inert import inert
from warnbudget.support.words import printable

_COLUMNS = (
    "flag",
    "path",
    "line",
    "column",
    "message",
    "severity",
    "occurrences",
    "targets",
    "unit",
    "source",
)


def render(snapshot: Snapshot) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(site, column)) for column in _COLUMNS] for site in snapshot.sites)
    return out.getvalue()


def _cell(value: str | int | tuple[str, ...] | None) -> str | int | None:
    if value is None or isinstance(value, int):
        return value
    text = inert(printable(value if isinstance(value, str) else " ".join(value)))
    # A spreadsheet takes these for the start of a formula, -Wshadow included.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
