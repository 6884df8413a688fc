"""The table of flags on the screen of `check`."""

from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import count, listing
from warnbudget.verdict import model
from warnbudget.verdict.model import FlagResult

_MOST_LANES = 6
# Flags within budget fill the table of lanes up to this many rows.
_FEW_ROWS = 4


def flags(out: Screen, view: CheckView, room: int) -> None:
    if not view.has_several_lanes:
        _one_lane(out, view, room)
    elif any(row.needs_attention for row in view.rows):
        _several_lanes(out, view, room)


def _one_lane(out: Screen, view: CheckView, room: int) -> None:
    lane = view.worst
    listed = [lane.flags[row.flag] for row in view.rows if row.needs_attention]
    results = [result for result in listed if result.overruns or result.flag in lane.verdict.slack_failures]
    if not results or (len(results) == 1 and results[0].cause == model.CODE):
        return  # The headline says it all.
    rows = [
        (len(result.sites), result.budget, _cause(lane, result), _with_targets(result))
        for result in results[:room]
    ]
    out.table([("sites", "budget", "cause", "flag"), *rows])
    out.more(len(results) - room, "flag")
    shown = {result.flag for result in results}
    if within := sum(bool(result.budget) for result in lane.verdict.flags if result.flag not in shown):
        out.line(
            f"  {count(within, 'other flag')} within budget{'' if lane.verdict.complete else ', so far'}"
        )


def _cause(lane: LaneView, result: FlagResult) -> str:
    return "regrouped" if result.flag in lane.verdict.regrouped else result.cause or "too high"


def _with_targets(result: FlagResult) -> str:
    targets = [f"{over.target} {over.sites:,}/{over.budget:,}" for over in result.overruns if over.target]
    return f"{result.flag} ({listing(targets, 3)})" if targets else result.flag


def _several_lanes(out: Screen, view: CheckView, room: int) -> None:
    # Lanes that fail are kept first when not all fit. The columns stay in the budget's order.
    kept = sorted(view.lanes, key=lambda lane: lane.passes)[:_MOST_LANES]
    columns = [(index, lane) for index, lane in enumerate(view.lanes) if lane in kept]
    failing = sum(row.needs_attention for row in view.rows)
    most = min(room, max(_FEW_ROWS, failing))
    # A line that says "and 1 more" would take as much room as the row itself.
    shown = view.rows if len(view.rows) == most + 1 else view.rows[:most]
    rows = [(*(_cell(lane, row.results[index]) for index, lane in columns), row.flag) for row in shown]
    out.table([(*(lane.config for _, lane in columns), "flag (sites/budget)"), *rows])
    out.more(len(view.lanes) - len(columns), "lane")
    if hidden := len(view.rows) - len(shown):
        state = " within budget" if len(shown) >= failing else ""
        out.line(f"  and {count(hidden, 'more flag')}{state}")


def _cell(lane: LaneView, result: FlagResult | None) -> str:
    if result is None:
        return "-"
    state = " over" if result.overruns else " too high" if result.flag in lane.verdict.slack_failures else ""
    return f"{len(result.sites):,}/{result.budget:,}{state}"
