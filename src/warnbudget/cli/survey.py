"""warnbudget survey"""

import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, inputs, options
from warnbudget.compile.project import survey_project
from warnbudget.model.snapshot_json import parse_shard
from warnbudget.report.data import as_json
from warnbudget.report.terminal import parse as parse_terminal


@click.command("survey", short_help="Recompile with -Werror off, into a snapshot.")
@compiling.build_options(required=True)
@click.option("--compiler", metavar="EXE", help="Default: the one that each command records.")
@click.option(
    "--path", "paths", multiple=True, metavar="PATTERN", help="Only these source files; repeatable."
)
@click.option("--shard", type=options.Parsed("I/N", parse_shard), help="Only the Ith of N parts.")
@options.formats(["json"])
@options.root
@options.verbose
def command(
    compiler: str | None,
    paths: tuple[str, ...],
    shard: tuple[int, int] | None,
    output: str | None,
    roots: tuple[str, ...],
    **given: Any,
) -> None:
    """Run the commands of compile_commands.json with no warning fatal, and save all the sites.

    Nothing is written in the build or the source tree. It runs what the database says, so use a database that
    you would build. Exits 4, with the snapshot written, when a file does not compile.

    \b
    Example:
      warnbudget survey -p build --compiler clang-23 -o survey.json
    """
    build = compiling.Build.take(given)
    console.protect([build.database_file, inputs.budget_path(None)], [output])
    database, recipe = build.database(), build.recipe(compiler)
    with build.surveyor(roots) as surveyor:
        snapshot = survey_project(surveyor, database, recipe, paths, shard)
        console.result(as_json.of_snapshot(snapshot), output)
    console.say_if_incomplete(snapshot)
    console.remarks([parse_terminal.totals(snapshot)])
    compiling.exit_if_interrupted(surveyor)
    # Narrowing and sharding were asked for; only a file that failed is a shortfall.
    sys.exit(exits.INCOMPLETE if len(snapshot.problems) > bool(paths) else exits.OK)
