"""What the rounds came to, site by site."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from warnbudget.edits.bench import Bench, SiteIdentity
from warnbudget.edits.change import Change
from warnbudget.edits.draft import Origin
from warnbudget.edits.fix_loop import FixLoop
from warnbudget.edits.offers import Scope
from warnbudget.edits.reasons import Reason, Why
from warnbudget.experiment.lane import Lane
from warnbudget.model.site import Site, SiteKey


class Left(NamedTuple):
    site: Site
    reason: Reason


def fixed_sites(bench: Bench, rounds: FixLoop, scope: Scope) -> tuple[Site, ...]:
    """Each at its place before any edit. Those that the cascade brought up are among them."""
    sites: dict[SiteKey, Site] = {}
    for lane in bench.sites_before:
        for site in _fixed_on(lane, bench, rounds, scope):
            sites.setdefault(site.key, site)
    return tuple(sites[key] for key in sorted(sites))


def left_sites(rounds: FixLoop, scope: Scope) -> tuple[Left, ...]:
    """Each at its place in the edited files."""
    left: dict[SiteKey, Left] = {}
    for unit, trial in rounds.latest.items():
        for site in trial.outcome.snapshot.sites:
            if scope.holds(site, unit.lane) and isinstance(reason := rounds.answer(trial, site), Reason):
                if earlier := left.get(site.key):
                    site = site.joined(earlier.site)
                    reason = reason if earlier.reason.kind is Why.NO_FIX else earlier.reason
                left[site.key] = Left(site, reason)
    return tuple(left[key] for key in sorted(left))


def rejected_elsewhere(rounds: FixLoop) -> Iterator[Change]:
    """The changes that a compiler which did not offer them cannot parse, or says that it ignores."""
    for change, reason in rounds.refused.items():
        is_elsewhere = reason.compiler not in (None, rounds.steps[change].unit.lane.compiler)
        if is_elsewhere and (reason.is_unknown_syntax or reason.kind is Why.DOES_NOT_COMPILE):
            yield change


def _fixed_on(lane: Lane, bench: Bench, rounds: FixLoop, scope: Scope) -> Iterator[Site]:
    draft, before = rounds.draft, bench.sites_before[lane]
    for change in draft.changes:
        for mark in (mark for its_lane, mark in bench.claims[change] if its_lane is lane):
            yield before.get(mark) or _on_disk(rounds.steps[change].sites[mark], mark, bench)
    # An edit can also end a warning that it was not made for.
    trials = [trial for unit, trial in rounds.latest.items() if unit.lane is lane]
    marks = {trial.mark(site) for trial in trials for site in trial.outcome.snapshot.sites}
    accounted = {mark.spot(draft) for mark in marks}.union(bench.claimed(lane, draft))
    for mark, site in before.items():
        if mark.spot(draft) not in accounted and (lane.is_own or scope.guards(site)):
            yield site


def _on_disk(site: Site, mark: SiteIdentity, bench: Bench) -> Site:
    if not isinstance(mark.place, Origin):
        return site
    line, column = bench.untouched.text(mark.place.file).position(mark.place.offset)
    return replace(site, line=line, column=column, fixits=())
