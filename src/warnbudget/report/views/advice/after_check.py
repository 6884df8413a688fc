"""What to suggest after `check`, and in which order. The last step is the one that settles the most."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from warnbudget.model.problem import ProblemKind
from warnbudget.report.views.advice import for_compiler, for_sites
from warnbudget.report.views.advice.lane_commands import (
    can_update,
    check_command,
    problem_kinds,
    update_command,
)
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.report.views.invocation import Step, repeated
from warnbudget.support.words import count, listing
from warnbudget.verdict.model import PASS

# How far a suggested command moves a date that has passed.
_EXTENSION = timedelta(days=90)


def after_check(view: CheckView) -> list[Step]:
    """A command that several lanes need is listed once."""
    over = [lane for lane in view.lanes if lane.verdict.over and not lane.has_wrong_compiler]
    steps = [*for_sites.caused_by_code(view, over), *_for_each_lane(view, over)]
    if too_high := [lane for lane in view.lanes if lane.verdict.slack_failures and can_update(lane)]:
        steps.append(Step("Lower the budget", update_command(view, too_high)))
    steps += [*_for_drifted_files(view), *_for_a_looser_budget(view)]
    for lane in filter(for_compiler.may_bump, over):
        steps += for_compiler.bump(view, lane)
    if not steps and not view.worst.passes:
        steps = [Step("List the sites", view.worst.invocation.on_input("parse"))]
    by_command: dict[str, Step] = {}
    for step in steps:
        by_command.setdefault(step.command, step)
    return list(by_command.values())


def lock_in(view: CheckView) -> str | None:
    """For a pass that is below its budget: a short command that lowers the budget."""
    lanes = [lane for lane in view.lanes if lane.slack]
    if view.status != PASS or not lanes or any(lane.verdict.over or not can_update(lane) for lane in lanes):
        return None
    invocation = lanes[0].invocation
    has_one_log = len(invocation.given.names) == 1 and not invocation.read_a_pipe
    return (
        update_command(view, lanes) if invocation.given.has_folder or has_one_log else "warnbudget update LOG"
    )


def _for_each_lane(view: CheckView, over: Sequence[LaneView]) -> Iterator[Step]:
    """A step that only some of the lanes need starts with their names."""
    lanes_of: dict[Step, list[str]] = {}
    for lane in view.lanes:
        for step in _for_one_lane(view, lane, has_advice=lane in over):
            lanes_of.setdefault(step, []).append(lane.config)
    for step, names in lanes_of.items():
        is_for_all = len(names) == len(view.lanes)
        yield step if is_for_all else Step(f"{listing(names)}: {step.purpose}", step.command)


def _for_one_lane(view: CheckView, lane: LaneView, has_advice: bool) -> list[Step]:
    if lane.passes and not lane.verdict.over:
        return []
    if lane.has_wrong_compiler and lane.verdict.over:
        steps = list(for_compiler.wrong_compiler(lane))
    elif (
        lane.invocation.given.has_folder and lane.verdict.blamed_on_compiler and lane.verdict.snapshot.failed
    ):
        purpose = "`bump` needs every file to compile. Mend those that do not, and check again"
        steps = [Step(purpose, check_command(view, lane))]
    else:
        steps = list(for_sites.fix(lane, lane.verdict.blamed_on_compiler))
        if not for_compiler.can_bump(lane):
            steps += for_compiler.without_bump(view, lane)
    steps += _for_expired_dates(lane)
    return [*steps, *_for_incomplete_input(view, lane, has_advice or bool(steps))]


def _for_expired_dates(lane: LaneView) -> Iterator[Step]:
    invocation, today = lane.invocation, lane.check.today
    for flag, _ in lane.verdict.expired[:1]:
        entry = lane.verdict.budget.flags.get(flag)
        is_allowance = entry and entry.expires and entry.expires < today
        if is_allowance and can_update(lane):
            reason = f"{_EXTENSION.days} more days for {count(len(lane.flags[flag].sites), 'site')} of {flag}"
            options = ("--no-lower", "--reason", reason, "--expires", str(today + _EXTENSION))
            update = invocation.on_input("update", "--accept", flag, *options)
            yield Step("Fix the sites, or set a new date", update)
        elif invocation.build.folder and not is_allowance:
            purpose = "Delete the entry or set a new date. To see if it is still needed"
            yield Step(purpose, invocation.on_build("prune"))
        else:
            yield Step("Delete the entry or set a new date. To see it", invocation.on_budget("explain", flag))


def _for_drifted_files(view: CheckView) -> Iterator[Step]:
    project = view.check.project
    for entry in view.drifted:
        demoting = ["--demote-budgeted"] if entry.demote_budgeted else []
        options = (*demoting, "--format", entry.format, "-o", project.as_typed(entry.path))
        yield Step(f"Write {entry.path} again", view.worst.invocation.on_budget("suppress", *options))


def _for_a_looser_budget(view: CheckView) -> Iterator[Step]:
    options = view.check.options
    if view.check.loosened and options.fail_on_raise and options.since:
        diff = shlex.join(["git", "diff", "--merge-base", options.since, "--", str(view.check.path)])
        yield Step("Undo the changes to the budget, or have them approved. To see them", diff)


def _for_incomplete_input(view: CheckView, lane: LaneView, has_advice: bool) -> Iterator[Step]:
    verdict, invocation, kinds = lane.verdict, lane.invocation, problem_kinds(lane)
    placed = lane.result.novelty.placed if lane.result.novelty else None
    if placed:
        purpose = "Check again, with the log's paths matched to the repository's"
        yield Step(purpose, replace(invocation, given=placed).on_input("check"))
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
    elif _only_lost_units(lane):
        update = update_command(view, list(filter(_only_lost_units, view.lanes)), "--accept-units")
        yield Step("If files left the build on purpose", update)
    # After a survey, another would only fail in the same way.
    elif (
        kinds
        and (verdict.snapshot.failed or invocation.build.folder)
        and not verdict.snapshot.lists_every_unit
    ):
        if not (for_compiler.can_bump(lane) and verdict.over):  # `bump` counts everything by itself.
            yield invocation.full_count(verdict.another_compiler)
    elif kinds and not has_advice:
        purpose = "Check the whole of a build that compiles, or see how this one was read"
        yield Step(purpose, check_command(view, lane, "-v"))


def _only_lost_units(lane: LaneView) -> bool:
    """Whether a whole build on the budget's compiler has too few units, and no other problem."""
    is_whole = lane.verdict.snapshot.lists_every_unit and not lane.verdict.another_compiler
    return is_whole and problem_kinds(lane) == {ProblemKind.TOO_FEW_UNITS}
