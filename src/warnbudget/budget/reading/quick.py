"""Reading many revisions of a budget quickly, even where it has a line for each of thousands of files.

The YAML parser is slow, and such lines are simple. So each run of them is replaced by one placeholder line
before parsing, and its entries are put into the result afterwards.
"""

import re
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.support.errors import WarnbudgetError

# A key with a slash or a dot, and a number for its value, can only be a path.
_FILE = rb"""(?:"[\w-]*[/.][^"\\*?\[\n]+"|'[\w-]*[/.][^'\\*?\[\n]+'|[\w-]*[/.][\w./+-]+)"""
_REST = rb": \d{1,9}(?: +#[^\r\n]*)?\r?\n"
_RUN = re.compile(rb"\n( +)%s%s(?:\1%s%s)+" % (_FILE, _REST, _FILE, _REST))
_ENTRY = re.compile(r"""\n +(?:"([^"]+)"|'([^']+)'|(\S+)): (\d+)""")


def parse_quickly(data: bytes, path: Path, catalogue: Catalogue) -> BudgetConfigs:
    """The same configs as `document.parse` gives."""
    runs: dict[str, dict[str, int]] = {}

    def placeholder_line(run: re.Match[bytes]) -> bytes:
        entries = _ENTRY.findall(run[0].decode(errors="replace"))
        numbers = {double or single or plain: int(number) for double, single, plain, number in entries}
        if len(numbers) < len(entries):
            return run[0]  # A file is repeated, which the parser must see in order to refuse it.
        placeholder = f"/<run {len(runs)}>"
        runs[placeholder] = numbers
        return b"\n%s%s: 0\n" % (run[1], placeholder.encode())

    def with_runs(allowance: Allowance) -> Allowance:
        paths: dict[str, int] = {}
        for pattern, number in (allowance.paths or {}).items():
            paths |= runs.get(pattern) or {pattern: number}
        return replace(allowance, paths=paths) if paths else allowance

    def restored(budget: Budget) -> Budget:
        return replace(budget, flags={flag: with_runs(entry) for flag, entry in budget.flags.items()})

    try:
        parsed = document.parse(_RUN.sub(placeholder_line, data), path, catalogue).configs
    except WarnbudgetError:
        return document.parse(data, path, catalogue).configs  # This raises with the right line numbers.
    return replace(parsed, configs={budget.config: restored(budget) for budget in parsed})
