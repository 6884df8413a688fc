"""The lanes of one check, side by side."""

from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.commands.check import Check
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count, listing
from warnbudget.verdict import model
from warnbudget.verdict.model import FlagResult, Verdict


class Row(NamedTuple):
    flag: str
    # One for each lane: None where the flag has no site and no budget.
    results: tuple[FlagResult | None, ...]

    @property
    def excess(self) -> int:
        return sum(result.excess for result in self.results if result)


@dataclass(frozen=True)
class Board:
    gates: tuple[Gate, ...]
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, check: Check, budget_option: str | None = None) -> "Board":
        gates = (
            Gate(
                lane.verdict,
                Invocation(
                    lane.given, check.path, budget_option, _a_source(lane.verdict), lane.verdict.compiler
                ),
                check.today,
                check.configs,
                check.since,
                check.changes,
                lane.novelty,
            )
            for lane in check.lanes
        )
        return cls(tuple(gates), check.remarks)

    @property
    def worst(self) -> Gate:
        return max(
            self.gates,
            key=lambda gate: (model.SEVERITY.index(gate.verdict.status), not gate.verdict.complete),
        )

    @property
    def status(self) -> str:
        return self.worst.verdict.status

    @property
    def title(self) -> str:
        return self.worst.title

    @property
    def all_remarks(self) -> list[str]:
        named = len(self.gates) > 1
        return [
            *self.remarks,
            *(f"{gate.config}: " * named + each for gate in self.gates for each in gate.remarks),
        ]

    @property
    def failing(self) -> list[Gate]:
        return [gate for gate in self.gates if gate.verdict.status != model.PASS]

    @property
    def summary(self) -> str:
        if len(self.gates) == 1:
            return self.worst.summary
        names = listing(gate.config for gate in self.failing or self.gates)
        lanes = count(len(self.gates), "lane")
        return f"{len(self.failing)} of {lanes}: {names}" if self.failing else f"{lanes}: {names}"

    @property
    def rows(self) -> list[Row]:
        """Flag against lane, with the largest excess first."""
        lanes = [
            {each.flag: each for each in gate.verdict.flags if each.sites or each.budget}
            for gate in self.gates
        ]
        flags = sorted({flag for lane in lanes for flag in lane})
        rows = (Row(flag, tuple(lane.get(flag) for lane in lanes)) for flag in flags)
        return sorted(rows, key=lambda row: -row.excess)


def _a_source(verdict: Verdict) -> str | None:
    return next((site.unit for result in verdict.over for site in result.suspects[:1] if site.unit), None)
