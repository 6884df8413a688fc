"""`history` as sparklines."""

from collections.abc import Sequence

from warnbudget.report.terminal.screen import Screen
from warnbudget.support.words import count
from warnbudget.workflows.history import History

_BLOCKS = "▁▂▃▄▅▆▇█"
_MOST_BLOCKS = 16


def summary(history: History) -> str:
    first, last = history.points[0], history.points[-1]
    return (
        f"from {count(first.total, 'site')} on {first.date} to {last.total:,} on {last.date}, "
        f"in {count(len(history.points), 'revision')}"
    )


def render(history: History) -> str:
    out = Screen()
    out.prose(f"The budget went {summary(history)}")
    out.gap()
    series = {"total": [point.total for point in history.points], **history.series}
    out.table(
        [
            ("first", "now", "", "flag"),
            *((each[0], each[-1], _sparkline(each), name) for name, each in series.items()),
        ]
    )
    out.gap()
    for point in history.points:
        for event in point.events:
            reason = f": {event.reason}" if event.reason else ""
            out.prose(f"{point.date} {point.commit[:8]}  {event.text}{reason}", hang=4)
    return out.text()


def _sparkline(values: Sequence[int]) -> str:
    if len(values) > _MOST_BLOCKS:
        values = [
            values[round(index * (len(values) - 1) / (_MOST_BLOCKS - 1))] for index in range(_MOST_BLOCKS)
        ]
    # From the least to the most, since a budget often moves by a small part of itself.
    least, span = min(values), max(values) - min(values) or 1
    return "".join(_BLOCKS[round((value - least) * (len(_BLOCKS) - 1) / span)] for value in values)
