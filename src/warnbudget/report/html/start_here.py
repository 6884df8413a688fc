"""The few sites that a page tells its reader to look at first, each with the reason."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site, SiteKey
from warnbudget.report.views.check import lane_text
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.verdict.compare.audit import Audit
from warnbudget.verdict.likely_bugs import is_likely_bug

_MOST = 5


class StartingPoint(NamedTuple):
    site: Site
    why: str


def of_check(view: CheckView) -> list[StartingPoint]:
    """The lanes take turns, so that one does not crowd out the others."""
    by_lane = [
        [
            StartingPoint(site, f"{why} (lane {lane.config})" if view.has_several_lanes else why)
            for site, why in _first_distinct(_of_lane(lane))
        ]
        for lane in view.lanes
    ]
    return _first_distinct(filter(None, chain.from_iterable(zip_longest(*by_lane))))


def of_audit(audit: Audit) -> list[StartingPoint]:
    sites = audit.new_sites
    others = (StartingPoint(site, f"A new site of {site.label}") for site in sites)
    return _first_distinct(chain(_likely_bugs(sites), _most_printed(sites, audit.new.compiler), others))


def _of_lane(lane: LaneView) -> Iterator[StartingPoint]:
    by_compiler = [site for site in lane.culprits if site.label in lane.verdict.blamed_on_compiler]
    yield from _likely_bugs(by_compiler)
    yield from _most_printed(by_compiler, lane.verdict.compiler)
    for site in lane.culprits:
        if note := lane.changed_note(site):
            why = f"Reached from {note.location}, which changed"
        elif site.key in lane.new_keys:
            why = "New"
        elif site.key in lane.changed_line_keys:
            why = "On a changed line"
        else:
            why = "One of the suspects" if lane.is_suspect(site) else "Over budget"
        yield StartingPoint(site, f"{why}. {lane_text.standing(lane, site.label)}")


def _likely_bugs(sites: Sequence[Site]) -> Iterator[StartingPoint]:
    """One site of each such flag."""
    for flag, site in sorted({site.label: site for site in reversed(sites)}.items()):
        if is_likely_bug(flag):
            yield StartingPoint(site, f"Likely a bug: {flag}")


def _most_printed(sites: Sequence[Site], compiler: Compiler | None) -> Iterator[StartingPoint]:
    total = sum(site.occurrences for site in sites)
    printer = compiler.name if compiler else "the compiler"
    repeated = (site for site in sites if site.occurrences > 1)
    for site in heapq.nlargest(_MOST, repeated, lambda site: site.occurrences):
        share = f"{site.occurrences:,} of the {total:,} new warning lines from {printer}"
        yield StartingPoint(site, f"{site.label}: {share}")


def _first_distinct(points: Iterable[StartingPoint]) -> list[StartingPoint]:
    chosen: dict[SiteKey, StartingPoint] = {}
    for point in points:
        chosen.setdefault(point.site.key, point)
        if len(chosen) == _MOST:
            break
    return list(chosen.values())
