"""warnbudget fix"""

from typing import Any

import click

from warnbudget.cli import compiling, console, help, options
from warnbudget.commands.fix import fix
from warnbudget.project.budget_file import budget_path
from warnbudget.project.inputs import Input
from warnbudget.report.data import fix as fix_json
from warnbudget.report.terminal import fix as fix_screen
from warnbudget.report.views.invocation import Invocation, repeated
from warnbudget.support import files


@click.command(
    "fix", cls=help.Command, short_help="Apply the compiler's fix-its, where trial compiles prove them."
)
@compiling.build_options(required=True)
@click.option(
    "--flag",
    "flags",
    multiple=True,
    type=options.FLAG,
    help="Only this flag, even if suppressed; repeatable.",
)
@click.option("--path", "paths", multiple=True, metavar="PATTERN", help="Edit only these files; repeatable.")
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Prove on this compiler too; repeatable."
)
@compiling.compiler
@click.option("--diff", is_flag=True, help="Print a patch for `git apply`, and edit nothing.")
@click.option("--unsafe", is_flag=True, help="Allow a warning's own fix to change the generated code.")
@options.formats(["terminal", "json"])
@options.budget
@options.root
@options.verbose
def command(
    compiler: str | None, diff: bool, form: str, output: str | None, roots: tuple[str, ...], **given: Any
) -> None:
    """Apply fix-its round by round. Keep an edit only if its warning is gone, no compiler has a new one,
    and the generated code is the same.

    \b
    Example:
      warnbudget fix -p build --with g++
      warnbudget fix -p build --flag -Wparentheses --diff > parentheses.patch
    """
    (build,) = compiling.take_all(given, roots, compiler)
    budget = budget_path(given["budget"])
    files.protect([build.database_file, budget], [output])
    fixing = fix(build, write=not diff, **given)
    console.remarks(fixing.remarks)
    again = repeated("--path", given["paths"]) + repeated("--with", given["compilers"])
    invocation = Invocation(Input.of(build), budget, given["budget"])
    if form == "json":
        console.result(fix_json.render(fixing), output)
    elif not diff:
        console.result(fix_screen.render(fixing, invocation, again), output)
    else:
        console.result(fixing.patch, output)
        console.aside(fix_screen.render(fixing, invocation, again))
