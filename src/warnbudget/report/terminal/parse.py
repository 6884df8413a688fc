"""`parse` in a terminal: the sites flag by flag, or their sums."""

from warnbudget.commands.parse import Selection
from warnbudget.model.snapshot import Snapshot
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.hotspots import place
from warnbudget.support.words import clip, count

_MOST_MESSAGE_CHARS = 300


def render(selection: Selection) -> str:
    out = Screen()
    if selection.by:
        _sums(out, selection, selection.by)
    else:
        _sites(out, selection.part)
    out.prose(totals(selection.part))
    return out.text()


def _sums(out: Screen, selection: Selection, by: str) -> None:
    if rows := [(group.sites, group.occurrences, group.name or f"(no {by})") for group in selection.groups]:
        out.table([("sites", "lines", by), *rows])
        out.gap()
    if sum(group.sites for group in selection.groups) > len(selection.part.sites):
        out.prose(f"A site with several {by}s counts for each.")


def _sites(out: Screen, snapshot: Snapshot) -> None:
    for flag, sites in snapshot.by_flag().items():
        out.line(f"{flag}: {count(len(sites), 'site')}")
        for site in sites:
            details = [f"{site.occurrences:,} times" if site.occurrences > 1 else "", " ".join(site.targets)]
            out.line(f"  {place(site)}  {', '.join(filter(None, details))}".rstrip())
            out.prose(clip(site.message, _MOST_MESSAGE_CHARS), indent=4)
        out.gap()
    if snapshot.errors:
        out.line("Errors:")
        for error in snapshot.errors:
            out.line(f"  {clip(str(error), _MOST_MESSAGE_CHARS)}")
        out.gap()


def totals(snapshot: Snapshot) -> str:
    sites = snapshot.sites
    parts = [
        f"{'' if snapshot.complete else 'at least '}{count(len(sites), 'site')} of "
        f"{count(len({site.flag for site in sites}), 'flag')}",
        sites and count(sum(site.occurrences for site in sites), "warning line"),
        snapshot.units and f"{count(len(snapshot.units), 'file')} compiled",
        snapshot.compiler and snapshot.compiler.name,
    ]
    return ", ".join(str(part) for part in parts if part)
