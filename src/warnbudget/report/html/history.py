"""The page of `history`."""

from collections.abc import Sequence

from warnbudget.report.html import page
from warnbudget.report.views import history as history_view
from warnbudget.workflows.history import History

_WIDTH, _HEIGHT, _MARGIN = 900, 220, 50


def render(history: History) -> str:
    flags = [
        page.flag_cell(flag, has_sites=False)
        + page.number(values[0])
        + page.number(values[-1])
        + '<td class="bar"><svg viewBox="-2 -2 304 28" aria-hidden="true">'
        + f"{_steps(values, 300, 24)}</svg></td>"
        for flag, values in history.series.items()
    ]
    events = [
        f'<td class="nowrap">{page.text(point.date)}</td><td class="mono">{point.commit[:8]}</td>'
        f'<td class="mono">{page.text(event.text)}</td><td>{page.text(event.reason or point.subject)}</td>'
        for point in history.points
        for event in point.events
    ]
    legend = page.legend(("bump", "compiler bump"), ("over", "accepted debt"))
    return page.page(
        "History",
        "good" if history.points[-1].total <= history.points[0].total else "unsure",
        history_view.summary(history),
        [
            page.section("Total budget, revision by revision", _chart(history) + legend),
            page.section("Flags", page.table(["Flag", "#First", "#Now", ""], flags)),
            page.section("Events", page.table(["Date", "Commit", "Change", "Reason"], events)),
            page.bullets("Passed over", [f"{commit[:8]}: {why}" for commit, why in history.skipped]),
        ],
    )


def _chart(history: History) -> str:
    points = history.points
    totals = [point.total for point in points]
    top = max(totals) or 1
    parts = []
    for value in sorted({0, top // 2, top}):
        y = _HEIGHT * (1 - value / top)
        parts.append(f'<path class="grid" d="M0 {y:.1f}H{_WIDTH}"/>')
        parts.append(f'<text x="-8" y="{y + 4:.1f}" text-anchor="end">{value:,}</text>')
    parts.append(_steps(totals, _WIDTH, _HEIGHT))
    for index, point in enumerate(points):
        x, kinds = _WIDTH * index / len(points), {event.kind for event in point.events}
        tip = f"<title>{page.text('; '.join([point.date, *(event.text for event in point.events)]))}</title>"
        if "compiler" in kinds:
            parts.append(f'<path class="bump" d="M{x:.1f} -12V{_HEIGHT}">{tip}</path>')
            parts.append(f'<text x="{x + 6:.1f}" y="-8">{page.text(point.compiler)}</text>')
        if "accepted" in kinds:
            y = _HEIGHT * (1 - point.total / top)
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5">{tip}</circle>')
    parts.append(f'<text y="{_HEIGHT + 20}">{page.text(points[0].date)}</text>')
    parts.append(f'<text x="{_WIDTH}" y="{_HEIGHT + 20}" text-anchor="end">{points[-1].date}</text>')
    box = f"{-_MARGIN} -24 {_WIDTH + _MARGIN + 10} {_HEIGHT + 54}"
    label = page.text(history_view.summary(history))
    return f'<svg viewBox="{box}" role="img" aria-label="{label}">{"".join(parts)}</svg>'


def _steps(values: Sequence[int], width: int, height: int) -> str:
    """A budget holds until the next revision, so the line is a staircase."""
    top = max(values) or 1
    heights = [f"{height * (1 - value / top):.1f}" for value in values]
    stairs = "".join(f"V{y}H{width * (index + 1) / len(values):.1f}" for index, y in enumerate(heights))
    area, line = f"M0 {height}{stairs}V{height}Z", f"M0 {heights[0]}{stairs}"
    return f'<path class="area" d="{area}"/><path class="line" d="{line}"/>'
