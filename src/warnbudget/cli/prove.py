"""warnbudget prove"""

import logging
import sys
from typing import Any

import click

from warnbudget.cli import compiling, console, exits, help, options
from warnbudget.commands.prove import DIFFERS, SAME, UNPROVED, prove
from warnbudget.project.root import find_budget
from warnbudget.report.ci import prove_summary
from warnbudget.report.data import prove as prove_json
from warnbudget.report.terminal import prove as prove_screen
from warnbudget.support.outputs import protect

_EXIT_CODES = {SAME: exits.OK, DIFFERS: exits.FAILED, UNPROVED: exits.INCOMPLETE}


@click.command("prove", cls=help.Command, short_help="Check that a change does nothing but remove warnings.")
@click.option("--since", metavar="REF", help="Compare with the merge base of this branch. Default: HEAD.")
@click.option(
    "--patch",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Prove this unified diff against the work tree, without applying it. `-` reads stdin.",
)
@compiling.build_options(required=False, repeatable=True)
@options.lanes
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Prove on this compiler too; repeatable."
)
@compiling.compiler
@options.formats(["terminal", "json", "markdown"])
@options.budget
@options.root
@options.verbose
def command(
    patch: str | None,
    compiler: str | None,
    form: str,
    output: str | None,
    roots: tuple[str, ...],
    **given: Any,
) -> None:
    """Compile each lane with and without a change, and compare the warnings and the generated code. The
    change can be anyone's: yours, clang-tidy's or a patch. With -v it shows how the code differs.

    \b
    Example:
      warnbudget prove
      warnbudget prove --since origin/main --format markdown
      warnbudget prove -p build --patch cleanup.patch

    \b
    Exit codes: 0 the same code and no new warning, 1 something differs,
    4 no lane compiled some changed line.
    """
    builds = compiling.take_all(given, roots, compiler, or_lanes=True)
    databases = [build.database_file for build in builds if build.path]
    protect([*databases, find_budget(given["budget"]), patch], [output])
    proof = prove(*builds, patch=sys.stdin.buffer.read() if patch == "-" else patch, **given)
    console.remarks(proof.remarks)
    with_diffs = logging.getLogger("warnbudget").isEnabledFor(logging.DEBUG)
    if form == "json":
        console.result(prove_json.render(proof, with_diffs), output)
    elif form == "markdown":
        console.result(prove_summary.render(proof), output)
    else:
        console.result(prove_screen.render(proof, with_diffs, console.use_colour(output)), output)
    raise click.exceptions.Exit(_EXIT_CODES[proof.status])
