"""`history` as sparklines."""

from collections.abc import Mapping, Sequence

from warnbudget.project.history import History
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.history import summary

_BLOCKS = "▁▂▃▄▅▆▇█"
_MOST_BLOCKS = 16


def render(history: History) -> str:
    out = Screen()
    out.prose(f"The budget went {summary(history)}")
    out.gap()
    if len(history.configs) > 1:
        _table(out, "config", history.totals)
    _table(out, "flag", {"total": [point.total for point in history.points], **history.series})
    for point in history.points:
        for event in point.events:
            reason = f": {event.reason}" if event.reason else ""
            out.prose(f"{point.date} {point.commit[:8]}  {event.text}{reason}", hang=4)
    return out.text()


def _table(out: Screen, heading: str, series: Mapping[str, Sequence[int | None]]) -> None:
    rows = [
        (
            next(value for value in values if value is not None),
            values[-1] or 0,
            _sparkline(values),
            f"{name} (dropped)" if values[-1] is None else name,
        )
        for name, values in series.items()
    ]
    out.table([("first", "now", "", heading), *rows])
    out.gap()


def _sparkline(values: Sequence[int | None]) -> str:
    """Blank where a config did not exist."""
    if len(values) > _MOST_BLOCKS:
        values = [
            values[round(index * (len(values) - 1) / (_MOST_BLOCKS - 1))] for index in range(_MOST_BLOCKS)
        ]
    # The scale starts at the smallest value and not at 0, or a change from 1,000 to 990 would not show.
    known = [value for value in values if value is not None] or [0]
    least, span = min(known), max(known) - min(known) or 1
    return "".join(
        " " if value is None else _BLOCKS[round((value - least) * (len(_BLOCKS) - 1) / span)]
        for value in values
    )
