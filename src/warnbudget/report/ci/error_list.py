"""A check for an editor's error list: the sites to look at, and anything else that fails it."""

from dataclasses import replace

from warnbudget.model.site import Diagnostic
from warnbudget.report.ci.annotations import budget_notes
from warnbudget.report.data import as_gcc
from warnbudget.report.views.check import findings, lane_text
from warnbudget.report.views.check.overview import CheckView


def render(view: CheckView) -> str:
    errors = dict.fromkeys(error for lane in view.lanes for error in lane.verdict.snapshot.errors)
    sites = (
        replace(finding.site, message=f"{finding.site.message} (in {finding.lane_names})")
        if view.has_several_lanes
        else finding.site
        for finding in findings.culprits(view)
    )
    # An empty list would read as a pass, so a failure without a site is put on the budget file.
    failures = (
        Diagnostic(view.budget_name, 1, 1, lane.named(text))
        for lane in view.failing
        if not lane.blamed_keys
        for text in (f"{lane_text.title(lane)}: {lane_text.summary(lane)}", *lane.verdict.incomplete_because)
    )
    text = as_gcc.lines([*errors, *sites, *failures], view.check.project)
    for note in budget_notes(view):
        severity = "error" if note.fails else "note" if note.is_progress else "warning"
        text += as_gcc.line(Diagnostic(view.budget_name, 1, 1, note.message), severity, view.check.project)
    return text
