"""warnbudget prune"""

import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, help, options
from warnbudget.commands.prune import prune
from warnbudget.project.budget_file import budget_path
from warnbudget.project.inputs import Input
from warnbudget.report.data import prune as prune_json
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.terminal import prune as screen
from warnbudget.report.views.invocation import Invocation, repeated
from warnbudget.support import files


@click.command("prune", cls=help.Command, short_help="Find suppressions that no longer hide anything.")
@compiling.build_options(required=True, repeatable=True)
@compiling.compiler
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Judge on this compiler too; repeatable."
)
@click.option(
    "--flag", "flags", multiple=True, type=options.FLAG, help="Only this flag, or this group's; repeatable."
)
@click.option("--write", is_flag=True, help="Remove from the budget the entries that no lane needs.")
@click.option("--pragmas", is_flag=True, help="With --write: remove such pragmas from the sources too.")
@options.formats(["terminal", "json"])
@options.budget
@options.root
@options.verbose
def command(
    compiler: str | None, form: str, output: str | None, roots: tuple[str, ...], **given: Any
) -> None:
    """Compile without the build's -Wno-x options, the budget's suppressions and the sources' pragmas, and say
    which are still needed.

    \b
    Example:
      warnbudget prune -p build
      warnbudget prune -p debug -p release --with g++ --write --pragmas
    """
    builds, budget = compiling.take_all(given, roots, compiler), budget_path(given["budget"])
    files.protect([*(build.database_file for build in builds), budget], [output])
    pruning = prune(*builds, **given)
    console.say_caveats(pruning)
    if saved := pruning.saved:
        outcome = f"Updated {saved.path}. Generate your suppression files again."
        console.aside(budget_screen.of_update(saved, outcome))
    invocation = Invocation(Input.of(builds[0]), budget, given["budget"])
    again = repeated("-p", (str(build.path) for build in builds[1:])) + repeated("--with", given["compilers"])
    again += repeated("--flag", given["flags"])
    console.result(
        prune_json.render(pruning) if form == "json" else screen.render(pruning, invocation, again), output
    )
    sys.exit(exits.OK if pruning.complete else exits.INCOMPLETE)
