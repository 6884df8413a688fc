"""warnbudget parse"""

from dataclasses import replace
from typing import Any

import click

from warnbudget.cli import console, inputs, options
from warnbudget.report.data import as_csv, as_json
from warnbudget.report.terminal import parse as parse_terminal
from warnbudget.support.patterns import Patterns

_FORMATS = {
    "table": parse_terminal.render,
    "json": as_json.of_snapshot,
    "jsonl": as_json.of_sites,
    "csv": as_csv.render,
}


@click.command("parse", short_help="List the sites in logs, or save them as a snapshot.")
@click.option("--flag", "flags", multiple=True, type=options.FLAG, help="Only this flag; repeatable.")
@click.option("--path", "paths", multiple=True, metavar="PATTERN", help="Only these paths; repeatable.")
@click.option(
    "--target", "targets", multiple=True, type=options.TARGET_NAME, help="Only this GPU target; repeatable."
)
@options.formats(_FORMATS)
@options.logs
def command(
    flags: tuple[str, ...],
    paths: tuple[str, ...],
    targets: tuple[str, ...],
    form: str,
    output: str | None,
    **reading: Any,
) -> None:
    """List the sites in logs and snapshots; - is standard input.

    The json format is a snapshot, which every command takes in place of a log.

    \b
    Example:
      warnbudget parse build.log --flag -Wshadow --path 'src/**'
      warnbudget parse build.log.xz --format json -o snapshot.json
    """
    logs = inputs.Logs(**reading)
    console.protect([*logs.logs, inputs.budget_path(None)], [output])
    wanted = Patterns(paths) if paths else None
    snapshot = logs.read()
    console.say_if_incomplete(snapshot)
    if filters := [
        name for name, given in (("--flag", flags), ("--path", paths), ("--target", targets)) if given
    ]:
        sites = (
            site
            for site in snapshot.sites
            if (not flags or site.label in flags)
            and (wanted is None or wanted.match(site.path))
            and (not targets or any(map(site.may_be_on, targets)))
        )
        # A snapshot of a part cannot vouch for the build, but the part's own count is exact.
        narrowed = snapshot.narrowed(sites, " and ".join(filters))
        snapshot = narrowed if form == "json" else replace(snapshot, sites=narrowed.sites)
    console.result(_FORMATS[form](snapshot), output)
