"""warnbudget bump"""

import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, help, options
from warnbudget.commands.bump import bump
from warnbudget.project.root import find_budget
from warnbudget.report.ci import bump_summary
from warnbudget.report.data import bump as bump_json
from warnbudget.report.terminal import bump as bump_screen
from warnbudget.support.outputs import protect


@click.command("bump", cls=help.Command, short_help="Move to a new compiler, with every lane still building.")
@click.argument("compiler", required=False, metavar="[EXE]")
@options.reason_and_date(required=True)
@click.option("--add", is_flag=True, help="Keep each lane as it is, and add one for the new compiler.")
@click.option(
    "--silence", multiple=True, type=options.FLAG, help="Silence this flag and do not count it; repeatable."
)
@click.option("--dry-run", is_flag=True, help="Show the changes and write nothing.")
@options.formats(["terminal", "json", "markdown"])
@options.budget
@options.lanes
@options.root
@options.verbose
@compiling.build_options(required=False, repeatable=True)
def command(
    compiler: str | None, form: str, output: str | None, roots: tuple[str, ...], **given: Any
) -> None:
    """Move the budget to the compiler EXE, and keep every lane building.

    It takes the lanes that have the previous compiler, and records what EXE prints there. New warnings get a
    budget, and the generated file lets them through -Werror. Without EXE, it moves each lane whose build
    folder now has another compiler. It exits 1 if the code, and not the compiler, added warnings.

    \b
    Example:
      warnbudget bump clang++-23 --reason "LLVM 23"
      warnbudget bump --reason "ROCm 7.1" --format markdown -o pull-request.md
    """
    builds = compiling.take_all(given, roots, or_lanes=True)
    protect(
        [find_budget(given["budget"]), *(build.database_file for build in builds if build.path)], [output]
    )
    result = bump(compiler, builds=builds, **given)
    console.remarks(result.remarks)
    if form == "terminal":
        console.result(bump_screen.render(result, given["budget"], console.use_colour(output)), output)
    else:
        console.result((bump_json if form == "json" else bump_summary).render(result), output)
    sys.exit(exits.FAILED if result.refused else exits.OK)
