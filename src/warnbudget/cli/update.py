"""warnbudget update"""

from typing import Any

import click

from warnbudget.cli import console, help, inputs, options
from warnbudget.commands.update import update
from warnbudget.project.warnings.inputs import open_project
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.views.advice.after_saving import after_update
from warnbudget.report.views.invocation import Invocation


@click.command("update", cls=help.Command, short_help="Lower the budget to today's counts, or accept more.")
@click.option(
    "--accept", multiple=True, type=options.FLAG, help="Raise this flag to today's count; repeatable."
)
@click.option("--accept-all", is_flag=True, help="Raise every flag that is over.")
@click.option(
    "--accept-new",
    is_flag=True,
    help="Raise each flag that a new compiler put over, and record that compiler.",
)
@click.option("--accept-units", is_flag=True, help="Accept that some sources have left the build.")
@click.option("--accept-targets", is_flag=True, help="Accept that some GPU targets are no longer built.")
@click.option(
    "--accept-off",
    multiple=True,
    type=options.FLAG,
    help="Accept that this flag has been turned off; repeatable.",
)
@click.option(
    "--no-lower",
    "lower",
    flag_value=False,
    default=True,
    help="Lower nothing: change only what --accept names.",
)
@options.reason_and_date()
@click.option(
    "--drop-config",
    "drop_configs",
    multiple=True,
    metavar="NAME",
    help="Remove this lane from the budget. It needs no log or folder.",
)
@click.option("--remember", is_flag=True, help="Record the folder of -p as the lane's `build`.")
@click.option("--dry-run", is_flag=True, help="Show the changes and write nothing.")
@inputs.of_lanes
def command(**given: Any) -> None:
    """Lower the budget to the counts of each lane that is here, or of a full, successful build's log.

    \b
    Example:
      warnbudget update
      warnbudget update build.log --accept -Wshadow --reason "vendored code"
      warnbudget update --drop-config rocm-6
    """
    sources = inputs.take_lanes(given)
    result = update(*sources, **given)
    if not result.changed:
        outcome = f"Nothing to change in {result.path}"
    else:
        outcome = f"Dry run: {result.path} is unchanged" if given["dry_run"] else f"Updated {result.path}"
    console.remarks(result.remarks)
    steps = []
    if result.is_file_behind:
        project = open_project(given["budget"], sources)
        steps = [after_update(Invocation(sources[0], project, given["budget"]))]
    console.result(budget_screen.of_update(result, outcome, steps))
