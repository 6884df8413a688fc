"""warnbudget parse"""

from dataclasses import replace
from typing import Any

import click

from warnbudget.cli import console, help, inputs, options
from warnbudget.commands.parse import NO_OWNER, select_sites
from warnbudget.project.project import Project
from warnbudget.project.root import find_budget
from warnbudget.project.warnings.grouping import GROUPINGS
from warnbudget.report.data import parse as parse_data
from warnbudget.report.terminal import parse as parse_terminal
from warnbudget.support.outputs import protect
from warnbudget.support.patterns import Patterns

_FORMATS = {
    "table": parse_terminal.render,
    "json": parse_data.json,
    "jsonl": parse_data.jsonl,
    "csv": parse_data.csv,
    "gcc": parse_data.gcc,
}


def _pattern(text: str) -> str:
    """Refuse a bad pattern now, before a long log is read."""
    Patterns([text])
    return text


@click.command(
    "parse", cls=help.Command, short_help="List or sum the sites in logs, or save them as a snapshot."
)
@click.option("--flag", "flags", multiple=True, type=options.FLAG, help="Only this flag; repeatable.")
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=options.Parsed("pattern", _pattern),
    help="Only these paths; repeatable.",
)
@click.option(
    "--target", "targets", multiple=True, type=options.TARGET_NAME, help="Only this GPU target; repeatable."
)
@click.option(
    "--owner",
    "owners",
    multiple=True,
    metavar="NAME",
    help=f"Only the files of this owner in CODEOWNERS, or of {NO_OWNER}; repeatable.",
)
@click.option("--by", type=click.Choice(list(GROUPINGS)), help="Sum the sites instead of listing them.")
@click.option(
    "--newest-wins",
    is_flag=True,
    help="The logs are in time order, and a unit's later result replaces its earlier one.",
)
@options.formats(_FORMATS)
@inputs.of_one_build
def command(
    flags: tuple[str, ...],
    paths: tuple[str, ...],
    targets: tuple[str, ...],
    owners: tuple[str, ...],
    by: str | None,
    newest_wins: bool,
    form: str,
    output: str | None,
    **reading: Any,
) -> None:
    """List the sites in logs, snapshots or a build folder; - is standard input.

    The json format is a snapshot, which every command takes in place of a log. The gcc format is for an
    editor's error list.

    \b
    Example:
      warnbudget parse build.log --flag -Wshadow --path 'src/**'
      warnbudget parse -p build --by owner
      warnbudget parse build.log.xz --format json -o snapshot.json
    """
    if by and form == "gcc":
        raise click.UsageError("--by gives sums, and --format gcc holds only sites. Use table, json or csv.")
    source = inputs.take_required(reading)
    protect([*inputs.files_read([source]), find_budget(None)], [output])
    if source.has_folder:  # The budget may say which compiler and environment this folder needs.
        source = replace(source, project=Project.open_if_readable(None, source.roots, required=False))
    snapshot = source.read(newest_wins=newest_wins)
    console.say_caveats(snapshot)
    selection = select_sites(
        snapshot, flags=flags, paths=paths, targets=targets, owners=owners, by=by, roots=source.roots
    )
    console.remarks(selection.remarks)
    console.result(_FORMATS[form](selection), output)
