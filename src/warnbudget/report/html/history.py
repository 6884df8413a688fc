"""The page of `history`."""

from collections.abc import Iterator
from typing import NamedTuple

from warnbudget.commands.history import Event, History, Point
from warnbudget.report.html import page
from warnbudget.report.html.chart import Chart
from warnbudget.report.views import facts
from warnbudget.report.views import history as view
from warnbudget.support.paths import Roots
from warnbudget.support.words import count
from warnbudget.vcs.repository import Repository

# chart.css has this many kinds of line.
_STYLES = 5


class Marker(NamedTuple):
    """The events of one revision in one lane, or in all of them."""

    point: Point
    lane: str | None
    events: list[Event]
    x: float
    y: float


def render(history: History) -> str:
    repository, points = Repository(Roots([str(history.path.resolve().parent)])), history.points
    times = [point.time for point in points]
    chart = Chart(times, max(total or 0 for totals in history.totals.values() for total in totals))
    styles = {lane: f"lane-{index % _STYLES}" for index, lane in enumerate(history.configs)}
    return page.render(
        "history",
        "History",
        page.GOOD if points[-1].total <= points[0].total and not history.shallow else page.UNSURE,
        f"The budget went {view.summary(history)}",
        facts.of_repository(repository),
        assets=["chart.css"],
        history=history,
        remote=repository.remote,
        chart=chart,
        styles=styles,
        lanes={lane: _today(points[-1], lane) for lane in history.configs},
        marks=list(_marks(history, chart)),
        flags=[
            (flag, values, Chart(times, max(values)).stairs(values))
            for flag, values in history.series.items()
        ],
        skipped=[f"{commit[:8]}: {why}" for commit, why in history.skipped],
    )


def _today(point: Point, name: str) -> str:
    lane = point.configs.get(name)
    return ", ".join(filter(None, [lane.compiler, count(lane.total, "site")])) if lane else "dropped"


def _marks(history: History, chart: Chart) -> Iterator[Marker]:
    for revision, point in enumerate(history.points):
        for name in dict.fromkeys(event.config for event in point.events):
            lane = point.configs.get(name or "")
            events = [event for event in point.events if event.config == name]
            yield Marker(point, name, events, chart.x(revision), chart.y(lane.total if lane else 0))
