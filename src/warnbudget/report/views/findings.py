"""What a check found, said once however many lanes found it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from warnbudget.model.site import Site, SiteKey
from warnbudget.report.views.board import Board
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.next_steps import Step, next_steps
from warnbudget.support.words import listing
from warnbudget.verdict import model


class Finding(NamedTuple):
    site: Site
    # The lanes that have it. Those that fail come first.
    gates: list[Gate]

    @property
    def is_new(self) -> bool:
        return any(self.site.key in gate.new_keys for gate in self.gates)

    @property
    def is_blamed(self) -> bool:
        return any(self.site.key in gate.blamed_keys for gate in self.gates)

    @property
    def lanes(self) -> str:
        """Nothing when the budget has one config, whose name would tell the reader nothing."""
        return listing(gate.config for gate in self.gates if len(gate.lanes) > 1)


def findings(board: Board, sites_of: Callable[[Gate], Iterable[Site]]) -> list[Finding]:
    found: dict[SiteKey, Finding] = {}
    for gate in sorted(board.gates, key=lambda gate: gate.verdict.status == model.PASS):
        for site in sites_of(gate):
            found.setdefault(site.key, Finding(site, [])).gates.append(gate)
    return list(found.values())


def culprits(board: Board) -> list[Finding]:
    return findings(board, lambda gate: gate.culprits)


def every_site(board: Board) -> list[Finding]:
    """Culprits first, so that a limit cuts the others."""
    first = {site.key for gate in board.gates for site in gate.culprits}
    return sorted(findings(board, lambda gate: gate.all_sites), key=lambda each: each.site.key not in first)


def in_lane(gate: Gate, text: str) -> str:
    return f"{gate.config}: {text}" if len(gate.lanes) > 1 else text


def problems(board: Board) -> list[str]:
    return [in_lane(gate, problem) for gate in board.gates for problem in gate.verdict.incomplete_because]


def expired(board: Board) -> list[str]:
    """A suppression's date passes for every lane at once."""
    return list(dict.fromkeys(why for gate in board.gates for _, why in gate.verdict.expired))


def steps(board: Board) -> list[Step]:
    purposes: dict[str, str] = {}
    for gate in board.gates:
        if gate.verdict.over or gate.verdict.status != model.PASS:
            for purpose, command in next_steps(gate):
                purposes.setdefault(command, in_lane(gate, purpose))
    return [(purpose, command) for command, purpose in purposes.items()]
