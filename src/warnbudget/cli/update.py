"""warnbudget update"""

from datetime import date
from typing import Any

import click

from warnbudget.budget import edit
from warnbudget.cli import console, inputs, options
from warnbudget.model.shipped import catalogue
from warnbudget.report.terminal import budget as budget_terminal
from warnbudget.verdict import ratchet
from warnbudget.workflows import inputs as api


@click.command("update", short_help="Lower the budget to today's counts.")
@click.option(
    "--accept", multiple=True, type=options.FLAG, help="Raise this flag to today's count; repeatable."
)
@click.option("--accept-new", is_flag=True, help="Raise all that the compiler caused, and move `compiler:`.")
@click.option("--accept-units", is_flag=True, help="Files were removed, so this is a full build.")
@options.justification
@click.option("--dry-run", is_flag=True, help="Show the changes and write nothing.")
@options.budget
@options.logs
def command(
    accept: tuple[str, ...],
    accept_new: bool,
    accept_units: bool,
    reason: str | None,
    expires: date | None,
    dry_run: bool,
    budget: str | None,
    **reading: Any,
) -> None:
    """Lower the budget to the counts of a full, successful build.

    \b
    Example:
      warnbudget update build.log
      warnbudget update build.log --accept -Wshadow --reason "vendored code"
    """
    if (accept or accept_new) and not reason:
        raise click.UsageError("--accept and --accept-new need --reason TEXT.")
    if expires and not (accept or accept_new):
        raise click.UsageError("--expires goes with --accept or --accept-new.")
    logs = inputs.Logs(**reading)
    current = inputs.required_budget(budget)
    snapshot = logs.read()
    acceptance = ratchet.Acceptance(accept, accept_new, accept_units, reason, expires, bool(logs.compiler))
    wanted, remarks = ratchet.updated(api.judge(snapshot, current.budget), catalogue(), acceptance)
    if wanted == current.budget:
        outcome = f"Nothing to change in {current.path}"
    elif dry_run:
        edit.edited(current, current.lanes.having(wanted), catalogue())
        outcome = f"Dry run: {current.path} is unchanged"
    else:
        edit.save(current, current.lanes.having(wanted), catalogue())
        outcome = f"Updated {current.path}"
    console.remarks([*snapshot.remarks, *remarks])
    console.result(budget_terminal.render(current.budget, wanted, outcome))
