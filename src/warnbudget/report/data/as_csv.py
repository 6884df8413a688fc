"""Tables for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from warnbudget.report.inert import inert
from warnbudget.support.words import printable

Cell = str | int | tuple[str, ...] | None


def table(columns: Sequence[str], rows: Iterable[Iterable[Cell]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def _cell(value: Cell) -> str | int | None:
    if value is None or isinstance(value, int):
        return value
    text = inert(printable(value if isinstance(value, str) else " ".join(value)))
    # A spreadsheet takes these for the start of a formula, -Wshadow and @team included.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
