"""Whether `update` would take a lane's input, and how to spell a command for one lane or several."""

from collections.abc import Sequence

from warnbudget.model.problem import ProblemKind
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView


def problem_kinds(lane: LaneView) -> set[ProblemKind]:
    return {problem.kind for problem in lane.verdict.incomplete_because}


def can_raise(lane: LaneView) -> bool:
    """Whether `update --no-lower` would take this input."""
    return problem_kinds(lane) <= {ProblemKind.TURNED_OFF, ProblemKind.UNPLACED}


def can_accept_new(lane: LaneView) -> bool:
    """Whether `update --accept-new` would take it."""
    return can_raise(lane) and not lane.proof.too_few_units(100)


def can_update(lane: LaneView) -> bool:
    """Whether a plain `update` would take it."""
    return can_accept_new(lane) and not lane.verdict.another_compiler


def needs_no_input(view: CheckView) -> bool:
    """Whether a command with no input and no --config would work on exactly the lanes that were checked."""
    invocations = [lane.invocation for lane in view.lanes]
    had_no_input = all(ran.given.from_budget and not ran.build.executable for ran in invocations)
    return had_no_input and len(view.lanes) + len(view.check.absent) == len(view.check.configs)


def check_command(view: CheckView, lane: LaneView, *options: str) -> str:
    """`check` again for this lane, or for all of them if that is the shorter command."""
    if not needs_no_input(view):
        return lane.invocation.on_input("check", *options)
    all_lanes = ["--all-lanes"] if view.check.options.all_lanes else []
    return lane.invocation.on_lanes("check", [], *options, *all_lanes)


def update_command(view: CheckView, lanes: Sequence[LaneView], *options: str) -> str:
    """One `update` that changes these lanes and no other."""
    invocation = lanes[0].invocation
    others = [lane for lane in view.lanes if lane not in lanes]
    would_lower_another = "--no-lower" not in options and any(lane.slack for lane in others)
    if needs_no_input(view) and all(map(can_update, others)) and not would_lower_another:
        return invocation.on_lanes("update", [], *options)
    if len(lanes) == 1:
        return invocation.on_input("update", *options)
    return invocation.on_lanes("update", [(lane.config, lane.invocation) for lane in lanes], *options)
