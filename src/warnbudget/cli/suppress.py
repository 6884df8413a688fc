"""warnbudget suppress"""

import os
import sys
from dataclasses import replace
from typing import Any

import click

from warnbudget.cli import console, exits, help, inputs, options
from warnbudget.commands.suppress import Suppressions, suppress, suppress_in_place
from warnbudget.project.suppressing.find_generated import line_to_add
from warnbudget.project.suppressing.generated_files import refuse_hand_written
from warnbudget.project.warnings.inputs import Input, open_project
from warnbudget.report.terminal import budget as budget_screen
from warnbudget.report.terminal import suppress as screen
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.outputs import protect
from warnbudget.suppressions.formats.table import DEFAULT, FORMATS
from warnbudget.suppressions.request import LANGUAGES, MODES, SCOPES

_NOT_IN_PLACE = ("mode", "scope", "save", "demote_budgeted", "language", "verify", "verify_all")


@click.command("suppress", cls=help.Command, short_help="Propose suppressions, or write those of the budget.")
@click.option(
    "--flag",
    "flags",
    multiple=True,
    type=options.FLAG,
    help="Suppress this flag, even if it is not new; repeatable.",
)
@click.option("--all", "everything", is_flag=True, help="Suppress every flag in the input.")
@click.option(
    "--mode",
    type=click.Choice(MODES),
    help="silence is -Wno-x. demote is -Wno-error=x, which is still counted. Default: silence where safe.",
)
@click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="Silence everywhere, or only where it warns today. Default: project, and file for mappings.",
)
@click.option("--save", is_flag=True, help="Record the proposal in the budget; needs --reason.")
@options.reason_and_date()
@click.option(
    "--demote-budgeted", is_flag=True, help="Also -Wno-error=x for each flag with a budget on any lane."
)
@options.formats(FORMATS)
@click.option(
    "--remember", is_flag=True, help="With -o: record the file in the budget, so that it stays up to date."
)
@click.option(
    "--language", type=click.Choice(LANGUAGES), help="Make a list of flags for gcc in this language."
)
@click.option("--check", "check_only", is_flag=True, help="With -o: exit 1 if the file is out of date.")
@click.option("--in-place", is_flag=True, help="Wrap the headers that warn in guarded pragmas.")
@click.option("--diff", is_flag=True, help="With --in-place: print a patch, and edit nothing.")
@click.option("--verify", is_flag=True, help="Prove it by compiling the files that warn, on every lane.")
@click.option("--verify-all", is_flag=True, help="Like --verify, but compile every file.")
@click.option(
    "--with", "compilers", multiple=True, metavar="EXE", help="Prove it on this compiler too; repeatable."
)
@click.option("--all-lanes", is_flag=True, help="Exit 4 if a lane cannot take part in the proof.")
@options.budget
@options.config
@inputs.of_one_build
def command(
    form: str, output: str | None, remember: bool, check_only: bool, in_place: bool, diff: bool, **given: Any
) -> None:
    """With logs or -p, propose suppressions for what a new compiler caused. Without, write the budget's.

    The output always includes what the budget already records. With --compiler, a list of flags is for that
    compiler alone.

    \b
    Example:
      warnbudget suppress --demote-budgeted --format cmake -o suppressions.cmake --remember
      warnbudget suppress build.log --save --reason "LLVM 23" --expires 2030-06-01
      warnbudget suppress build.log --verify -p build --with clang++-19
      warnbudget suppress --in-place -p build --flag -Wnrvo --reason "LLVM 23" --diff
    """
    # Only these may compile the budget's lanes, so only they need -j and the like without -p.
    source = inputs.take(given, bare=any([in_place, *map(given.get, ("verify", "verify_all", "save"))]))
    project = open_project(given["budget"], [source])
    protect([*inputs.files_read([source]), project.budget_path], [output])
    if in_place:
        if any([*map(given.pop, _NOT_IN_PLACE), remember, check_only, form != DEFAULT, output and not diff]):
            raise click.UsageError(
                "--in-place edits the headers themselves. It takes --flag, --all, --reason, --expires, "
                "--with, --all-lanes, and --diff with or without -o."
            )
        return _in_place(source, diff, output, given)
    file = output if console.is_file(output) else None
    if diff:
        raise click.UsageError("--diff goes with --in-place.")
    if (check_only or remember) and not file:
        raise click.UsageError(f"{'--check' if check_only else '--remember'} needs -o FILE.")
    if check_only and (given["save"] or remember):
        raise click.UsageError("--check writes nothing, so it cannot go with --save or --remember.")

    if file and not check_only:
        refuse_hand_written(file, is_for_one_compiler=bool(source.compiler))
    is_new = not (file and os.path.exists(file))
    result = suppress(source, format=form, remember=file if remember else None, **given)
    if result.saved:
        project = replace(project, configs=result.saved.after)
    compiler = result.verdict.compiler if result.verdict else None
    invocation = Invocation(source, project=project, budget_option=given["budget"], compiler=compiler)
    _say_remarks(result, invocation)
    if result.text is None:
        sys.exit(exits.FAILED)
    if not (check_only and file):
        return _write(result, file, is_new, invocation)
    if drift := result.drift(file):
        console.remarks([f"{file} {drift}. Run this command again without --check"])
        sys.exit(exits.FAILED)
    return None


def _say_remarks(result: Suppressions, invocation: Invocation) -> None:
    if result.verdict:
        console.say_caveats(result.verdict.snapshot)
        console.aside(screen.of_partial_log(result.verdict, invocation))
    if result.verification:
        console.aside(screen.of_verification(result.verification))
    console.remarks(result.remarks)
    if (saved := result.saved) and saved.changed:
        console.aside(budget_screen.of_update(replace(saved, generated=()), f"Saved in {saved.path}"))


def _write(result: Suppressions, file: str | None, is_new: bool, invocation: Invocation) -> None:
    console.remarks([*result.notes, *result.lost_from(file)])
    written = list(map(str, result.saved.generated if result.saved else ()))
    if file is None:
        console.result(result.text or "")
    elif not result.is_in(file):  # A file that is left untouched does not make the build start over.
        console.result(result.text or "", file)
        written.append(file)
    is_unchanged = file and not any(os.path.samefile(file, other) for other in written)
    path = invocation.project.from_root(file) if file and is_new else None
    line = line_to_add(invocation.project.root, path, result.format) if path else None
    console.aside(
        screen.of_files(written, file if is_unchanged else None, line) + screen.of_debt(result, invocation)
    )


def _in_place(source: Input, diff: bool, output: str | None, given: dict[str, Any]) -> None:
    wrapping = suppress_in_place(source, write=not diff, **given)
    console.remarks(wrapping.remarks)
    if diff:
        console.result(wrapping.patch, output)
    (console.aside if diff else console.result)(screen.of_wrapping(wrapping))
    sys.exit(exits.FAILED if wrapping.refused else exits.OK)
