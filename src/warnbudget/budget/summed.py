"""Reading a budget for its totals alone, which is quick even where it has a line for each file."""

import re
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.model.catalogue import Catalogue
from warnbudget.support.errors import WarnbudgetError

# A key with a slash or a dot, and a number for its value, can only be a path.
_FILE = rb"""(?:"[\w-]*[/.][^"\\*?\[\n]+"|'[\w-]*[/.][^'\\*?\[\n]+'|[\w-]*[/.][\w./+-]+)"""
_REST = rb": \d{1,9}(?: +#[^\r\n]*)?\r?\n"
_RUN = re.compile(rb"\n( +)%s%s(?:\1%s%s)+" % (_FILE, _REST, _FILE, _REST))
_ENTRY = re.compile(rb"\n +(%s): (\d+)" % _FILE)


def parse_totals(data: bytes, path: Path, catalogue: Catalogue) -> BudgetConfigs:
    """Like `document.parse`, but neighbouring files are added up under the first one's name."""
    try:
        return document.parse(_RUN.sub(_one_line, data), path, catalogue).lanes
    except WarnbudgetError:
        return document.parse(data, path, catalogue).lanes  # For the message, with the right line.


def _one_line(run: re.Match[bytes]) -> bytes:
    entries = _ENTRY.findall(run[0])
    numbers = dict(entries)
    if len(numbers) < len(entries):
        return run[0]  # A file is repeated, which the parser must see to refuse.
    return b"\n%s%s: %d\n" % (run[1], entries[0][0], sum(map(int, numbers.values())))
