"""warnbudget check"""

import contextlib
import functools
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from warnbudget.cli import console, exits, help, inputs, options
from warnbudget.commands.check import check
from warnbudget.project.root import find_budget
from warnbudget.report import formats
from warnbudget.report.terminal.check import layout as check_screen
from warnbudget.report.terminal.check.layout import MOST_LINES
from warnbudget.report.views.check import headline
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.outputs import protect
from warnbudget.verdict import model

_EXITS = {
    model.PASS: exits.OK,
    model.OVER: exits.FAILED,
    model.AVALANCHE: exits.AVALANCHE,
    model.INCOMPLETE: exits.INCOMPLETE,
}
_MOST_REMARKS = 4
_log = logging.getLogger(__name__)


def _report(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if name not in formats.OF_CHECK or not file:
        raise ValueError(f"'{text}' must be NAME=FILE, with NAME one of {', '.join(formats.OF_CHECK)}")
    return name, file


@click.command("check", cls=help.Command, short_help="Fail when a flag has more warnings than its budget.")
@click.option("--strict", is_flag=True, help="Also fail when the budget could be lower.")
@click.option(
    "--allow-incomplete", is_flag=True, help="Exit 0 for an incomplete log if nothing in it is over."
)
@click.option("--target", type=options.TARGET_NAME, help="Count only this GPU target's sites.")
@click.option(
    "--since",
    metavar="REF",
    help="Name the sites that are new since this git ref. A log gives only suspects.",
)
@click.option(
    "--baseline",
    multiple=True,
    type=options.LOG,
    metavar="OLD",
    help="Name the sites that this older log or snapshot does not have.",
)
@click.option("--fail-on-new", is_flag=True, help="With --baseline or --since, fail on any new site.")
@click.option("--fail-on-raise", is_flag=True, help="With --since, fail if the change loosens the budget.")
@options.formats(formats.OF_CHECK)
@click.option(
    "--report",
    "reports",
    multiple=True,
    type=options.Parsed("NAME=FILE", _report),
    help="Also write a report, such as sarif=out.sarif; repeatable.",
)
@click.option("--tee", is_flag=True, help="Show the log while reading it.")
@inputs.of_lanes
def command(
    tee: bool,
    form: str,
    output: str | None,
    reports: tuple[tuple[str, str], ...],
    budget: str | None,
    **given: Any,
) -> None:
    """Compare the sites of each flag with the budget.

    With no input, it checks each lane whose build folder is here. Exits 0 within budget, 1 over it, 3 for an
    avalanche of warnings from a new compiler, and 4 when the input proves too little.

    \b
    Example:
      warnbudget check
      warnbudget check --since origin/main
      ninja -C build 2>&1 | warnbudget check - --tee --report sarif=out.sarif
      warnbudget check debug.json release.json --all-lanes
    """
    sources = inputs.take_lanes(given)
    read = [*inputs.files_read(sources), *given["baseline"], find_budget(budget)]
    protect(read, [output, *(file for _, file in reports)])
    if tee:
        stream = sys.stdout if form == formats.TERMINAL or console.is_file(output) else sys.stderr
        show = functools.partial(console.write, stream)
        sources = [replace(source, tee=show, progress=contextlib.nullcontext) for source in sources]
    view = CheckView.of(check(*sources, budget=budget, **given), budget)
    _write(view, form, output, reports)
    sys.exit(_EXITS[view.status])


def _write(view: CheckView, form: str, output: str | None, reports: Sequence[tuple[str, str]]) -> None:
    for name, file in reports:
        try:
            console.result(formats.render(name, view), file)
        except WarnbudgetError as error:  # A report never changes the exit code.
            console.complain(str(error))
    said = headline.remarks(view)
    if len(said) > _MOST_REMARKS and not _log.isEnabledFor(logging.DEBUG):
        said = [*said[:_MOST_REMARKS], f"{len(said) - _MOST_REMARKS:,} more remarks; -v shows them"]
    remarks = console.remarks_text(said)
    console.aside(remarks)
    if form == formats.TERMINAL:
        room = max(MOST_LINES - remarks.count("\n"), 28)
        console.result(check_screen.render(view, console.use_colour(output), room), output)
    else:
        console.result(formats.render(form, view), output)
    if console.is_file(output):
        console.remarks([f"{headline.title(view)}  {headline.summary(view)}"])
