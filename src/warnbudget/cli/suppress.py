"""warnbudget suppress"""

import sys
from typing import Any

import click

from warnbudget.cli import console, exits, help, inputs, options
from warnbudget.commands.suppress import LANGUAGES, MODES, SCOPES, Suppressions, suppress
from warnbudget.project.budget_file import budget_path
from warnbudget.project.inputs import Input
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.terminal import suppress as screen
from warnbudget.report.views.invocation import Invocation
from warnbudget.support import files
from warnbudget.suppressions.formats.table import DEFAULT, SYNTAXES

_NOT_IN_PLACE = ("mode", "scope", "save", "demote_budgeted", "language", "verify", "verify_all")


@click.command(
    "suppress", cls=help.Command, short_help="Propose suppressions, or render those in the budget."
)
@click.option(
    "--flag", "flags", multiple=True, type=options.FLAG, help="This flag, whatever caused it; repeatable."
)
@click.option("--all", "everything", is_flag=True, help="Every flag in the log.")
@click.option(
    "--mode", type=click.Choice(MODES), help="-Wno-x (the default), or -Wno-error=x, which is still counted."
)
@click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="Silence everywhere (the default, but for mappings), or where it warns today.",
)
@click.option("--save", is_flag=True, help="Record the proposal in the budget; needs --reason.")
@options.justification
@click.option(
    "--demote-budgeted", is_flag=True, help="Also -Wno-error=x for each flag with a budget on any lane."
)
@options.formats(SYNTAXES)
@click.option(
    "--language", type=click.Choice(LANGUAGES), help="Make a list of flags that gcc takes in this one."
)
@click.option("--check", "check_only", is_flag=True, help="With -o: exit 1 if the file is out of date.")
@click.option("--in-place", is_flag=True, help="Wrap the headers that warn in guarded pragmas; needs -p.")
@click.option("--diff", is_flag=True, help="With --in-place: print a patch, and edit nothing.")
@click.option("--verify", is_flag=True, help="Prove it by compiling the files behind the sites; needs -p.")
@click.option("--verify-all", is_flag=True, help="Prove it on every file.")
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Prove it on this compiler too; repeatable."
)
@options.budget
@options.config
@inputs.of_one_build
def command(
    form: str, output: str | None, check_only: bool, in_place: bool, diff: bool, **given: Any
) -> None:
    """With logs or -p, propose suppressions for what a new compiler caused. Without, render the budget's.

    The output always includes what the budget already records. With --compiler, a list of flags is bare and
    for that compiler alone.

    \b
    Example:
      warnbudget suppress build.log --save --reason "LLVM 23" --expires 2030-06-01
      warnbudget suppress --format cmake -o cmake/suppressions.cmake
      warnbudget suppress build.log --verify -p build --with clang++-19
      warnbudget suppress --in-place -p build --flag -Wnrvo --reason "LLVM 23" --diff
    """
    source, budget = inputs.take(given), budget_path(given["budget"])
    files.protect([*inputs.files_read([source]), budget], [output])
    if in_place:
        if any([*map(given.pop, _NOT_IN_PLACE), check_only, form != DEFAULT, output and not diff]):
            raise click.UsageError(
                "--in-place edits the headers themselves. It takes --flag, --all, --reason, --expires, "
                "--with, and --diff with or without -o."
            )
        return _in_place(source, diff, output, given)
    if diff:
        raise click.UsageError("--diff goes with --in-place.")
    if check_only and (given["save"] or not console.is_file(output)):
        raise click.UsageError("--check needs -o FILE, and writes nothing, so it cannot go with --save.")
    result = suppress(source, format=form, **given)
    compiler = result.verdict.compiler if result.verdict else None
    invocation = Invocation(source, budget, given["budget"], compiler=compiler)
    _comment(result, invocation)
    if result.text is None:
        sys.exit(exits.FAILED)
    drift = result.drift(str(output)) if console.is_file(output) else None
    if check_only and drift:
        console.remarks([f"{output} {drift}. Run this command again without --check"])
        sys.exit(exits.FAILED)
    if not check_only:
        console.remarks([*result.notes, *result.lost_from(output)])
        outcome = screen.of_file(result, str(output), invocation) if console.is_file(output) else ""
        # An untouched file does not make the build start over.
        if drift or not console.is_file(output):
            console.result(result.text, output)
        console.aside(outcome + screen.of_debt(result, invocation))
    return None


def _comment(result: Suppressions, invocation: Invocation) -> None:
    if result.verdict:
        console.say_caveats(result.verdict.snapshot)
        console.aside(screen.of_partial_log(result.verdict, invocation))
    if result.verification:
        console.aside(screen.of_verification(result.verification))
    console.remarks(result.remarks)
    if saved := result.saved:
        console.aside(budget_screen.of_update(saved, f"Saved in {saved.path}"))


def _in_place(source: Input, diff: bool, output: str | None, given: dict[str, Any]) -> None:
    from warnbudget.commands.suppress_in_place import suppress_in_place

    wrapping = suppress_in_place(source, write=not diff, **given)
    console.remarks(wrapping.remarks)
    if diff:
        console.result(wrapping.patch, output)
    (console.aside if diff else console.result)(screen.of_wrapping(wrapping))
    sys.exit(exits.FAILED if wrapping.refused else exits.OK)
