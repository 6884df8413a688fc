"""warnbudget survey"""

import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, help, options
from warnbudget.commands.survey import did_all_it_was_asked, survey
from warnbudget.compile.session import Interrupted
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.snapshot_json import parse_shard
from warnbudget.project.root import find_budget
from warnbudget.report.data import as_json
from warnbudget.report.terminal import parse as parse_terminal
from warnbudget.support.outputs import protect


@click.command(
    "survey", cls=help.Command, short_help="Compile with -Werror off, and save the warnings as a snapshot."
)
@compiling.build_options(required=False)
@compiling.compiler
@click.option(
    "--path", "paths", multiple=True, metavar="PATTERN", help="Only these source files; repeatable."
)
@click.option(
    "--shard",
    type=options.Parsed("I/N", parse_shard),
    help="Split the files into N parts, and compile only part I.",
)
@click.option("--unsuppressed", is_flag=True, help="Also show what -Wno-x, mapping files and pragmas hide.")
@click.option("--since", metavar="REF", help="Also record exactly which sites are new since this git ref.")
@options.budget
@options.config
@options.formats(["json"])
@options.root
@options.verbose
def command(
    compiler: str | None,
    paths: tuple[str, ...],
    shard: tuple[int, int] | None,
    unsuppressed: bool,
    output: str | None,
    roots: tuple[str, ...],
    config: str | None,
    since: str | None,
    budget: str | None,
    **given: Any,
) -> None:
    """Run the commands of compile_commands.json with no warning fatal, and save all the sites.

    Nothing is written in the build or the source tree. It runs what the database says, so use a database that
    you would build. Exits 4, with the snapshot written, when a file does not compile.

    \b
    Example:
      warnbudget survey --config debug --since origin/main -o debug.json
      warnbudget survey -p build --compiler clang-23 -o survey.json
    """
    [build] = compiling.take_all(given, roots, compiler, or_lanes=True)
    protect([build.database_file if build.path else None, find_budget(budget)], [output])
    try:
        snapshot = survey(build, paths, shard, unsuppressed, config=config, since=since, budget=budget)
    except Interrupted as stop:
        _write(stop.gathered, output)
        raise
    _write(snapshot, output)
    sys.exit(exits.OK if did_all_it_was_asked(snapshot) else exits.INCOMPLETE)


def _write(snapshot: Snapshot, output: str | None) -> None:
    console.result(as_json.of_snapshot(snapshot), output)
    console.say_caveats(snapshot)
    console.remarks([parse_terminal.totals(snapshot)])
