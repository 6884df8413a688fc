"""warnbudget prune"""

import sys
from dataclasses import replace
from typing import Any

import click

from warnbudget.budget import edit
from warnbudget.budget.model import Budget
from warnbudget.cli import compiling, console, exits, inputs, options
from warnbudget.compile.project import main_compiler
from warnbudget.model.shipped import catalogue
from warnbudget.report.data import prune as prune_json
from warnbudget.report.terminal import budget as budget_terminal
from warnbudget.report.terminal import prune as prune_terminal
from warnbudget.suppressions.prune import prune, require_no_older


@click.command("prune", short_help="Find suppressions that no longer hide anything.")
@compiling.build_options(required=True)
@click.option("--compiler", metavar="EXE", help="Default: the one that each command records.")
@click.option("--write", is_flag=True, help="Remove the unused entries from the budget.")
@options.formats(["terminal", "json"])
@options.budget
@options.root
@options.verbose
def command(
    compiler: str | None,
    write: bool,
    form: str,
    output: str | None,
    budget: str | None,
    roots: tuple[str, ...],
    **given: Any,
) -> None:
    """Survey with every -Wno-x of the build and the budget undone, and say which are still needed.

    \b
    Example:
      warnbudget prune -p build --write
    """
    build = compiling.Build.take(given)
    current = inputs.required_budget(budget) if write else inputs.optional_budget(budget)
    console.protect([build.database_file, inputs.budget_path(budget)], [output])
    recorded = current.budget if current else Budget()
    database, recipe = build.database(), build.recipe(compiler)
    if write:
        require_no_older(main_compiler(database.entries, recipe), recorded, catalogue())
    with build.surveyor(roots) as surveyor:
        pruning = prune(surveyor, database, recipe, recorded, catalogue())
    compiling.exit_if_interrupted(surveyor)
    console.say_if_incomplete(pruning.survey)
    removed = pruning.removable if write else []
    if removed and current:
        wanted = replace(
            recorded, suppress={flag: each for flag, each in recorded.suppress.items() if flag not in removed}
        )
        edit.save(current, current.lanes.having(wanted), catalogue())
        outcome = f"Updated {current.path}. Generate your suppression files again."
        console.aside(budget_terminal.render(recorded, wanted, outcome))
    console.result(
        prune_json.render(pruning, removed) if form == "json" else prune_terminal.render(pruning),
        output,
    )
    sys.exit(exits.OK if pruning.survey.complete else exits.INCOMPLETE)
