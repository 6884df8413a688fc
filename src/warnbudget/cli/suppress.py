"""warnbudget suppress"""

import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import click

from warnbudget.budget import edit
from warnbudget.budget.document import Document
from warnbudget.budget.model import DEMOTE, SILENCE, Budget
from warnbudget.cli import compiling, console, exits, inputs, options, verifying
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.report.inert import inert
from warnbudget.report.terminal import budget as budget_terminal
from warnbudget.report.views.invocation import Invocation
from warnbudget.support import files
from warnbudget.support.words import listing, printable
from warnbudget.suppressions import propose
from warnbudget.suppressions.formats.table import SYNTAXES
from warnbudget.suppressions.plan import Plan, Rendered, make_plan
from warnbudget.suppressions.propose import Wishes
from warnbudget.verdict.model import Verdict
from warnbudget.workflows import inputs as api
from warnbudget.workflows.check import judge

_MOST_GENERATED_BYTES = 64 << 20


@click.command("suppress", short_help="Propose suppressions, or render those in the budget.")
@click.argument("logs", nargs=-1, type=options.LOG, metavar="[LOG...]")
@click.option(
    "--flag", "flags", multiple=True, type=options.FLAG, help="This flag, whatever caused it; repeatable."
)
@click.option("--all", "everything", is_flag=True, help="Every flag in the log.")
@click.option(
    "--mode",
    type=click.Choice([SILENCE, DEMOTE]),
    help="-Wno-x (the default), or -Wno-error=x, which is still counted.",
)
@click.option(
    "--scope",
    type=click.Choice([propose.PROJECT, propose.DIRECTORY, propose.FILE]),
    help="Silence everywhere (the default, but for mappings), or where it warns today.",
)
@click.option("--save", is_flag=True, help="Record the proposal in the budget; needs --reason.")
@options.justification
@click.option("--demote-budgeted", is_flag=True, help="Also -Wno-error=x for each flag with a budget.")
@options.formats(SYNTAXES)
@click.option("--check", "check_only", is_flag=True, help="With -o: exit 1 if the file is out of date.")
@click.option("--verify", is_flag=True, help="Prove it by compiling the files behind the sites; needs -p.")
@click.option("--verify-all", is_flag=True, help="Prove it on every file.")
@click.option(
    "--with", "executables", multiple=True, metavar="EXE", help="Prove it on this compiler; repeatable."
)
@compiling.build_options(required=False)
@options.budget
@options.reading
def command(
    save: bool,
    demote_budgeted: bool,
    form: str,
    output: str | None,
    check_only: bool,
    budget: str | None,
    **given: Any,
) -> None:
    """With logs, propose suppressions for what a new compiler caused. Without, render the budget's.

    The output always includes what the budget already records. With --compiler, a list of flags is bare and
    for that compiler alone.

    \b
    Example:
      warnbudget suppress build.log --save --reason "LLVM 23" --expires 2030-06-01
      warnbudget suppress --format cmake -o cmake/suppressions.cmake
      warnbudget suppress build.log --verify -p build --with clang-22 --with clang-23
    """
    proof = verifying.Request.take(given)
    wishes = _take_wishes(given, form, save)
    logs = inputs.Logs(**given)
    if check_only and (save or not console.is_file(output)):
        raise click.UsageError("--check needs -o FILE, and writes nothing, so it cannot go with --save.")
    current = inputs.required_budget(budget) if save or not logs.logs else inputs.optional_budget(budget)
    console.protect([*logs.names, inputs.budget_path(budget), proof.build.database_file], [output])
    only_for = api.identify(logs.compiler) if logs.compiler else None

    def plan_for(proposed: Budget) -> Plan:
        return make_plan(proposed, catalogue(), demote_budgeted, only_for)

    verdict = judge(logs.read() if logs.logs else Snapshot(), current.budget if current else Budget())
    wishes = replace(wishes, everything=wishes.everything or not (current or wishes.flags))
    chosen = propose.choose(verdict, wishes, catalogue())
    proposed = propose.with_suppressions(verdict.budget, chosen, verdict.snapshot, wishes, catalogue())
    if logs.logs:
        _comment(
            verdict,
            chosen,
            proposed,
            Invocation(logs, current.path if current else None, budget),
            demote_budgeted,
        )
    if proof.wanted:
        proposed, added = proof.run(
            verdict, chosen, proposed, wishes, form, plan_for, list(map(str, logs.roots))
        )
        chosen += added
    if save and current:
        proposed = _save(current, verdict, proposed, chosen)
    _deliver(SYNTAXES[form], plan_for(proposed), output, check_only)
    if current and proposed != current.budget and not save:
        console.remarks(["this is only a proposal. Add --save --reason TEXT to record it in the budget"])


def _take_wishes(given: dict[str, Any], form: str, save: bool) -> Wishes:
    flags, everything, mode, scope = (given.pop(name) for name in ("flags", "everything", "mode", "scope"))
    reason: str | None = given.pop("reason")
    expires: date | None = given.pop("expires")
    if not given["logs"] and (flags or everything or mode or scope or save or reason or expires):
        raise click.UsageError("--flag, --all, --mode, --scope, --save, --reason and --expires need a LOG.")
    if save and not reason:
        raise click.UsageError("--save needs --reason TEXT.")
    if mode == DEMOTE and (form == "mappings" or scope not in (None, propose.PROJECT)):
        raise click.UsageError("no compiler can demote by path: --mode demote is for the whole project.")
    scope = scope or (propose.FILE if form == "mappings" else propose.PROJECT)
    return Wishes(flags, everything, mode or SILENCE, scope, reason, expires)


def _comment(verdict: Verdict, chosen: list[str], proposed: Budget, ran: Invocation, demotes: bool) -> None:
    snapshot = verdict.snapshot
    console.say_if_incomplete(snapshot)
    console.remarks(propose.advice(verdict, chosen, proposed.suppress, catalogue()))
    if (debt := [flag for flag in verdict.fatal_debt if flag not in chosen]) and not demotes:
        console.remarks([f"{listing(debt)} has a budget and is fatal; --demote-budgeted lets it compile"])
    elif not chosen and not verdict.over:
        console.remarks(["nothing to propose: no flag is over budget. --flag or --all chooses others"])
    if not snapshot.complete and not snapshot.syntax_only:
        purpose, survey = ran.full_count(verdict.another_compiler)
        console.remarks([f"more flags may follow. {purpose}:"])
        console.aside(inert(f"  {printable(survey)}\n"))


def _save(current: Document, verdict: Verdict, proposed: Budget, chosen: list[str]) -> Budget:
    if not any(flag in proposed.suppress for flag in chosen):
        console.remarks([f"nothing to save; {current.path} is unchanged"])
        return proposed
    wanted, remarks = propose.to_save(verdict, proposed, chosen)
    edit.save(current, current.lanes.having(wanted), catalogue())
    console.remarks(remarks)
    console.aside(budget_terminal.render(current.budget, wanted, f"Saved in {current.path}"))
    return wanted


def _deliver(syntax: Callable[[Plan], Rendered], plan: Plan, output: str | None, check_only: bool) -> None:
    rendered = syntax(plan)
    path = Path(output or "")
    on_disk = files.read_bytes(path, _MOST_GENERATED_BYTES, "a generated file") if path.is_file() else None
    # git may have checked the file out with CRLF.
    is_current = on_disk is not None and on_disk.splitlines() == rendered.text.encode().splitlines()
    if check_only and not is_current:
        state = "is missing" if on_disk is None else "has drifted from the budget"
        console.remarks([f"{output} {state}. Run this command again without --check"])
        sys.exit(exits.FAILED)
    if not check_only:
        console.remarks(rendered.remarks)
        if on_disk and b"--demote-budgeted" in on_disk[:300] and not plan.demotes_budgeted:
            console.remarks([f"{output} was made with --demote-budgeted, and now is not"])
        # An untouched file does not make the build start over.
        if not (is_current and console.is_file(output)):
            console.result(rendered.text, output)
