"""warnbudget audit"""

import os
from dataclasses import replace
from typing import Any

import click

from warnbudget.budget.model import Budget
from warnbudget.cli import compiling, console, inputs, options
from warnbudget.compare.audit import Audit, compare
from warnbudget.compile.project import survey_project
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.report.ci import markdown
from warnbudget.report.data import as_json
from warnbudget.report.data import audit as audit_json
from warnbudget.report.html import builds
from warnbudget.report.terminal import audit as audit_terminal
from warnbudget.report.views.invocation import Invocation

_FORMATS = {"json": audit_json.render, "markdown": markdown.of_audit, "html": builds.of_audit}


@click.command("audit", short_help="What changed between two builds, and why.")
@click.argument("logs", nargs=-1, type=options.LOG, metavar="[OLD NEW]")
@click.option("--old-compiler", metavar="NAME|EXE", help="The compiler of OLD, as --compiler is of NEW.")
@compiling.build_options(required=False)
@click.option("--old", metavar="EXE", help="With -p: survey with this. Default: the recorded compiler.")
@click.option("--new", metavar="EXE", help="With -p: and then with this.")
@click.option("--keep", type=click.Path(), metavar="DIR", help="With -p: save old.json and new.json here.")
@options.formats(["terminal", *_FORMATS])
@options.budget
@options.reading
def command(
    old_compiler: str | None,
    old: str | None,
    new: str | None,
    keep: str | None,
    form: str,
    output: str | None,
    budget: str | None,
    **given: Any,
) -> None:
    """Compare two logs or snapshots, or survey a build with two compilers and compare those.

    \b
    Example:
      warnbudget audit old.log new.log --old-compiler clang-22 --compiler clang-23
      warnbudget audit -p build --old clang-22 --new clang-23 --format markdown
    """
    build, logs = compiling.Build.take(given), inputs.Logs(**given)
    surveys = build.path and new and not (logs.logs or logs.compiler or old_compiler)
    if not surveys and (len(logs.logs) != 2 or build.path or old or new or keep):
        raise click.UsageError("give either OLD NEW, or -p BUILD --old EXE --new EXE.")
    current = inputs.optional_budget(budget)
    kept = [os.path.join(keep, name) for name in ("old.json", "new.json")] if keep else []
    console.protect([*logs.logs, build.database_file, inputs.budget_path(budget)], [output, *kept])
    if surveys:
        before, after = _surveyed(build, logs, old, new)
        for snapshot, file in zip((before, after), kept, strict=False):
            console.result(as_json.of_snapshot(snapshot), file)
    else:
        before = replace(logs, logs=logs.logs[:1], compiler=old_compiler).read()
        after = replace(logs, logs=logs.logs[1:]).read()
    audit = compare(before, after, current.budget if current else Budget(), catalogue())
    console.remarks(dict.fromkeys([*before.remarks, *after.remarks]))
    if any(change.cause == "unknown" for change in audit.flags):
        console.remarks(
            ["the old compiler's flags are not known, so neither is the cause. Pass --old-compiler"]
        )
    if form == "terminal":
        ran = replace(logs, logs=(kept or logs.logs)[1:]).invocation(budget, current)
        text = audit_terminal.render(audit, _next_steps(audit, ran), console.use_colour(output))
    else:
        console.remarks(f"incomplete: {reason}" for reason in audit.incomplete_because[:3])
        text = _FORMATS[form](audit)
    console.result(text, output)


def _surveyed(build: compiling.Build, logs: inputs.Logs, *compilers: str | None) -> list[Snapshot]:
    database, recipes = build.database(), [build.recipe(compiler) for compiler in compilers]
    with build.surveyor(logs.roots) as surveyor:
        snapshots = [survey_project(surveyor, database, recipe) for recipe in recipes]
    compiling.exit_if_interrupted(surveyor)
    return snapshots


def _next_steps(audit: Audit, ran: Invocation) -> list[tuple[str, str]]:
    if audit.new.failed and ran.logs and not audit.new.syntax_only:
        return [ran.survey(another_compiler=True)]
    chosen = [change.flag for change in audit.flags if change.cause in ("new-flag", "widened")]
    if not (chosen and ran.logs):
        return []
    return [("Propose suppressions", ran.on_logs("suppress", "--format", "cmake"))]
