"""Annotations for GitHub Actions."""

from collections.abc import Iterator, Sequence

from warnbudget.report.ci.annotations import annotation, budget_file
from warnbudget.report.inert import inert
from warnbudget.report.views.check import findings, headline, lane_text
from warnbudget.report.views.check.findings import Finding
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import clip, count, printable

# GitHub shows this many annotations of each level for a step.
MOST_A_LEVEL = 10
_MOST_DETAILS = 6


def render(view: CheckView) -> str:
    culprits = findings.culprits(view)
    # The sites are the errors. The verdict takes one of the ten only if something fails without a site.
    needs_error = bool(view.budget_failures) or any(not lane.blamed_keys for lane in view.failing)
    lines = [_command("error" if needs_error else "notice", {"title": "warnbudget"}, _verdict(view))]
    lines += _budget_changes(view)
    errors = [finding for finding in culprits if finding.is_blamed][: _room("error", lines)]
    warnings = [finding for finding in culprits if not finding.is_blamed][: _room("warning", lines)]
    lines += [_site("error", finding, view) for finding in errors]
    lines += [_site("warning", finding, view) for finding in warnings]
    if left_out := len(culprits) - len(errors) - len(warnings):
        message = (
            f"{count(left_out, 'more site')} left out: GitHub shows {MOST_A_LEVEL} annotations of a kind."
        )
        lines.append(_command("notice", {"title": "warnbudget"}, [message]))
    return "".join(lines)


def _room(level: str, lines: Sequence[str]) -> int:
    return MOST_A_LEVEL - sum(line.startswith(f"::{level} ") for line in lines)


def _verdict(view: CheckView) -> list[str]:
    bugs = [f"Likely bugs: {', '.join(bug.flag for bug in view.likely_bugs)}"] if view.likely_bugs else []
    lanes = [f"{lane.config}: {lane_text.summary(lane)}" for lane in view.failing if view.has_several_lanes]
    details = [
        *bugs,
        *view.other_failures,
        *lanes,
        *headline.compiler_notes(view),
        *view.problems,
        *view.expired,
    ]
    return [f"{headline.title(view)}: {headline.summary(view)}", *details[:_MOST_DETAILS]]


def _budget_changes(view: CheckView) -> Iterator[str]:
    for level, verb, changes in (("warning", "loosens", view.loosened), ("notice", "lowers", view.lowered)):
        if changes:
            rest = [f"and {len(changes) - _MOST_DETAILS:,} more"] if len(changes) > _MOST_DETAILS else []
            where = {"file": budget_file(view), "line": 1, "title": f"This change {verb} the budget"}
            yield _command(level, where, [*changes[:_MOST_DETAILS], *rest])


def _site(level: str, finding: Finding, view: CheckView) -> str:
    at, lane = annotation(finding, view), finding.lane
    title = lane.named(lane_text.standing(lane, finding.site.label))
    if finding.is_new or finding.is_suspect:
        title += " (new)" if finding.is_new else " (suspect)"
    return _command(level, {"file": at.path, "line": at.line, "col": at.column, "title": title}, [at.message])


def _command(level: str, properties: dict[str, object], message: Sequence[str]) -> str:
    given = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {given}::{'%0A'.join(_escaped(clip(line, 500)) for line in message)}\n"


def _escaped(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")
