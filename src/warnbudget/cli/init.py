"""warnbudget init"""

from typing import Any

import click

from warnbudget.budget import emit
from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.cli import console, help, inputs, options
from warnbudget.commands.init import init
from warnbudget.project.lanes.for_advice import SuggestedBuild
from warnbudget.project.project import Project
from warnbudget.project.root import find_roots, new_budget_path
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.views.invocation import Invocation
from warnbudget.report.views.invocation import command as spell_command
from warnbudget.support.outputs import protect


@click.command(
    "init", cls=help.Command, short_help="Write a budget from today's counts, or add a lane to one."
)
@click.option("--per-file", is_flag=True, help="Give each file its own count.")
@click.option("--per-target", is_flag=True, help="Give each GPU target its own count too.")
@click.option("--ignore", multiple=True, metavar="PATTERN", help="Paths not to count; repeatable.")
@click.option("--force", is_flag=True, help="Replace an existing budget, or with --config that config.")
@click.option(
    "-b",
    "--budget",
    "-o",
    "--output",
    type=click.Path(),
    metavar="FILE",
    help=f"Where to write. Default: {DEFAULT_PATH} at the top of the checkout.",
)
@options.config
@inputs.of_several_builds
def command(budget: str | None, **given: Any) -> None:
    """Write a budget from build folders, or from the log of a full, successful build.

    \b
    Example:
      warnbudget init -p build
      warnbudget init build.log --compiler /opt/rocm/bin/hipcc
      warnbudget init --lane debug=build/debug --lane gcc=build/gcc
    """
    sources, path = inputs.take_lanes(given), new_budget_path(budget)
    if sources[0].is_empty:
        message = "Missing argument 'LOG...': give a log, -p BUILD, or --lane NAME=BUILD."
        if folder := SuggestedBuild(Project.without_budget(path), sources[0]).folder:
            message += f" For example: {spell_command('init', '-p', folder)}"
        raise click.UsageError(message)
    protect(inputs.files_read(sources), [str(path)], any_content=True)
    made = init(sources, path, dry_run=not console.is_file(str(path)), **given)
    console.remarks(made.remarks)
    if console.is_file(str(path)):
        project = Project(find_roots(sources[0].roots, path), None, made.after)
        invocation = Invocation(sources[0], budget_option=budget, project=project)
        console.result(budget_screen.of_new(made, invocation))
    else:
        console.result(emit.new_file(made.after))
