"""What to do after a check. Each command must work when it is pasted."""

from collections.abc import Iterator
from datetime import timedelta

from warnbudget.report.views.gate import Gate
from warnbudget.report.views.invocation import command

# (purpose, command)
Step = tuple[str, str]
_EXTENSION = timedelta(days=90)


def next_steps(gate: Gate) -> list[Step]:
    verdict, ran = gate.verdict, gate.invocation
    steps = [*_for_the_code(gate), *_for_the_compiler(gate), *_for_a_date(gate)]
    if verdict.slack_failures and gate.can_update:
        steps.append(("Lower the budget", ran.on_logs("update")))
    # After a survey, another would only fail in the same way.
    if not verdict.complete and (verdict.snapshot.failed or ran.build) and not verdict.snapshot.syntax_only:
        steps.append(ran.survey(verdict.another_compiler))
    elif not verdict.complete and not steps:
        purpose = "Check the whole log of a clean build, or see how this one was read"
        steps.append((purpose, ran.on_logs("check", "-v")))
    return steps or [("List the sites", ran.on_logs("parse"))]


def _for_the_code(gate: Gate) -> Iterator[Step]:
    ran = gate.invocation
    flags = [result.flag for result in gate.failing if result.flag not in gate.verdict.blamed_on_compiler]
    if flags:
        yield "List every site", ran.on_logs("parse", "--flag", flags[0])
    if flags and gate.can_update:
        accepts = [word for flag in flags[:3] for word in ("--accept", flag)]
        yield "Fix the code, or raise the budget", ran.on_logs("update", *accepts, "--reason", "say why")


def _for_the_compiler(gate: Gate) -> Iterator[Step]:
    verdict, ran = gate.verdict, gate.invocation
    # A project whose build can fail on a warning needs its debt demoted in the same file.
    has_debt = any(result.budget for result in verdict.flags)
    options = ["--demote-budgeted"] * (has_debt and verdict.snapshot.failed) + ["--format", "cmake"]
    if verdict.proposed:
        yield "Silence them safely", ran.on_logs("suppress", *options)
    elif verdict.fatal_debt:
        purpose = "Budgeted warnings failed the compile. Let them through -Werror with"
        yield purpose, command("suppress", *options, *ran.budget_option)
    if verdict.blamed_on_compiler and gate.can_accept:
        compiler = verdict.snapshot.compiler
        reason = f"move to {compiler.name}" if compiler else "compiler bump"
        yield "Accept them as debt", ran.on_logs("update", "--accept-new", "--reason", reason)


def _for_a_date(gate: Gate) -> Iterator[Step]:
    ran = gate.invocation
    for flag, _ in gate.verdict.expired[:1]:
        entry = gate.verdict.budget.flags.get(flag)
        is_allowance = entry and entry.expires and entry.expires < gate.today
        if is_allowance and gate.can_update:
            options = ("--accept", flag, "--reason", "say why", "--expires", str(gate.today + _EXTENSION))
            yield "Fix the sites, or set a new date", ran.on_logs("update", *options)
        elif ran.build and not is_allowance:
            purpose = "Delete the entry or set a new date. To see if it is still needed"
            yield purpose, command("prune", "-p", ran.build, *ran.budget_option, *ran.roots_option)
        else:
            yield (
                "Delete the entry or set a new date. To see it",
                command("explain", flag, *ran.budget_option),
            )
