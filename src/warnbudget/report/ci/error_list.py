"""A check for an editor's error list: the sites to look at, and whatever else fails it."""

from dataclasses import replace

from warnbudget.model.site import Diagnostic
from warnbudget.report.data import as_gcc
from warnbudget.report.views import findings
from warnbudget.report.views.board import Board
from warnbudget.vcs.repository import Repository


def render(board: Board) -> str:
    ran = board.worst.invocation
    errors = dict.fromkeys(error for gate in board.gates for error in gate.verdict.snapshot.errors)
    sites = (
        replace(each.site, message=f"{each.site.message} (in {each.lanes})")
        if len(board.gates) > 1
        else each.site
        for each in findings.culprits(board)
    )
    # An empty list would read as a pass, so a failure without a site is put on the budget file.
    failures = (
        Diagnostic(ran.budget_path, 1, 1, findings.in_lane(gate, text))
        for gate in board.failing
        if not gate.blamed_keys
        for text in (f"{gate.title}: {gate.summary}", *gate.verdict.incomplete_because)
    )
    return as_gcc.lines([*errors, *sites, *failures], Repository(ran.given.known_roots))
