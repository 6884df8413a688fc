"""warnbudget init"""

import os
from pathlib import Path
from typing import Any

import click

from warnbudget.budget import document, emit
from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.budget.model import Budget
from warnbudget.cli import console, inputs, options
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_absolute
from warnbudget.support.words import count, printable
from warnbudget.verdict.ratchet import first_budget


@click.command("init", short_help="Write a budget from today's counts.")
@click.option(
    "-b",
    "--budget",
    "-o",
    "--output",
    type=click.Path(),
    metavar="FILE",
    help=f"Default: {DEFAULT_PATH} at the top of the checkout.",
)
@click.option("--per-file", is_flag=True, help="Give each file its own count.")
@click.option("--ignore", multiple=True, metavar="PATTERN", help="Paths not to count; repeatable.")
@click.option("--force", is_flag=True, help="Replace an existing budget.")
@options.logs
def command(budget: str | None, per_file: bool, ignore: tuple[str, ...], force: bool, **reading: Any) -> None:
    """Write a budget from the log of a full, successful build.

    \b
    Example:
      warnbudget init build.log --compiler /opt/rocm/bin/hipcc
    """
    logs = inputs.Logs(**reading)
    path = inputs.budget_path(budget) or Path(os.path.relpath(files.project_top() / DEFAULT_PATH))
    console.protect(logs.logs, [str(path)])
    if os.path.lexists(path) and not force and console.is_file(str(path)):
        raise WarnbudgetError(f"{path} exists. `warnbudget update` lowers it, and --force replaces it.")
    snapshot = logs.read()
    made = first_budget(snapshot, per_file, ignore)
    text = emit.new_file(made)
    document.parse(text.encode(), path, catalogue())  # Never write what `check` would refuse.
    console.result(text, str(path))
    console.remarks([*snapshot.remarks, *_advice(made, snapshot, per_file)])
    if console.is_file(str(path)):
        total = sum(allowance.total for allowance in made.flags.values())
        console.result(
            f"Wrote {printable(str(path))}: {count(total, 'site')} of {count(len(made.flags), 'flag')}\n"
        )


def _advice(budget: Budget, snapshot: Snapshot, per_file: bool) -> list[str]:
    advice = []
    if catalogue().flags_of(budget.compiler) is None:
        named = budget.compiler
        lack = f"the flags of {named.name} are not catalogued" if named else "the log names no compiler"
        advice.append(
            f"{lack}. The budget gates all the same; with --compiler EXE it could also tell a new "
            "compiler's flags from new warnings in your code"
        )
    if budget.units is None:
        advice.append(
            "the log does not show which files were compiled, so a partial build will not be noticed"
        )
    if snapshot.syntax_only:
        advice.append(
            "the survey was syntax-only, so back-end warnings are not counted; survey --codegen counts them"
        )
    if per_file and any(is_absolute(site.path or "") for site in budget.counted(snapshot.sites)):
        advice.append("some paths are absolute and will not match in another checkout; pass --root")
    return advice
