"""warnbudget audit"""

import os
from dataclasses import replace
from typing import Any

import click

from warnbudget.cli import compiling, console, help, inputs, options
from warnbudget.commands.audit import audit
from warnbudget.project.project import Project
from warnbudget.project.root import find_budget
from warnbudget.report.ci import audit_summary
from warnbudget.report.data import as_json
from warnbudget.report.data import audit as audit_json
from warnbudget.report.terminal import audit as audit_screen
from warnbudget.report.views import audit as view
from warnbudget.report.views.advice.after_audit import after_audit
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.outputs import protect


@click.command("audit", cls=help.Command, short_help="Compare the warnings of two builds or two compilers.")
@click.argument("logs", nargs=-1, type=options.LOG, metavar="[OLD NEW]")
@click.option(
    "--old-compiler", metavar="NAME|EXE", help="The compiler that wrote OLD. --compiler names that of NEW."
)
@click.option("--old", metavar="EXE", help="With -p: the old compiler. Default: the one in the database.")
@click.option("--new", metavar="EXE", help="With -p: the new compiler.")
@click.option("--keep", type=click.Path(), metavar="DIR", help="With -p: save old.json and new.json here.")
@options.formats(["terminal", "json", "markdown", "html"])
@options.budget
@options.reading
@compiling.build_options(required=False)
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
    both = inputs.take(given)
    project = Project.open(budget, both.roots)
    both = replace(both, project=project)
    if both.build and new and not (both.logs or both.compiler or old_compiler):
        before, after = replace(both, compiler=old), replace(both, compiler=new)
    elif len(both.logs) == 2 and not (both.build or old or new or keep):
        before, after = (
            replace(both, logs=both.logs[:1], compiler=old_compiler),
            replace(both, logs=both.logs[1:]),
        )
    else:
        raise click.UsageError("give either OLD NEW, or -p BUILD --old EXE --new EXE.")
    kept = [os.path.join(keep, name) for name in ("old.json", "new.json")] if keep else []
    protect([*inputs.files_read([both]), find_budget(budget)], [output, *kept])
    result = audit(before, after, budget)
    for snapshot, file in zip((result.old, result.new), kept, strict=False):
        console.result(as_json.of_snapshot(snapshot), file)
    console.remarks(view.remarks(result))
    if form != "terminal":
        console.remarks(f"incomplete: {reason}" for reason in result.incomplete_because[:3])
    ran = Invocation(after, project=project, budget_option=budget, compiler=result.new.compiler)
    if form == "terminal":
        text = audit_screen.render(result, after_audit(result, ran), console.use_colour(output))
    elif form == "html":
        from warnbudget.report.html import audit as audit_page

        text = audit_page.render(result, ran, Invocation(before, project=project).inputs)
    else:
        text = audit_json.render(result) if form == "json" else audit_summary.render(result, ran)
    console.result(text, output)
