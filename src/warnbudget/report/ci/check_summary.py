"""A check in Markdown, for a step summary or a pull request's comment."""

from warnbudget.report.ci import markdown
from warnbudget.report.ci.markdown import code, section
from warnbudget.report.inert import inert
from warnbudget.report.views.advice.after_check import after_check
from warnbudget.report.views.check import findings, headline, lane_text
from warnbudget.report.views.check.findings import Finding
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import count
from warnbudget.verdict.model import CODE, FlagResult

_NEW, _OVER = "New sites", "Sites over budget"
_ON_CHANGED_LINES, _SUSPECTS = "Suspects on changed lines", "Suspects: any of these may be old"


def render(view: CheckView) -> str:
    title, summary = headline.long_title(view), headline.summary(view)
    if not view.leading_failure and not view.has_several_lanes:
        summary = view.worst.named(summary)
    lines = [f"### warnbudget: {title}", "", code(summary), ""]
    bugs = (f"{code(bug.flag)}: {count(len(bug.sites), 'site')}" for bug in view.likely_bugs)
    lines += section("Likely bugs: read these first", bugs)
    lines += section("The check also fails because", map(code, view.other_failures))
    lines += section("This change loosens the budget", map(code, view.loosened))
    lines += section("This change lowers the budget", map(code, view.lowered))
    lines += _table_of_lanes(view) if view.has_several_lanes else _table_of_one_lane(view)
    lines += section("The counts are a lower bound", map(code, view.problems))
    lines += section("Expired", map(code, view.expired))
    lines += _sites(view)
    lines += section("Proposed for the noise", map(code, view.proposed))
    lines += section("Remarks", map(code, [*headline.compiler_notes(view), *headline.remarks(view)]))
    lines += _next(view)
    return inert("\n".join(lines))


def _next(view: CheckView) -> list[str]:
    """The reader of a comment has build folders, and would have to download the snapshots."""
    steps, local_view = after_check(view), view.on_build_folders
    if local_view is None:
        return markdown.steps(steps)
    local = after_check(local_view)
    others = (step for step in steps if step not in local)
    return [
        *markdown.steps(local, "Next, on your machine"),
        *markdown.steps(others, "Or with CI's snapshots"),
    ]


def _table_of_one_lane(view: CheckView) -> list[str]:
    results = [result for row in view.rows for result in row.results if result]
    rows = [(code(result.flag), len(result.sites), result.budget, result.cause or "") for result in results]
    return markdown.table(("Flag", "Sites", "Budget", "Cause"), rows)


def _table_of_lanes(view: CheckView) -> list[str]:
    heading = ["Flag: sites / budget", *(code(lane.config) for lane in view.lanes)]
    rows = [(code(row.flag), *map(_cell, row.results)) for row in view.rows]
    verdicts = [
        f"{code(lane.config)} {lane_text.title(lane)}: {code(lane_text.summary(lane))}" for lane in view.lanes
    ]
    verdicts += [f"{code(lane.config.config)} not here: {code(lane.why)}" for lane in view.check.absent]
    return [*markdown.table(heading, rows), *section("Lanes", verdicts)]


def _cell(result: FlagResult | None) -> str:
    if result is None:
        return ""
    standing = f"{len(result.sites):,} / {result.budget:,}"
    if not result.overruns:
        return standing
    return f"**{standing}** over" if result.cause == CODE else f"**{standing}** over (cause: {result.cause})"


def _sites(view: CheckView) -> list[str]:
    culprits = [*findings.culprits(view), *findings.other_suspects(view)]
    lanes = {finding.site.key: finding.lane_names for finding in culprits if view.has_several_lanes}
    lines = []
    for title in (_NEW, _OVER, _ON_CHANGED_LINES, _SUSPECTS):
        sites = [finding.site for finding in culprits if _heading(finding) == title]
        lines += markdown.sites(title, sites, view.repository, lambda site: lanes.get(site.key, ""))
    return lines


def _heading(finding: Finding) -> str:
    if finding.is_new:
        return _NEW
    if not finding.is_suspect:
        return _OVER
    return _ON_CHANGED_LINES if finding.is_on_changed_line else _SUSPECTS
