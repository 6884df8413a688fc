"""warnbudget prune"""

import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, help, inputs, options
from warnbudget.commands.prune import prune
from warnbudget.project.warnings.inputs import Input, open_project
from warnbudget.report.data import prune as prune_json
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.terminal import prune as screen
from warnbudget.report.views.invocation import Invocation, repeated
from warnbudget.support.outputs import protect


@click.command("prune", cls=help.Command, short_help="Find suppressions that no longer hide anything.")
@compiling.build_options(required=False, repeatable=True)
@options.lanes
@compiling.compiler
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Judge on this compiler too; repeatable."
)
@click.option(
    "--flag", "flags", multiple=True, type=options.FLAG, help="Only this flag, or this group's; repeatable."
)
@click.option(
    "--write", is_flag=True, help="Remove the entries that no lane needs, and update generated files."
)
@click.option("--pragmas", is_flag=True, help="With --write: remove unused pragmas from the sources too.")
@options.formats(["terminal", "json"])
@options.budget
@options.root
@options.verbose
def command(
    compiler: str | None, form: str, output: str | None, roots: tuple[str, ...], **given: Any
) -> None:
    """Say which suppressions are still needed: -Wno-x options, the budget's entries, and pragmas.

    It compiles without them, on each -p and on each lane of the budget whose folder is here.

    \b
    Example:
      warnbudget prune --write
      warnbudget prune -p debug -p release --with g++ --write --pragmas
    """
    builds = compiling.take_all(given, roots, compiler, or_lanes=True)
    sources = list(map(Input.of, builds))
    project = open_project(given["budget"], sources)
    protect([*inputs.files_read(sources), project.budget_path], [output])
    pruning = prune(*builds, **given)
    console.say_caveats(pruning)
    if saved := pruning.saved:
        console.aside(budget_screen.of_update(saved, screen.of_saving(saved)))
    again = repeated("-p", (str(build.folder) for build in builds[1:]))
    again += repeated("--with", given["compilers"]) + repeated("--flag", given["flags"])
    again += ["--all-lanes"] if given["all_lanes"] else []
    invocation = Invocation(sources[0], project=project, budget_option=given["budget"])
    console.result(
        prune_json.render(pruning) if form == "json" else screen.render(pruning, invocation, again), output
    )
    sys.exit(exits.OK if pruning.complete else exits.INCOMPLETE)
