"""warnbudget merge"""

import sys

import click

from warnbudget.cli import console, exits, help, options
from warnbudget.commands.merge import merge_budgets, resolve_conflict
from warnbudget.project.inputs import Input
from warnbudget.report.terminal import merge as merge_terminal
from warnbudget.report.views.invocation import Invocation


@click.command("merge", cls=help.Command, short_help="Resolve a budget that two branches changed.")
@click.argument("versions", nargs=-1, type=click.Path(), metavar="[BASE OURS THEIRS]")
@options.budget
@options.verbose
def command(versions: tuple[str, ...], budget: str | None) -> None:
    """Resolve a budget that git left in conflict, with no rebuild.

    A number becomes the base's, less the larger of the two falls, plus both rises. What cannot be decided
    stays in conflict, with exit 1. With three files it is a git merge driver, and writes OURS.

    \b
    Example:
      git merge main || warnbudget merge
      git config merge.warnbudget.driver 'warnbudget merge %O %A %B'
    """
    if len(versions) not in (0, 3) or (versions and budget):
        raise click.UsageError("Give the three files BASE OURS THEIRS, or no file, or one with -b.")
    resolution = merge_budgets(*versions) if versions else resolve_conflict(budget)
    invocation = None if versions else Invocation(Input(), resolution.path, budget)
    console.result(merge_terminal.render(resolution, invocation))
    sys.exit(exits.OK if resolution.resolved else exits.FAILED)
