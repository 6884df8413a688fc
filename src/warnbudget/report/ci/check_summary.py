"""A check in Markdown, for a step summary or a pull request."""

from warnbudget.report.ci import markdown
from warnbudget.report.ci.markdown import code, section
from warnbudget.report.inert import inert
from warnbudget.report.views import findings
from warnbudget.report.views.board import Board
from warnbudget.vcs.repository import Repository
from warnbudget.verdict.model import FlagResult


def render(board: Board) -> str:
    repository, culprits = Repository(board.worst.invocation.given.known_roots), findings.culprits(board)
    lanes = {each.site.key: each.lanes for each in culprits if len(board.gates) > 1}
    lines = [f"### warnbudget: {board.title}", ""]
    lines += _several_lanes(board) if len(board.gates) > 1 else _one_lane(board)
    lines += section("The counts are a lower bound", map(code, findings.problems(board)))
    lines += section("Expired", map(code, findings.expired(board)))
    for title, are_new in (("New sites", True), ("Sites of the flags over budget", False)):
        sites = [each.site for each in culprits if each.is_new == are_new]
        lines += markdown.sites(title, sites, repository, lambda site: lanes.get(site.key, ""))
    proposed = dict.fromkeys(option for gate in board.gates for option in gate.verdict.proposed)
    lines += section("Proposed", map(code, proposed))
    lines += section("Remarks", map(code, board.all_remarks))
    return inert("\n".join([*lines, *markdown.steps(findings.steps(board))]))


def _one_lane(board: Board) -> list[str]:
    results = [result for row in board.rows for result in row.results if result]
    rows = [(code(each.flag), len(each.sites), each.budget, each.cause or "") for each in results]
    summary = code(findings.in_lane(board.worst, board.summary))
    return [summary, "", *markdown.table(("Flag", "Sites", "Budget", "Cause"), rows)]


def _several_lanes(board: Board) -> list[str]:
    verdicts = (f"{code(gate.config)} {gate.title}: {code(gate.summary)}" for gate in board.gates)
    heading = ["Flag: sites / budget", *(code(gate.config) for gate in board.gates)]
    rows = [(code(row.flag), *map(_cell, row.results)) for row in board.rows]
    return [code(board.summary), "", *markdown.table(heading, rows), *section("Lanes", verdicts)]


def _cell(result: FlagResult | None) -> str:
    if result is None:
        return ""
    standing = f"{len(result.sites):,} / {result.budget:,}"
    return f"**{standing}** {result.cause}" if result.overruns else standing
