"""The page of `check`."""

from collections.abc import Iterator

from warnbudget.model.site import SiteKey
from warnbudget.report.html import page, site_data
from warnbudget.report.html.site_data import Entry, Standing
from warnbudget.report.views import causes, facts, findings, starts
from warnbudget.report.views.board import Board
from warnbudget.report.views.facts import Fact
from warnbudget.report.views.gate import Gate
from warnbudget.vcs.repository import Repository
from warnbudget.verdict import model

# Flags within budget are folded away once the table has this many rows.
_FEW_ROWS = 8


def render(board: Board) -> str:
    ran, is_one_lane = board.worst.invocation, len(board.gates) == 1
    repository = Repository(ran.given.known_roots)
    rows = sorted(
        board.rows, key=lambda row: (-row.excess, -sum(len(each.sites) for each in row.results if each))
    )
    results = [result for row in rows for result in row.results if result]
    shown = max(_FEW_ROWS, sum(bool(row.excess) for row in rows))
    about = [
        *facts.of_repository(repository),
        *(facts.of_lane(board.worst) if is_one_lane else ()),
        Fact("Budget", ran.budget_path, repository.link(ran.budget_path)),
    ]
    return page.render(
        "check",
        board.title.capitalize(),
        _tone(board.worst),
        board.summary,
        about,
        site_data.encode(list(_entries(board)), repository),
        board=board,
        lanes=[] if is_one_lane else [(gate, _tone(gate), facts.of_lane(gate)) for gate in board.gates],
        problems=findings.problems(board),
        expired=findings.expired(board),
        shown_rows=rows[:shown],
        folded_rows=rows[shown:],
        scale=max((max(len(each.sites), each.budget + each.excess) for each in results), default=1),
        causes=causes.meanings(each.cause for each in results),
        starts=starts.of_check(board),
        steps=findings.steps(board),
        remarks=[*board.all_remarks, *(repository.owners.remarks if repository.owners else ())],
    )


def _tone(gate: Gate) -> str:
    if gate.verdict.status in (model.OVER, model.AVALANCHE):
        return page.BAD
    return page.GOOD if gate.verdict.complete else page.UNSURE


def _blame(gate: Gate) -> dict[SiteKey, str]:
    certain = {each.flag for each in gate.verdict.over if each.excess == len(each.suspects)}
    return {
        site.key: site_data.OVER if site.label in certain else site_data.SUSPECT
        for site in gate.culprits
        if site.key not in gate.new_keys
    }


def _entries(board: Board) -> Iterator[Entry]:
    lane = {gate.config: gate.config * (len(board.gates) > 1) for gate in board.gates}
    blame = {gate.config: _blame(gate) for gate in board.gates}
    for site, gates in findings.every_site(board):
        standings = tuple(
            Standing(
                lane[gate.config],
                site_data.NEW if site.key in gate.new_keys else site_data.UNCHANGED * gate.novelty_is_exact,
                blame[gate.config].get(site.key, ""),
            )
            for gate in gates
        )
        yield Entry(site, standings, [gate.verdict.snapshot for gate in gates])
    for site, gates in findings.findings(board, lambda gate: gate.fixed_sites):
        yield Entry(site, tuple(Standing(lane[gate.config], site_data.FIXED) for gate in gates))
