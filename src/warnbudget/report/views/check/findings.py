"""The sites of a check, each listed once however many lanes have it."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import NamedTuple

from warnbudget.model.site import Site, SiteKey
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import listing


class Finding(NamedTuple):
    # The site as each lane printed it. Lanes that fail come first.
    by_lane: dict[LaneView, Site]

    @property
    def lane(self) -> LaneView:
        return next(iter(self.by_lane))

    @property
    def site(self) -> Site:
        return next(iter(self.by_lane.values()))

    @property
    def is_new(self) -> bool:
        return any(site.key in lane.new_keys for lane, site in self.by_lane.items())

    @property
    def is_on_changed_line(self) -> bool:
        return any(site.key in lane.changed_line_keys for lane, site in self.by_lane.items())

    @property
    def is_suspect(self) -> bool:
        return all(lane.is_suspect(site) for lane, site in self.by_lane.items())

    @property
    def is_blamed(self) -> bool:
        return any(site.key in lane.blamed_keys for lane, site in self.by_lane.items())

    @property
    def lane_names(self) -> str:
        return listing(lane.config for lane in self.by_lane if lane.needs_name)


def findings(view: CheckView, sites_of: Callable[[LaneView], Iterable[Site]]) -> list[Finding]:
    found: dict[SiteKey, Finding] = {}
    for lane in sorted(view.lanes, key=lambda lane: lane.passes):
        for site in sites_of(lane):
            found.setdefault(site.key, Finding({})).by_lane[lane] = site
    return list(found.values())


def culprits(view: CheckView) -> list[Finding]:
    """New sites first, then those on changed lines.

    The lanes take turns, so a short list has some of each.
    """
    by_key = {finding.site.key: finding for finding in findings(view, lambda lane: lane.culprits)}
    turns = zip_longest(*(lane.culprits for lane in sorted(view.lanes, key=lambda lane: lane.passes)))
    keys = dict.fromkeys(site.key for turn in turns for site in turn if site)
    return sorted(
        (by_key[key] for key in keys),
        key=lambda finding: (not finding.is_new, not finding.is_on_changed_line),
    )


def other_suspects(view: CheckView) -> list[Finding]:
    listed = {site.key for lane in view.lanes for site in lane.culprits}
    return findings(view, lambda lane: (site for site in lane.other_suspects if site.key not in listed))


def every_site(view: CheckView) -> list[Finding]:
    """Culprits first, so that a format's size limit cuts the others."""
    first = {site.key for lane in view.lanes for site in lane.culprits}
    return sorted(
        findings(view, lambda lane: lane.all_sites), key=lambda finding: finding.site.key not in first
    )
