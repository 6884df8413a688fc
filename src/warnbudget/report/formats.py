"""The formats of `check`. Each is a module with a `render(board)`, imported only when it is used."""

import importlib

from warnbudget.report.views.board import Board

TERMINAL = "terminal"
OF_CHECK = {
    TERMINAL: "terminal.board:render",
    "json": "data.check:render",
    "github": "ci.github:render",
    "markdown": "ci.markdown:of_check",
    "sarif": "ci.sarif:render",
    "gitlab": "ci.gitlab:render",
    "junit": "ci.junit:render",
    "html": "html.builds:of_check",
}


def render(name: str, board: Board) -> str:
    module, function = OF_CHECK[name].split(":")
    subject = board if name in (TERMINAL, "json") else board.worst
    return str(getattr(importlib.import_module(f"warnbudget.report.{module}"), function)(subject))
