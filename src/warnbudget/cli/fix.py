"""warnbudget fix"""

import logging
from typing import Any

import click

from warnbudget.cli import compiling, console, help, options
from warnbudget.commands.fix import fix
from warnbudget.project.warnings.inputs import Input, open_project
from warnbudget.report.data import fix as fix_json
from warnbudget.report.terminal import fix as fix_screen
from warnbudget.report.views.advice.after_fix import FixOptions, after_fix
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.outputs import protect


@click.command("fix", cls=help.Command, short_help="Fix warnings, and keep only the edits that are proved.")
@click.option(
    "--flag",
    "flags",
    multiple=True,
    type=options.FLAG,
    help="Fix only this flag or group, even if it is suppressed; repeatable.",
)
@click.option("--path", "paths", multiple=True, metavar="PATTERN", help="Edit only these files; repeatable.")
@click.option("--diff", is_flag=True, help="Print a patch for `git apply`, and edit nothing.")
@click.option(
    "--macro-in",
    type=click.Path(),
    metavar="HEADER",
    help="Define a macro for clang's attributes in this header, and use it in the edits.",
)
@click.option(
    "--no-format",
    "format_lines",
    flag_value=False,
    default=True,
    help="Do not run the project's clang-format on the changed lines.",
)
@click.option(
    "--keep-going",
    is_flag=True,
    help="Pass over files that do not compile, and edit nothing that they include.",
)
@click.option("--unsafe", is_flag=True, help="Allow a warning's own fix-it to change the generated code.")
@compiling.build_options(required=False, repeatable=True)
@options.lanes
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Prove on this compiler too; repeatable."
)
@compiling.compiler
@options.formats(["terminal", "json"])
@options.budget
@options.root
@options.verbose
def command(
    compiler: str | None, diff: bool, form: str, output: str | None, roots: tuple[str, ...], **given: Any
) -> None:
    """Apply the compiler's fix-its. With --flag, also write casts, `override` and the edits for unused
    parameters. An edit is kept only if its warning is gone, no lane has a new one, and the generated code is
    the same. With -v it shows how a refused edit would change the code.

    \b
    Example:
      warnbudget fix
      warnbudget fix --flag -Wconversion --diff > casts.patch
      warnbudget fix -p build --with g++ --flag -Wlifetime-safety-all --macro-in include/config.h
    """
    builds = compiling.take_all(given, roots, compiler, or_lanes=True)
    project = open_project(given["budget"], builds)
    databases = [build.database_file for build in builds if build.path]
    protect([*databases, project.budget_path, given["macro_in"]], [output])
    fixing = fix(builds, write=not diff, notify=lambda notice: console.remarks([notice]), **given)
    console.remarks(fixing.remarks)
    with_diffs = logging.getLogger("warnbudget").isEnabledFor(logging.DEBUG)
    if form == "json":
        console.result(fix_json.render(fixing, with_diffs), output)
        return
    invocations = [
        Invocation(Input.of(build), project=project, budget_option=given["budget"]) for build in builds
    ]
    steps = after_fix(fixing, invocations, FixOptions(**{name: given[name] for name in FixOptions._fields}))
    screen = fix_screen.render(fixing, steps, with_diffs)
    if diff:
        console.result(fixing.patch, output)
        console.aside(screen)
    else:
        console.result(screen, output)
