"""warnbudget history"""

import click

from warnbudget.cli import console, inputs, options
from warnbudget.model.shipped import catalogue
from warnbudget.report.data import history as history_json
from warnbudget.report.html import history as history_page
from warnbudget.report.terminal import history as history_terminal
from warnbudget.workflows.history import read_history

_FORMATS = {"terminal": history_terminal.render, "json": history_json.render, "html": history_page.render}


@click.command("history", short_help="The budget over its git history.")
@options.formats(_FORMATS)
@options.budget
@options.verbose
def command(form: str, output: str | None, budget: str | None) -> None:
    """Show each flag's budget at each commit, with compiler bumps and accepted debt.

    \b
    Example:
      warnbudget history --format html -o history.html
    """
    path = inputs.budget_path(budget) or inputs.no_budget()
    console.protect([path], [output])
    history = read_history(path, catalogue())
    console.remarks(f"passed over {commit[:8]}: {why}" for commit, why in history.skipped)
    if history.shallow:
        console.remarks(
            ["this clone is shallow, so older revisions are missing; run `git fetch --unshallow`"]
        )
    console.result(_FORMATS[form](history), output)
