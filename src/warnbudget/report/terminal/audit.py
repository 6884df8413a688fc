"""`audit` in a terminal."""

from collections.abc import Sequence

from warnbudget.model.site import Site
from warnbudget.report.terminal import screen
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views import hotspots
from warnbudget.report.views.audit import changed_flags, moves, summary, word_for_fixed
from warnbudget.support.words import count, listing
from warnbudget.verdict.compare.audit import Audit
from warnbudget.verdict.likely_bugs import is_likely_bug

_MOST_SHOWN = 5


def render(audit: Audit, steps: Sequence[tuple[str, str]], colour: bool = False) -> str:
    out = Screen()
    out.headline("AUDIT", screen.YELLOW if audit.new_sites else screen.GREEN, summary(audit))
    _likely_bugs(out, audit)
    _flag_table(out, audit)
    _where_to_start(out, audit)
    _list(out, "New", audit.new_sites)
    _list(out, word_for_fixed(audit).capitalize(), audit.fixed_sites)
    if fixable := sum(site.has_own_fixit for site in audit.new_sites):
        out.gap()
        out.prose(f"The compiler offers a fix for {count(fixable, 'new site')}.")
    if audit.obsolete:
        out.gap()
        out.prose(f"In the budget, and unknown to the new compiler: {listing(audit.obsolete, 20)}", hang=2)
    if not audit.complete:
        out.gap()
        out.reasons("The comparison is partial:", audit.incomplete_because, _MOST_SHOWN)
    out.gap()
    out.steps(steps)
    return out.text(colour)


def _likely_bugs(out: Screen, audit: Audit) -> None:
    if flags := sorted(filter(is_likely_bug, {site.label for site in audit.new_sites})):
        out.gap()
        out.prose(f"Likely bugs, read these first: {', '.join(flags)}", hang=2)


def _flag_table(out: Screen, audit: Audit) -> None:
    changed = changed_flags(audit)
    rows: list[tuple[str | int, ...]] = [("before", "after", "cause", "flag")]
    group = None
    for change in changed:
        if change.group and change.group != group:
            rows.append(("", "", "", f"under {change.group}:"))
        group = change.group
        rows.append(
            (change.old, change.new, change.cause or "", f"  {change.flag}" if group else change.flag)
        )
    out.gap()
    if changed:
        out.table(rows)
    if unchanged := len(audit.flags) - len(changed):
        out.line(f"  {count(unchanged, 'flag')} unchanged")
    for move in moves(audit):
        out.prose(move, indent=2, hang=2)


def _where_to_start(out: Screen, audit: Audit) -> None:
    total = sum(site.occurrences for site in audit.new_sites)
    if most_printed := hotspots.most_printed_sites(audit.new_sites, _MOST_SHOWN):
        out.gap()
        printed = sum(site.occurrences for site in most_printed)
        out.line(f"Start here: {printed:,} of the {total:,} new warning lines")
        out.occurrences(most_printed)
    if len(audit.new_sites) > _MOST_SHOWN:
        out.gap()
        rows = [
            (sites, lines, path)
            for path, sites, lines in hotspots.most_printed_files(audit.new_sites, _MOST_SHOWN)
        ]
        out.table([("sites", "lines", "file"), *rows])
    if on_one_gpu := hotspots.on_one_gpu(audit.sites, audit.new):
        out.gap()
        out.line("On one GPU target only:")
        for site in on_one_gpu[:_MOST_SHOWN]:
            out.line(f"  {site.targets[0]}  {hotspots.place(site)}  {site.label}")
        out.more(len(on_one_gpu) - _MOST_SHOWN, "site")


def _list(out: Screen, title: str, sites: Sequence[Site]) -> None:
    if sites:
        out.gap()
        out.line(f"{title}:")
        for site in sites[:_MOST_SHOWN]:
            out.site(site, with_flag=True, with_source=False)
        out.more(len(sites) - _MOST_SHOWN, "site")
