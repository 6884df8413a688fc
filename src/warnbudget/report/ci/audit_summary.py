"""An audit in Markdown, for a step summary or a pull request."""

from collections.abc import Sequence

from warnbudget.model.site import Site
from warnbudget.report.ci import markdown
from warnbudget.report.ci.markdown import code, section
from warnbudget.report.inert import inert
from warnbudget.report.views import audit as view
from warnbudget.report.views import hotspots
from warnbudget.report.views.advice.after_audit import after_audit
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count
from warnbudget.verdict.compare.audit import Audit, FlagChange


def render(audit: Audit, invocation: Invocation) -> str:
    repository, fixed = invocation.project.repository, view.word_for_fixed(audit).capitalize()
    heading = ("Flag", "Before", "After", "New", fixed, "Unchanged", "Cause")
    rows = list(map(_row, view.changed_flags(audit)))
    on_one_gpu = hotspots.on_one_gpu(audit.sites, audit.new)
    lines = ["### warnbudget audit", "", code(view.summary(audit)), "", *markdown.table(heading, rows)]
    lines += section("The comparison is partial", map(code, audit.incomplete_because))
    lines += section("Regrouped", map(code, view.moves(audit)))
    lines += section("Where to start", _where_to_start(audit.new_sites))
    lines += section(
        "On one GPU target only", (code(f"{site.targets[0]} {hotspots.place(site)}") for site in on_one_gpu)
    )
    lines += section("In the budget, and unknown to the new compiler", map(code, audit.obsolete))
    lines += markdown.sites("New sites", audit.new_sites, repository)
    lines += markdown.sites(f"{fixed} sites", audit.fixed_sites, repository)
    return inert("\n".join([*lines, *markdown.steps(after_audit(audit, invocation))]))


def _row(change: FlagChange) -> list[str | int]:
    flag = code(change.flag) + (f" under {code(change.group)}" if change.group else "")
    return [flag, change.old, change.new, change.added, change.fixed, change.unchanged, change.cause or ""]


def _where_to_start(sites: Sequence[Site]) -> list[str]:
    most_printed, files = hotspots.most_printed_sites(sites, 5), hotspots.most_printed_files(sites, 5)
    return [
        *(
            f"{code(hotspots.place(site))} prints {site.occurrences:,} times: {code(site.label)}"
            for site in most_printed
        ),
        *(
            f"{code(path)}: {count(number, 'site')}, {count(printed, 'line')}"
            for path, number, printed in files
        ),
    ]
