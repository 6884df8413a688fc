"""A snapshot's sites, flag by flag."""

from warnbudget.model.snapshot import Snapshot
from warnbudget.report.terminal.screen import Screen
from warnbudget.support.words import clip, count

_MOST_MESSAGE_CHARS = 300


def render(snapshot: Snapshot) -> str:
    out = Screen()
    groups = snapshot.by_flag()
    for flag, sites in groups.items():
        out.line(f"{flag}: {count(len(sites), 'site')}")
        for site in sites:
            details = [f"{site.occurrences:,} times"] * (site.occurrences > 1) + [" ".join(site.targets)]
            out.line(f"  {site.location or '(no location)'}  {', '.join(filter(None, details))}".rstrip())
            out.prose(clip(site.message, _MOST_MESSAGE_CHARS), indent=4)
        out.gap()
    if snapshot.errors:
        out.line("Errors:")
        for error in snapshot.errors:
            out.line(f"  {clip(str(error), _MOST_MESSAGE_CHARS)}")
        out.gap()
    out.prose(totals(snapshot))
    return out.text()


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
