"""What to do after a check. Each command must work when it is pasted, and leave the other lanes alone."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from warnbudget.model.flags import is_flag
from warnbudget.model.problem import Kind
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.invocation import repeated
from warnbudget.verdict.model import FlagResult

# (purpose, command)
Step = tuple[str, str]
_EXTENSION = timedelta(days=90)
_MOST_FLAGS_NAMED = 5


def next_steps(gate: Gate) -> list[Step]:
    ran = gate.invocation
    if gate.is_foreign and gate.verdict.over:
        steps = list(_for_another_lane(gate))
    else:
        steps = [*_for_the_code(gate), *_for_the_compiler(gate)]
    steps += _for_a_date(gate)
    if gate.verdict.slack_failures and gate.can_update:
        steps.append(("Lower the budget", ran.on_input("update")))
    steps += _for_a_proof(gate, has_advice=bool(steps))
    return steps or [("List the sites", ran.on_input("parse"))]


def _for_the_code(gate: Gate) -> Iterator[Step]:
    ran = gate.invocation
    flags = [result.flag for result in gate.failing if result.flag not in gate.verdict.blamed_on_compiler]
    silenced = {each.flag for each in gate.failing if _is_all_silenced(gate, each)}.intersection(flags)
    if silenced:
        purpose = f"The build lacks the budget's suppressions. Write them{ran.hook}, and configure it again"
        yield purpose, ran.generate(demotes=gate.has_debt and gate.has_werror)
    flags = [flag for flag in flags if flag not in silenced]
    if not flags:
        return
    yield "List every site", ran.on_input("parse", *repeated("--flag", flags[:_MOST_FLAGS_NAMED]))
    yield from _fix(gate, flags)
    if gate.can_raise and not gate.verdict.another_compiler:
        accepts = repeated("--accept", flags) if len(flags) <= _MOST_FLAGS_NAMED else ["--accept-all"]
        options = (*accepts, "--no-lower", "--reason", "say why")
        yield "Fix the code, or raise the budget", ran.on_input("update", *options)
        yield from _demote(gate)


def _is_all_silenced(gate: Gate, result: FlagResult) -> bool:
    return len(gate.verdict.budget.silenced(result.suspects)) == len(result.suspects) > 0


def _for_the_compiler(gate: Gate) -> Iterator[Step]:
    verdict, ran = gate.verdict, gate.invocation
    compiler = verdict.snapshot.compiler
    reason = f"move to {compiler.name}" if compiler else "compiler bump"
    old = verdict.budget.compiler
    bump = compiler.name if old and compiler and old.name != compiler.name else None
    moves = bump and gate.lanes.version == 1
    where = f", and move the budget to {bump}" if moves else ", in a new lane" * bool(bump)
    yield from _fix(gate, list(verdict.blamed_on_compiler))
    if verdict.proposed:
        # A project whose build can fail on a warning needs its debt demoted in the same file.
        save = ("--save", "--reason", reason, *ran.generating(demotes=gate.has_debt and gate.has_werror))
        yield f"Silence them safely{where}{ran.hook}", ran.on_input("suppress", *save)
    elif verdict.fatal_debt:
        purpose = f"Budgeted warnings failed the compile. Let them through -Werror{ran.hook}"
        yield purpose, ran.generate(demotes=True)
    if not (verdict.blamed_on_compiler and gate.can_accept):
        return
    yield f"Accept them as debt{where}", ran.on_input("update", "--accept-new", "--reason", reason)
    if moves and old and compiler:
        yield (
            f"Or keep a lane for {old.name} too",
            ran.on_input("init", "--config", gate.lanes.name_for(compiler)),
        )
    yield from _demote(gate)


def _for_another_lane(gate: Gate) -> Iterator[Step]:
    """The numbers are another compiler's, so they are never moved."""
    ran, compiler = gate.invocation, gate.verdict.snapshot.main_compiler
    assert compiler is not None
    own = [
        each for each in gate.lanes.fitting(compiler) if each.compiler and each.compiler.name == compiler.name
    ]
    if own:
        yield f"{compiler.name} has a config of its own", ran.on_input("check", "--config", own[0].config)
    elif not gate.proof.of_the_input:
        adding = ran.on_input("init", "--config", gate.lanes.name_for(compiler))
        yield f"The budget is for another compiler. Give {compiler.name} a lane of its own", adding
        yield from _demote(gate)


def _fix(gate: Gate, flags: list[str]) -> Iterator[Step]:
    """A survey shows every fix-it. A log may show none, so a bump's flags are worth a try all the same.

    A flag whose fix-its are all choices is left out, since naming it would make one unseen.
    """
    ran, sites = gate.invocation, gate.verdict.snapshot.by_flag()
    fixable = {site.label for site in gate.fixable}.union(
        flag
        for flag in gate.verdict.blamed_on_compiler
        if ran.given.logs or any(site.has_own_fixit for site in sites.get(flag, ()))
    )
    yield from ran.fixing(list(filter(is_flag, fixable.intersection(flags))), gate.verdict.snapshot)


def _demote(gate: Gate) -> Iterator[Step]:
    """Not where the generated file already lets these flags through, for the budget that some lane has."""
    ran = gate.invocation
    is_done = ran.generated.demotes_budgeted and all(
        any(lane.flags[each.flag].total for lane in gate.lanes if each.flag in lane.flags)
        and not each.broke_the_build
        for each in gate.verdict.over
    )
    if gate.has_werror and not is_done:
        yield f"Then let that debt through -Werror{ran.hook}", ran.generate(demotes=True)


def _for_a_date(gate: Gate) -> Iterator[Step]:
    ran = gate.invocation
    for flag, _ in gate.verdict.expired[:1]:
        entry = gate.verdict.budget.flags.get(flag)
        is_allowance = entry and entry.expires and entry.expires < gate.today
        if is_allowance and gate.can_update:
            options = ("--no-lower", "--reason", "say why", "--expires", str(gate.today + _EXTENSION))
            yield "Fix the sites, or set a new date", ran.on_input("update", "--accept", flag, *options)
        elif ran.build and not is_allowance:
            yield "Delete the entry or set a new date. To see if it is still needed", ran.on_build("prune")
        else:
            yield "Delete the entry or set a new date. To see it", ran.on_budget("explain", flag)


def _for_a_proof(gate: Gate, has_advice: bool) -> Iterator[Step]:
    verdict, ran = gate.verdict, gate.invocation
    kinds = {problem.kind for problem in verdict.incomplete_because}
    if gate.placed and gate.since:
        again = replace(ran, given=gate.placed).on_input("check", "--since", gate.since, "--fail-on-new")
        yield "Check again, with the paths placed", again
    elif kinds == {Kind.TURNED_OFF} and not verdict.another_compiler:
        options = (*repeated("--accept-off", sorted(gate.proof.turned_off)), "--no-lower")
        yield "Turn them on again, or say that it is on purpose", ran.on_input("update", *options)
    elif kinds == {Kind.TOO_FEW_UNITS} and verdict.snapshot.lists_every_unit and not verdict.another_compiler:
        yield "If files were removed from the project", ran.on_input("update", "--accept-units")
    # After a survey, another would only fail in the same way.
    elif kinds and (verdict.snapshot.failed or ran.build) and not verdict.snapshot.lists_every_unit:
        yield ran.full_count(verdict.another_compiler)
    elif kinds and not has_advice:
        yield (
            "Check the whole of a build that compiles, or see how this one was read",
            ran.on_input("check", "-v"),
        )
