"""warnbudget merge"""

import sys

import click

from warnbudget.cli import console, exits, help, options
from warnbudget.commands.merge import merge_budgets, resolve_conflict
from warnbudget.report.terminal import merge as merge_terminal


@click.command("merge", cls=help.Command, short_help="Resolve a budget that two branches changed.")
@click.argument("versions", nargs=-1, type=click.Path(), metavar="[BASE OURS THEIRS]")
@options.budget
@options.verbose
def command(versions: tuple[str, ...], budget: str | None) -> None:
    """Resolve a budget that git left in conflict, with no rebuild.

    If both branches lowered a number, the lower result is kept. If they raised it, the raises add up.
    What cannot be decided stays between conflict markers, with exit 1. The files that the budget lists under
    `generate` are written again. Given three files, it works as a git merge driver and writes OURS.

    \b
    Example:
      git merge main || warnbudget merge
      git config merge.warnbudget.driver 'warnbudget merge %O %A %B'
    """
    if len(versions) not in (0, 3) or (versions and budget):
        raise click.UsageError("Give the three files BASE OURS THEIRS, or no file, or one with -b.")
    resolution = merge_budgets(*versions) if versions else resolve_conflict(budget)
    if versions:
        console.result(merge_terminal.render_for_git(resolution))
    else:
        console.result(merge_terminal.render(resolution, budget))
    sys.exit(exits.OK if resolution.resolved else exits.FAILED)
