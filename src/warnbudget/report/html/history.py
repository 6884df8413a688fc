"""The page of `history`."""

from collections.abc import Iterator
from typing import NamedTuple

from warnbudget.project.history import History, Point
from warnbudget.report.html import facts, page
from warnbudget.report.html.chart import Chart
from warnbudget.report.views import history as view
from warnbudget.support.words import clip, count
from warnbudget.verdict.budget_diff.events import Event

# chart.css has this many kinds of line.
_STYLES = 5
# Each lane's line is drawn this far from the next, so that equal budgets show side by side.
_LINE_GAP_PIXELS = 3.0
# The room that a marker takes, in percent of the chart. Its width is by the CSS class of the screen.
_MARKER_WIDTHS = {"wide-only": 7, "narrow-only": 19}
_MARKER_HEIGHT = 9


class ChartMarker(NamedTuple):
    """The events of one revision in one lane, or in all of them."""

    # The revision's number in the list below the chart.
    number: int
    point: Point
    lane: str | None
    events: list[Event]
    x: float
    y: float


class MarkerGroup(NamedTuple):
    """Markers that would cover each other, drawn as one with a label such as 3-5."""

    x: float
    y: float
    markers: list[ChartMarker]

    @property
    def lane(self) -> str | None:
        lanes = {marker.lane for marker in self.markers}
        return lanes.pop() if len(lanes) == 1 else None

    @property
    def label(self) -> str:
        first, last = self.markers[0].number, self.markers[-1].number
        return str(first) if first == last else f"{first}-{last}"

    @property
    def title(self) -> str:
        events = ((marker.point.date, event) for marker in self.markers for event in marker.events)
        return clip("; ".join(f"{date}: {event.text}" for date, event in events), 1000)


def render(history: History) -> str:
    repository, points = history.repository, history.points
    times = [point.time for point in points]
    chart = Chart(times, max(total or 0 for totals in history.totals.values() for total in totals))
    styles = {lane: f"lane-{index % _STYLES}" for index, lane in enumerate(history.configs)}
    markers = list(_markers(history, chart))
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
        shifts=_line_shifts(history),
        revisions={marker.number: marker.point for marker in markers},
        marker_groups={screen: _grouped(markers, width) for screen, width in _MARKER_WIDTHS.items()},
        flags=[
            (flag, values, Chart(times, max(values)).stairs(values))
            for flag, values in history.series.items()
        ],
        skipped=[f"{commit[:8]}: {why}" for commit, why in history.skipped],
    )


def _today(point: Point, name: str) -> str:
    lane = point.configs.get(name)
    if lane is None:
        return "dropped"
    sites = count(lane.total, "site")
    return sites if lane.compiler in (None, name) else f"{lane.compiler}, {sites}"


def _line_shifts(history: History) -> dict[str, float]:
    """Pixels to move each line up. The largest budget moves up the most, so that close lines never swap."""
    totals = history.totals
    lanes = sorted(totals, key=lambda lane: totals[lane][-1] or 0)
    return {lane: _LINE_GAP_PIXELS * (rank - (len(lanes) - 1) / 2) for rank, lane in enumerate(lanes)}


def _grouped(markers: list[ChartMarker], width: float) -> list[MarkerGroup]:
    groups: list[MarkerGroup] = []
    for marker in markers:
        for group in groups:
            if abs(group.x - marker.x) < width and abs(group.y - marker.y) < _MARKER_HEIGHT:
                group.markers.append(marker)
                break
        else:
            groups.append(MarkerGroup(marker.x, marker.y, [marker]))
    return groups


def _markers(history: History, chart: Chart) -> Iterator[ChartMarker]:
    with_events = [(revision, point) for revision, point in enumerate(history.points) if point.events]
    for number, (revision, point) in enumerate(with_events, 1):
        for name in dict.fromkeys(event.config for event in point.events):
            lane = point.configs.get(name or "")
            events = [event for event in point.events if event.config == name]
            x, y = chart.x(revision), chart.y(lane.total if lane else 0)
            yield ChartMarker(number, point, name, events, x, y)
