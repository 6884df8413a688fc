"""The page of `check`."""

from collections.abc import Iterator
from typing import NamedTuple

from warnbudget.model.site import Site, SiteKey
from warnbudget.report.html import causes, facts, page, site_data, start_here
from warnbudget.report.html.facts import Fact
from warnbudget.report.html.site_data import LaneState, ListedSite
from warnbudget.report.views.advice.after_check import after_check
from warnbudget.report.views.check import findings, headline, lane_text
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import count
from warnbudget.verdict import model

# Flags within budget are folded away once the table has this many rows.
_FEW_ROWS = 8


class LaneCard(NamedTuple):
    name: str
    title: str
    tone: str
    summary: str
    facts: list[Fact]
    has_sites: bool


def render(view: CheckView) -> str:
    repository = view.repository
    rows = view.rows
    results = [result for row in rows for result in row.results if result]
    shown = max(_FEW_ROWS, sum(row.needs_attention for row in rows))
    about = [
        *facts.of_repository(repository),
        *(() if view.has_several_lanes else facts.of_lane(view.worst)),
        Fact("Budget", view.budget_name, repository.link(view.budget_in_repository)),
    ]
    lanes = view.lanes if view.has_several_lanes else ()
    return page.render(
        "check",
        headline.long_title(view).capitalize(),
        _tone(view.status, view.worst.verdict.complete and not view.check.loosened),
        headline.summary(view),
        about,
        site_data.encode(list(_listed_sites(view)), repository),
        view=view,
        lanes=list(map(_card, lanes)),
        compiler_notes=headline.compiler_notes(view),
        likely_bugs=[f"`{bug.flag}`: {count(len(bug.sites), 'site')}" for bug in view.likely_bugs],
        shown_rows=rows[:shown],
        folded_rows=rows[shown:],
        scale=max((max(len(result.sites), result.budget + result.excess) for result in results), default=1),
        causes=causes.meanings(result.cause for result in results),
        starts=start_here.of_check(view),
        steps=after_check(view),
        remarks=[*headline.remarks(view), *(repository.owners.remarks if repository.owners else ())],
    )


def _card(lane: LaneView) -> LaneCard:
    tone = _tone(lane.verdict.status, lane.verdict.complete)
    title, summary = lane_text.title(lane).capitalize(), lane_text.summary(lane)
    about = [fact for fact in facts.of_lane(lane) if fact.name != "Config"]
    return LaneCard(lane.config, title, tone, summary, about, bool(lane.all_sites))


def _tone(status: str, is_clean: bool) -> str:
    if status in (model.OVER, model.AVALANCHE):
        return page.BAD
    return page.GOOD if status == model.PASS and is_clean else page.UNSURE


def _listed_sites(view: CheckView) -> Iterator[ListedSite]:
    names = {lane: lane.config if view.has_several_lanes else "" for lane in view.lanes}
    blame = {lane: _blame(lane) for lane in view.lanes}
    for finding in findings.every_site(view):
        states, variants = [], []
        for lane, site in finding.by_lane.items():
            states.append(LaneState(names[lane], _state(lane, site), blame[lane].get(site.key, "")))
            if _as_printed(site) != _as_printed(finding.site):
                variants.append((names[lane], site))
        snapshots = [lane.verdict.snapshot for lane in finding.by_lane]
        yield ListedSite(finding.site, tuple(states), snapshots, variants=variants)
    for finding in findings.findings(view, lambda lane: lane.fixed_sites):
        yield ListedSite(finding.site, tuple(LaneState(names[lane], _gone(lane)) for lane in finding.by_lane))


def _state(lane: LaneView, site: Site) -> str:
    if site.key in lane.new_keys:
        return site_data.NEW
    if site.key in lane.changed_line_keys:
        return site_data.CHANGED_LINE
    return site_data.UNCHANGED if lane.compared_builds else ""


def _gone(lane: LaneView) -> str:
    """--baseline may be another compiler's log, and then the site may be gone without a fix."""
    by_compiler = lane.verdict.another_compiler and lane.check.options.baseline
    return site_data.GONE if by_compiler else site_data.FIXED


def _blame(lane: LaneView) -> dict[SiteKey, str]:
    return {
        site.key: site_data.SUSPECT if lane.is_suspect(site) else site_data.OVER
        for site in (*lane.culprits, *lane.other_suspects)
        if site.key not in lane.new_keys
    }


def _as_printed(site: Site) -> tuple[object, ...]:
    return site.message, site.severity, site.occurrences, site.targets
