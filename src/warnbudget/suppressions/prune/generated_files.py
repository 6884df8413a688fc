"""Taking single suppressions out of the generated headers and mapping files that a lane reads."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import SILENCE, Budget
from warnbudget.model.shipped import catalogue
from warnbudget.support.files import is_generated
from warnbudget.suppressions.formats import mappings
from warnbudget.suppressions.plan import make_plan

_PRAGMA = re.compile(r'^#pragma clang diagnostic ignored "(-W[^"]+)"', re.M)
_SECTION = re.compile(r"^\[(.+)\]$", re.M)


class GeneratedFiles:
    def __init__(self, reads: Collection[str], budget: Budget) -> None:
        """`reads` are the real paths of all that the lane's units read."""
        self._budget = budget
        paths = filter(Path.is_file, map(Path, reads if budget.suppress else ()))
        self._texts = {
            str(path): path.read_text("utf-8-sig", "replace") for path in paths if is_generated(path)
        }
        # The budget's entries that one of these files silences.
        self.flags = {
            flag
            for text in self._texts.values()
            for flag in (*_PRAGMA.findall(text), *_sections_in(text))
            if flag in budget.suppress and budget.suppress[flag].mode == SILENCE
        }

    def without(self, flags: Collection[str]) -> dict[str, bytes]:
        """The content that each file would have if the budget lacked these entries."""
        if self.flags.isdisjoint(flags):
            return {}
        return {
            path: (self._mappings(text, flags) if _SECTION.search(text) else _header(text, flags)).encode()
            for path, text in self._texts.items()
        }

    def _mappings(self, text: str, flags: Collection[str]) -> str:
        """A child's section repeats its parent's paths, so the sections are made again and not only cut."""
        present = _sections_in(text)
        entries = {flag: entry for flag, entry in self._budget.suppress.items() if flag not in flags}
        plan = make_plan(BudgetConfigs.of(replace(self._budget, suppress=entries)), catalogue())
        sections = mappings.sections(plan, [flag for flag in plan.entries if flag in self.flags & present])
        return "".join(section.text for section in sections if section.flag in present) or "\n"


def _header(text: str, flags: Collection[str]) -> str:
    return _PRAGMA.sub(lambda pragma: "" if pragma[1] in flags else pragma[0], text)


def _sections_in(text: str) -> set[str]:
    return {f"-W{name}" for name in _SECTION.findall(text)}
