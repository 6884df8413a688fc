"""Reading many revisions of a budget quickly, even where it has a line for each of thousands of files.

The YAML parser is slow, and such lines are simple. So each run of them is replaced by one placeholder line
before parsing, and its entries are put into the result afterwards.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.support.errors import WarnbudgetError

# A key with a slash or a dot, and a number for its value, can only be a path.
_FILE = rb"""(?:"[\w-]*[/.][^"\\*?\[\n]+"|'[\w-]*[/.][^'\\*?\[\n]+'|[\w-]*[/.][\w./+-]+)"""
_REST = rb": \d{1,9}(?: +#[^\r\n]*)?\r?\n"
_RUN = re.compile(rb"\n( +)%s%s(?:\1%s%s)+" % (_FILE, _REST, _FILE, _REST))
_ENTRY = re.compile(r"""\n +(?:"([^"]+)"|'([^']+)'|(\S+)): (\d+)""")


class RevisionReader:
    """A commit changes few runs, so the reader keeps those of the last revision."""

    def __init__(self) -> None:
        self._last_runs: dict[bytes, dict[str, int]] = {}

    def read(self, data: bytes, path: Path) -> BudgetConfigs:
        """The same configs as `document.parse` gives."""
        known, self._last_runs = self._last_runs, {}
        runs: dict[str, dict[str, int]] = {}

        def placeholder_line(run: re.Match[bytes]) -> bytes:
            if not (numbers := known.get(run[0]) or _numbers(run[0])):
                return run[0]
            placeholder = f"/<run {len(runs)}>"
            runs[placeholder] = self._last_runs[run[0]] = numbers
            return b"\n%s%s: 0\n" % (run[1], placeholder.encode())

        try:
            parsed = document.parse(_RUN.sub(placeholder_line, data), path).configs
        except WarnbudgetError:
            return document.parse(data, path).configs  # It raises with the right lines.
        return replace(parsed, configs={budget.config: _restored(budget, runs) for budget in parsed})


def _numbers(run: bytes) -> dict[str, int] | None:
    """None if a file is repeated, which the parser must see in order to refuse it."""
    entries = _ENTRY.findall(run.decode(errors="replace"))
    numbers = {double or single or plain: int(number) for double, single, plain, number in entries}
    return numbers if len(numbers) == len(entries) else None


def _restored(budget: Budget, runs: Mapping[str, dict[str, int]]) -> Budget:
    def with_runs(allowance: Allowance) -> Allowance:
        paths: dict[str, int] = {}
        for pattern, number in (allowance.paths or {}).items():
            paths |= runs.get(pattern) or {pattern: number}
        return replace(allowance, paths=paths) if paths else allowance

    return replace(budget, flags={flag: with_runs(entry) for flag, entry in budget.flags.items()})
