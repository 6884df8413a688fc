"""What to suggest next, after `check` and `audit`.

Every command must work when it is pasted, and must leave the other lanes as they are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from warnbudget.model.flags import is_flag
from warnbudget.model.problem import ProblemKind
from warnbudget.report.views.advice.lane_commands import check_command, update_command
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.invocation import Invocation, Step, repeated
from warnbudget.support.words import count, listing
from warnbudget.verdict import model
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import FlagResult

if TYPE_CHECKING:
    from warnbudget.report.views.check.overview import CheckView
    from warnbudget.verdict.compare.audit import Audit

_EXTENSION = timedelta(days=90)
_MOST_FLAGS_NAMED = 5


def after_check(view: "CheckView") -> list[Step]:
    """A command that several lanes need is listed once."""
    over = [lane for lane in view.lanes if lane.verdict.over and not lane.is_from_other_compiler]
    steps = list(_for_the_code(view, over))
    lanes_of: dict[Step, list[str]] = {}
    for lane in view.lanes:
        for step in _for_one_lane(view, lane, has_advice=lane in over):
            lanes_of.setdefault(step, []).append(lane.config)
    for (purpose, command), names in lanes_of.items():
        steps.append(
            Step(purpose if len(names) == len(view.lanes) else f"{listing(names)}: {purpose}", command)
        )
    if too_high := [lane for lane in view.lanes if lane.verdict.slack_failures and lane.can_update]:
        steps.append(Step("Lower the budget", update_command(view, too_high)))
    steps += _for_drifted_files(view)
    steps += (step for lane in over if lane.can_bump for step in _bump(view, lane))
    if not steps and not view.worst.passes:
        steps = [Step("List the sites", view.worst.invocation.on_input("parse"))]
    purposes = {command: purpose for purpose, command in reversed(steps)}
    return [Step(purposes[command], command) for command in dict.fromkeys(step.command for step in steps)]


def after_audit(audit: "Audit", invocation: Invocation) -> list[Step]:
    invocation = replace(invocation, source=next((site.unit or site.path for site in audit.new_sites), None))
    if audit.new.failed and not audit.new.lists_every_unit:
        return [invocation.full_count(another_compiler=True)]
    steps = list(invocation.fixing({site.label for site in audit.new_sites if site.has_own_fixit}, audit.new))
    grown = [change.flag for change in audit.flags if change.cause in (model.NEW_FLAG, model.WIDENED)]
    executable, compiler = invocation.executable, audit.new.compiler
    if grown and executable and compiler and invocation.given.has_folder and invocation.project.budget:
        bump = invocation.on_build("bump", executable, "--reason", f"move to {compiler.name}")
        return [*steps, Step("Move the budget to the new compiler", bump)]
    # `suppress` leaves out likely bugs by itself, but it cannot see what the audit found to be regrouped.
    regrouped = {new.label for _, new in audit.regrouped}
    keep = {*regrouped, *invocation.project.configs.debt}
    if noise := [flag for flag in grown if is_flag(flag) and flag not in keep and not is_likely_bug(flag)]:
        options = (*repeated("--flag", noise if regrouped else ()), "--format", invocation.generated.format)
        steps.append(Step("Propose suppressions for the noise", invocation.on_input("suppress", *options)))
    return steps


def lock_in(view: "CheckView") -> str | None:
    """For a pass that is below its budget: a short command that lowers the budget."""
    lanes = [lane for lane in view.lanes if lane.slack]
    can_update = all(lane.can_update and not lane.verdict.over for lane in lanes)
    if not (view.status == model.PASS and lanes and can_update):
        return None
    invocation = lanes[0].invocation
    is_short = invocation.given.has_folder or (
        len(invocation.given.names) == 1 and not invocation.read_a_pipe
    )
    return update_command(view, lanes) if is_short else "warnbudget update LOG"


def how_to_record_compiler(lane: LaneView) -> str | None:
    """A new compiler that adds no warning passes, so no failing screen would say how to record it."""
    compiler, configs = lane.verdict.snapshot.main_compiler, lane.check.configs
    known = {config.compiler.name for config in configs if config.compiler}
    if compiler is None or compiler.name in known or not lane.can_accept:
        return None
    if lane.invocation.given.has_folder and lane.can_bump:
        bump = lane.invocation.on_build("bump", *_bump_arguments(lane))
        return f"`{bump}` moves the budget to {compiler.name}"
    return f"`init --config {configs.name_for(compiler)}` on it gives {compiler.name} a lane of its own"


def _for_one_lane(view: "CheckView", lane: LaneView, has_advice: bool) -> list[Step]:
    if lane.passes and not lane.verdict.over:
        return []
    if lane.is_from_other_compiler and lane.verdict.over:
        steps = list(_for_the_wrong_config(lane))
    else:
        steps = list(_fix(lane, lane.verdict.blamed_on_compiler))
        steps += () if lane.can_bump else _for_a_log(view, lane)
    steps += _for_expired_dates(lane)
    return [*steps, *_for_incomplete_input(view, lane, has_advice or bool(steps))]


def _for_the_code(view: "CheckView", over: Sequence[LaneView]) -> Iterator[Step]:
    """For flags that are over although the compiler is not to blame."""
    by_lane: dict[LaneView, list[FlagResult]] = {}
    for lane in over:
        for result in lane.failing:
            if result.flag in lane.verdict.blamed_on_compiler:
                continue
            if len(lane.verdict.budget.silenced(result.suspects)) == len(result.suspects) > 0:
                purpose = f"The build lacks the budget's suppressions. Write them{lane.invocation.hook}"
                yield Step(purpose, lane.invocation.generate(lane.needs_demotion, remember=True))
            else:
                by_lane.setdefault(lane, []).append(result)
    for index, (lane, results) in enumerate(by_lane.items()):
        flags, config = [result.flag for result in results], lane.verdict.budget
        # `parse` takes no config, so it would compile without the config's executable and environment.
        if index == 0 and not (lane.invocation.given.has_folder and (config.executable or config.env)):
            purpose = f"List every site in {lane.config}" if view.has_several_lanes else "List every site"
            named = repeated("--flag", flags[:_MOST_FLAGS_NAMED])
            yield Step(purpose, lane.invocation.on_input("parse", *named))
        yield from _fix(lane, flags)
    if lanes := [lane for lane in by_lane if lane.can_raise and not lane.verdict.another_compiler]:
        excess = {result.flag: result.excess for lane in lanes for result in by_lane[lane]}
        accepts = repeated("--accept", excess) if len(excess) <= _MOST_FLAGS_NAMED else ["--accept-all"]
        of_what = next(iter(excess)) if len(excess) == 1 else count(len(excess), "flag")
        reason = f"keep {count(sum(excess.values()), 'more site')} of {of_what}"
        update = update_command(view, lanes, *accepts, "--no-lower", "--reason", reason)
        yield Step("Fix the code, or raise the budget (with your own reason)", update)
        yield from (step for lane in lanes for step in _demote(lane))


def _bump(view: "CheckView", lane: LaneView) -> Iterator[Step]:
    invocation, arguments = lane.invocation, _bump_arguments(lane)
    if lane.needs_name and not view.has_every_lane_here:
        arguments += ["--config", lane.config]
    if view.noise and lane.verdict.proposed:
        silence = invocation.on_build("bump", *arguments, *repeated("--silence", view.noise))
        yield Step("Move to the new compiler, and silence the noise", silence)
    purpose = "Move to the new compiler, and give all that is new a budget"
    if lane.versions:
        purpose = "If the new compiler version caused it, record that version"
    elif invocation.executable:
        purpose += " (with --add, the old compiler keeps its lane)"
    yield Step(purpose, invocation.on_build("bump", *arguments))


def _bump_arguments(lane: LaneView) -> list[str]:
    assert lane.verdict.snapshot.compiler is not None
    target = f"version {lane.versions[1]}" if lane.versions else lane.verdict.snapshot.compiler.name
    return [*filter(None, [lane.invocation.executable]), "--reason", f"move to {target}"]


def _for_a_log(view: "CheckView", lane: LaneView) -> Iterator[Step]:
    """A new compiler's warnings, where `bump` cannot be used."""
    verdict, invocation, configs = lane.verdict, lane.invocation, lane.check.configs
    old, new = verdict.budget.compiler, verdict.snapshot.compiler
    reason = f"move to {new.name}" if new else "compiler bump"
    is_renamed = old is not None and new is not None and old.name != new.name
    where = ""
    if new and is_renamed:
        where = f", and move the budget to {new.name}" if configs.version == 1 else ", in a new lane"
    if noise := set(view.noise).intersection(verdict.blamed_on_compiler):
        # `suppress` itself never silences a likely bug or a counted site unless --flag names it.
        only = " only" if len(noise) < len(verdict.blamed_on_compiler) else ""
        file = invocation.generating(lane.needs_demotion, remember=True)
        suppress = invocation.on_input("suppress", "--save", "--reason", reason, *file)
        yield Step(f"Silence{only} the noise{where}{invocation.hook}", suppress)
    elif verdict.fatal_debt:
        purpose = f"Budgeted warnings failed the compile. Let them through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))
    if not (verdict.blamed_on_compiler and lane.can_accept):
        return
    update = invocation.on_input("update", "--accept-new", "--reason", reason)
    yield Step(f"Give what is new a budget{where}", update)
    if old and new and is_renamed and configs.version == 1:
        init = invocation.on_input("init", "--config", configs.name_for(new))
        yield Step(f"Or keep a lane for {old.name} too", init)
    yield from _demote(lane)


def _for_the_wrong_config(lane: LaneView) -> Iterator[Step]:
    """The config's numbers are another compiler's, so no suggestion changes them."""
    invocation, compiler, configs = lane.invocation, lane.verdict.snapshot.main_compiler, lane.check.configs
    assert compiler is not None
    own = [config for config in configs if config.compiler and config.compiler.name == compiler.name]
    if invocation.given.from_budget:
        return  # The lane's own folder is configured for the wrong compiler, so no command of ours helps.
    if own:
        check = invocation.on_input("check", "--config", own[0].config)
        yield Step(f"{compiler.name} has a config of its own", check)
    elif not lane.proof.input_problems:
        purpose = f"The budget is for another compiler. Give {compiler.name} a lane of its own"
        yield Step(purpose, invocation.on_input("init", "--config", configs.name_for(compiler)))
        yield from _demote(lane)


def _fix(lane: LaneView, flags: Sequence[str]) -> Iterator[Step]:
    """A survey shows every fix-it. A log may show none, so a new compiler's flags are worth a try anyway.

    A flag whose fix-its are all choices is left out, because naming it would pick one without asking.
    """
    sites, blamed = lane.verdict.snapshot.by_flag(), lane.verdict.blamed_on_compiler
    fixable = {site.label for site in lane.fixable}
    fixable.update(
        flag
        for flag in blamed
        if lane.invocation.given.logs or any(site.has_own_fixit for site in sites.get(flag, ()))
    )
    named = [flag for flag in flags if flag in fixable and is_flag(flag)]
    yield from lane.invocation.fixing(named, lane.verdict.snapshot)


def _demote(lane: LaneView) -> Iterator[Step]:
    """After a raise under -Werror, unless the generated file will already let these flags through."""
    invocation, debt = lane.invocation, lane.check.configs.debt
    file = invocation.generated
    has_them = all(result.flag in debt and not result.broke_the_build for result in lane.verdict.over)
    if lane.has_werror and not (file.demotes_budgeted and (file.is_remembered or has_them)):
        purpose = f"Then let that debt through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))


def _for_expired_dates(lane: LaneView) -> Iterator[Step]:
    invocation, today = lane.invocation, lane.check.today
    for flag, _ in lane.verdict.expired[:1]:
        entry = lane.verdict.budget.flags.get(flag)
        is_allowance = entry and entry.expires and entry.expires < today
        if is_allowance and lane.can_update:
            reason = f"{_EXTENSION.days} more days for {count(len(lane.flags[flag].sites), 'site')} of {flag}"
            options = ("--no-lower", "--reason", reason, "--expires", str(today + _EXTENSION))
            update = invocation.on_input("update", "--accept", flag, *options)
            yield Step("Fix the sites, or set a new date", update)
        elif invocation.build and not is_allowance:
            purpose = "Delete the entry or set a new date. To see if it is still needed"
            yield Step(purpose, invocation.on_build("prune"))
        else:
            yield Step("Delete the entry or set a new date. To see it", invocation.on_budget("explain", flag))


def _for_drifted_files(view: "CheckView") -> Iterator[Step]:
    project = view.check.project
    for entry in view.drifted:
        demoting = ["--demote-budgeted"] if entry.demote_budgeted else []
        options = (*demoting, "--format", entry.format, "-o", project.as_typed(entry.path))
        yield Step(f"Write {entry.path} again", view.worst.invocation.on_budget("suppress", *options))


def _for_incomplete_input(view: "CheckView", lane: LaneView, has_advice: bool) -> Iterator[Step]:
    verdict, invocation = lane.verdict, lane.invocation
    kinds = lane.problem_kinds
    placed = lane.result.novelty.placed if lane.result.novelty else None
    if placed:
        yield Step("Check again, with the paths placed", replace(invocation, given=placed).on_input("check"))
    elif ProblemKind.STALE_DATABASE in kinds:
        yield Step("Let the build tool update its commands", check_command(view, lane, "--refresh"))
    elif ProblemKind.KILLED in kinds and invocation.given.has_folder:
        yield Step("Free some memory, and compile one file at a time", check_command(view, lane, "-j1"))
    elif kinds == {ProblemKind.TURNED_OFF} and not verdict.another_compiler:
        accepts = repeated("--accept-off", sorted(lane.proof.turned_off))
        if lane.proof.missing_gpu_targets:
            accepts = ["--accept-targets"]
        update = invocation.on_input("update", *accepts, "--no-lower")
        yield Step("Turn them on again, or say that it is on purpose", update)
    elif kinds == {ProblemKind.TOO_FEW_UNITS} and lane.is_survey_on_own_compiler:
        alike = [
            other for other in view.lanes if other.problem_kinds == kinds and other.is_survey_on_own_compiler
        ]
        yield Step("If files left the build on purpose", update_command(view, alike, "--accept-units"))
    # After a survey, another would only fail in the same way.
    elif kinds and (verdict.snapshot.failed or invocation.build) and not verdict.snapshot.lists_every_unit:
        if not (lane.can_bump and verdict.over):  # `bump` counts everything by itself.
            yield invocation.full_count(verdict.another_compiler)
    elif kinds and not has_advice:
        purpose = "Check the whole of a build that compiles, or see how this one was read"
        yield Step(purpose, check_command(view, lane, "-v"))
