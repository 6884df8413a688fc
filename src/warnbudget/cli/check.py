"""warnbudget check"""

import functools
import importlib
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import click

from warnbudget.cli import console, exits, inputs, options
from warnbudget.model.shipped import catalogue
from warnbudget.report.terminal import check as check_terminal
from warnbudget.report.views.gate import Gate
from warnbudget.support.errors import WarnbudgetError
from warnbudget.verdict import model
from warnbudget.verdict.judge import judge

TERMINAL = "terminal"
# By name, so that only the formats in use are imported.
_REPORTS = {
    TERMINAL: "terminal.check:render",
    "json": "data.check:render",
    "github": "ci.github:render",
    "markdown": "ci.markdown:of_check",
    "sarif": "ci.sarif:render",
    "gitlab": "ci.gitlab:render",
    "junit": "ci.junit:render",
    "html": "html.builds:of_check",
}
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
    if name not in _REPORTS or not file:
        raise ValueError(f"'{text}' must be NAME=FILE, with NAME one of {', '.join(_REPORTS)}")
    return name, file


@click.command("check", short_help="The gate: fail when a flag is over its budget.")
@click.option("--strict", is_flag=True, help="Also fail when the budget could be lower.")
@click.option("--allow-incomplete", is_flag=True, help="Pass an incomplete log if nothing in it is over.")
@click.option("--target", type=options.TARGET_NAME, help="Count only this GPU target's sites.")
@click.option("--tee", is_flag=True, help="Show the log while reading it.")
@click.option("--since", metavar="REF", help="Name the sites on lines changed since this git ref.")
@click.option(
    "--baseline",
    multiple=True,
    type=options.LOG,
    metavar="OLD",
    help="Name the sites not in this log or snapshot.",
)
@click.option("--fail-on-new", is_flag=True, help="With --baseline or --since, fail on any new site.")
@options.formats(_REPORTS)
@click.option(
    "--report",
    "reports",
    multiple=True,
    type=options.Parsed("NAME=FILE", _report),
    help="Also write this format; repeatable.",
)
@options.budget
@options.logs
def command(
    tee: bool,
    since: str | None,
    baseline: tuple[str, ...],
    form: str,
    output: str | None,
    reports: tuple[tuple[str, str], ...],
    budget: str | None,
    strict: bool,
    allow_incomplete: bool,
    target: str | None,
    fail_on_new: bool,
    **reading: Any,
) -> None:
    """Compare the sites of each flag with the budget.

    Exits 0 within budget, 1 over it, 3 for an avalanche from a new compiler, and 4 when the log cannot vouch
    for the build.

    \b
    Example:
      warnbudget check build.log --since origin/main --report sarif=out.sarif
      ninja -C build 2>&1 | warnbudget check - --tee
    """
    if fail_on_new and not (baseline or since):
        raise click.UsageError("--fail-on-new needs --baseline OLD or --since REF.")
    logs = inputs.Logs(**reading)
    current = inputs.required_budget(budget)
    console.protect([*logs.logs, *baseline, current.path], [output, *(file for _, file in reports)])
    # These come first so that a mistake in them shows before the build is read, which can take hours.
    novelty = None
    if since is not None or baseline:
        from warnbudget.cli.novelty import Novelty

        novelty = Novelty(since, replace(logs, logs=baseline, compiler=None))
    stream = sys.stdout if form == TERMINAL or console.is_file(output) else sys.stderr
    snapshot = logs.read(functools.partial(console.write, stream) if tee else None)
    today = date.today()
    verdict = judge(
        snapshot,
        current.budget,
        catalogue(),
        today,
        strict=strict,
        allow_incomplete=allow_incomplete,
        target=target,
        new_sites=novelty.new_sites(snapshot) if novelty else None,
        fail_on_new=fail_on_new,
    )
    gate = Gate(verdict, logs.invocation(budget, current), today)
    if novelty and novelty.changes:
        gate = replace(gate, since=None if baseline else since, distance=novelty.changes.distance)
    _explain(gate)
    _write(gate, form, output, reports)
    sys.exit(_EXITS[verdict.status])


def _write(gate: Gate, form: str, output: str | None, reports: Sequence[tuple[str, str]]) -> None:
    for name, file in reports:
        try:
            console.result(_rendered(name, gate), file)
        except WarnbudgetError as error:  # A report never changes the exit code.
            console.complain(str(error))
    remarks = console.remarks_text(_remarks(gate))
    console.aside(remarks)
    if form == TERMINAL:
        room = max(check_terminal.MOST_LINES - remarks.count("\n"), 24)
        console.result(check_terminal.render(gate, console.use_colour(output), room), output)
    else:
        console.result(_rendered(form, gate), output)
    if console.is_file(output):
        console.remarks([f"{gate.title}  {gate.summary}"])


def _rendered(name: str, gate: Gate) -> str:
    module, function = _REPORTS[name].split(":")
    return str(getattr(importlib.import_module(f"warnbudget.report.{module}"), function)(gate))


def _remarks(gate: Gate) -> list[str]:
    verdict = gate.verdict
    remarks = [*verdict.snapshot.remarks, *verdict.remarks]
    if verdict.status == model.PASS:
        remarks += [f"allowed: {reason}" for reason in verdict.incomplete_because]
    if verdict.another_compiler and not verdict.over and verdict.budget.compiler:
        remarks.append(f"the log is not from the budget's {verdict.budget.compiler.name}")
    if len(remarks) > _MOST_REMARKS and not _log.isEnabledFor(logging.DEBUG):
        return [*remarks[:_MOST_REMARKS], f"{len(remarks) - _MOST_REMARKS:,} more remarks; -v shows them"]
    return remarks


def _explain(gate: Gate) -> None:
    verdict = gate.verdict
    counted = sum(len(result.sites) for result in verdict.flags)
    _log.debug("%d of %d sites count, after `ignore` and --target", counted, len(verdict.snapshot.sites))
    _log.debug(
        "there is %s sign of a compiler other than the budget's", "a" if verdict.another_compiler else "no"
    )
    for result in verdict.flags:
        outcome = f"over by {result.excess}, cause {result.cause}" if result.overruns else "within budget"
        _log.debug("%s: %d sites, budget %d: %s", result.flag, len(result.sites), result.budget, outcome)
    policy = verdict.budget.avalanche
    _log.debug(
        "status %s; an avalanche is %d sites or %d lines not caused by code",
        verdict.status,
        policy.sites,
        policy.occurrences,
    )
