"""The formats of `check`. A new one is a module with `render(view)`, and a line here."""

import importlib

from warnbudget.report.views.check.overview import CheckView

TERMINAL = "terminal"
# By name, so that only the formats in use are imported.
OF_CHECK = {
    TERMINAL: "terminal.check.layout",
    "json": "data.check",
    "github": "ci.github",
    "markdown": "ci.check_summary",
    "sarif": "ci.sarif",
    "gitlab": "ci.gitlab",
    "junit": "ci.junit",
    "html": "html.check",
    "gcc": "ci.error_list",
}


def render(name: str, view: CheckView) -> str:
    return str(importlib.import_module(f"warnbudget.report.{OF_CHECK[name]}").render(view))
