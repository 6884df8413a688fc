"""Spells one `check` or `update` for several lanes, with no input at all where the budget names them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from warnbudget.report.views.check.lane import LaneView

if TYPE_CHECKING:
    from warnbudget.report.views.check.overview import CheckView


def check_command(view: "CheckView", lane: LaneView, *options: str) -> str:
    """`check` again for this lane, or for all of them if that is the shorter command."""
    if not view.has_every_lane_here:
        return lane.invocation.on_input("check", *options)
    all_lanes = ["--all-lanes"] if view.check.options.all_lanes else []
    return lane.invocation.on_lanes("check", [], *options, *all_lanes)


def update_command(view: "CheckView", lanes: Sequence[LaneView], *options: str) -> str:
    """One `update` that changes these lanes and no other."""
    invocation = lanes[0].invocation
    others = [lane for lane in view.lanes if lane not in lanes]
    would_lower_another = "--no-lower" not in options and any(lane.slack for lane in others)
    if view.has_every_lane_here and all(lane.can_update for lane in others) and not would_lower_another:
        return invocation.on_lanes("update", [], *options)
    if len(lanes) == 1:
        return invocation.on_input("update", *options)
    return invocation.on_lanes("update", [(lane.config, lane.invocation) for lane in lanes], *options)
