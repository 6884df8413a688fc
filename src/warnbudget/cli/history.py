"""warnbudget history"""

import click

from warnbudget.budget.user_values import config_name
from warnbudget.cli import console, help, options
from warnbudget.commands.history import read_history
from warnbudget.project.root import find_budget
from warnbudget.report.data import history as history_json
from warnbudget.report.html import history as history_page
from warnbudget.report.terminal import history as history_terminal
from warnbudget.support.outputs import protect

_FORMATS = {"terminal": history_terminal.render, "json": history_json.render, "html": history_page.render}


@click.command("history", cls=help.Command, short_help="Show how the budget changed over its git history.")
@options.formats(_FORMATS)
@options.budget
@click.option(
    "--config",
    type=options.Parsed("name", config_name),
    envvar="WARNBUDGET_CONFIG",
    help="Only this config. Default: all.",
)
@options.verbose
def command(form: str, output: str | None, budget: str | None, config: str | None) -> None:
    """Show each flag's budget at each commit, with compiler bumps and accepted debt.

    \b
    Example:
      warnbudget history --format html -o history.html
    """
    protect([find_budget(budget)], [output])
    history = read_history(budget, config)
    console.remarks(history.remarks)
    console.result(_FORMATS[form](history), output)
