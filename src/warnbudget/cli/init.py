"""warnbudget init"""

from typing import Any

import click

from warnbudget.budget import emit
from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.budget.model import DEFAULT_CONFIG
from warnbudget.cli import console, help, inputs, options
from warnbudget.commands.init import init
from warnbudget.project.budget_file import new_budget_path
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.support.files import protect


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
    help=f"Default: {DEFAULT_PATH} at the top of the checkout.",
)
@options.config
@inputs.of_one_build
def command(budget: str | None, **given: Any) -> None:
    """Write a budget from a build tree, or from the log of a full, successful build.

    \b
    Example:
      warnbudget init -p build
      warnbudget init build.log --compiler /opt/rocm/bin/hipcc
      warnbudget init -p build-gcc --config gcc-debug
    """
    source, path = inputs.take_required(given), new_budget_path(budget)
    protect(inputs.files_read([source]), [str(path)])
    made = init(source, path, dry_run=not console.is_file(str(path)), **given)
    console.remarks(made.remarks)
    if console.is_file(str(path)):
        console.result(budget_screen.of_new(made, source.config or DEFAULT_CONFIG))
    else:
        console.result(emit.new_file(made.after))
