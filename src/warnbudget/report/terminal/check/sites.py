"""The sites on the screen of `check`: likely bugs, new sites and suspects."""

from collections.abc import Sequence

from warnbudget.report.terminal import screen
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views import hotspots
from warnbudget.report.views.check import findings
from warnbudget.report.views.check.findings import Finding
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import count
from warnbudget.verdict.model import FlagResult

_MOST_BUGS_WITH_A_PLACE = 4
_MOST_HOTSPOTS = 5
_MOST_SUSPECTS_A_LANE = 3
# Hotspots are of no help if the sites are few, or if they all print about equally often.
_FEW_SITES, _LEAST_HOTSPOT_SHARE = 3, 0.2


def likely_bugs(out: Screen, bugs: Sequence[FlagResult]) -> None:
    """Every flag is named, however many there are."""
    title = "Likely bugs, read these first:"
    if len(bugs) > _MOST_BUGS_WITH_A_PLACE:
        out.prose(f"{title} {', '.join(bug.flag for bug in bugs)}", hang=2)
        return
    out.line(title)
    for bug in bugs:
        others = f" and {len(bug.suspects) - 1:,} more" if len(bug.suspects) > 1 else ""
        out.prose(f"{bug.flag}  {hotspots.place(bug.suspects[0])}{others}", indent=2, hang=2)


def culprits(out: Screen, view: CheckView, room: int) -> None:
    remaining = _start_here(out, findings.culprits(view), room)
    groups: dict[str, list[Finding]] = {}
    for finding in remaining:
        groups.setdefault(_kind(finding), []).append(finding)
    over = {row.flag for row in view.rows if row.excess}
    is_flag_in_headline = len(over) == 1 and all(finding.site.label in over for finding in remaining)
    for kind, group in groups.items():
        if heading := _heading(kind, group, is_first=kind == next(iter(groups))):
            out.prose(heading)
        _list(out, view, group, room, with_flag=not is_flag_in_headline)
    if others := findings.other_suspects(view):
        out.line(f"  and {count(len(others), 'suspect')} on other lines. With -p, --since is exact.")


def _start_here(out: Screen, culprits: list[Finding], room: int) -> list[Finding]:
    """A new compiler's many sites are summed up by the few that print the most. Returns the other sites."""
    by_compiler = [finding.site for finding in culprits if _is_from_compiler(finding)]
    most_printed = hotspots.most_printed_sites(by_compiler, min(room, _MOST_HOTSPOTS))
    printed, total = (sum(site.occurrences for site in sites) for sites in (most_printed, by_compiler))
    if len(by_compiler) <= _FEW_SITES or printed < total * _LEAST_HOTSPOT_SHARE:
        return culprits
    verb = "prints" if len(most_printed) == 1 else "print"
    out.line(
        f"Start here: {count(len(most_printed), 'site')} {verb} {printed:,} of the {total:,} warning lines"
    )
    out.occurrences(most_printed)
    out.gap()
    return [finding for finding in culprits if not _is_from_compiler(finding)]


def _is_from_compiler(finding: Finding) -> bool:
    return finding.site.label in finding.lane.verdict.blamed_on_compiler


def _kind(finding: Finding) -> str:
    return "new" if finding.is_new else "changed line" if finding.is_on_changed_line else "other"


def _heading(kind: str, group: Sequence[Finding], is_first: bool) -> str | None:
    lane, sites = group[0].lane, count(len(group), "site")
    if kind == "new":
        since = next(lane.since for lane in group[0].by_lane if lane.new_sites)
        return f"{sites} new since {since}:"
    if kind == "changed line":
        return f"{count(len(group), 'suspect')} on a line changed since {lane.since}:"
    has_suspects = any(finding.is_suspect for finding in group)
    if not is_first:
        return (
            "More sites are over budget. They are among these suspects:"
            if has_suspects
            else "Also over budget:"
        )
    if lane.result.novelty:
        state = "new" if lane.compared_builds else "on a line changed"
        return f"No site is {state} since {lane.since}. The likeliest:"
    if has_suspects and not all(map(_is_from_compiler, group)):
        return "These are suspects. --since REF or --baseline LOG tells which are new:"
    return None


def _list(out: Screen, view: CheckView, group: Sequence[Finding], room: int, with_flag: bool) -> None:
    most = 2 * room
    if view.has_several_lanes and _kind(group[0]) == "other":
        most = min(most, _MOST_SUSPECTS_A_LANE * max(1, len(view.failing)))
    for finding in group[:most]:
        site, lane = finding.site, finding.lane
        lanes = finding.lane_names if view.has_several_lanes else ""
        # With many sites, more places help more than more words.
        if len(group) > min(room, most):
            out.place(site, with_flag, lanes)
            continue
        targets = screen.only_on(site, hotspots.targets_that_ran(lane.verdict.snapshot))
        out.site(site, with_flag, with_source=True, only_on=targets, lanes=lanes)
        if note := lane.changed_note(site):
            out.line(f"  from your change at {note.location}")
    out.more(len(group) - most, "site")
