"""The few sites to look at first, each with the reason."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from warnbudget.model.site import Site, SiteKey
from warnbudget.report.views.board import Board
from warnbudget.report.views.findings import in_lane
from warnbudget.report.views.gate import Gate
from warnbudget.verdict.compare.audit import Audit

_MOST = 5


class Start(NamedTuple):
    site: Site
    why: str


def of_check(board: Board) -> list[Start]:
    """The lanes take turns, so that one does not crowd out the others."""
    turns = chain.from_iterable(zip_longest(*(_distinct(_of_lane(gate)) for gate in board.gates)))
    return _distinct(filter(None, turns))


def of_audit(audit: Audit) -> list[Start]:
    others = (Start(site, f"New, of {site.label}") for site in audit.new_sites)
    return _distinct(chain(_loudest(audit.new_sites), others))


def _of_lane(gate: Gate) -> Iterator[Start]:
    by_compiler = [site for site in gate.culprits if site.label in gate.verdict.blamed_on_compiler]
    for site, why in _loudest(by_compiler):
        yield Start(site, in_lane(gate, why))
    results = {result.flag: result for result in gate.verdict.flags}
    for site in gate.culprits:
        result = results[site.label]
        if note := gate.changed_note(site):
            why = f"Reached from {note.location}, which changed"
        elif site.key in gate.new_keys:
            why = "New" if gate.novelty_is_exact else "On a changed line"
        else:
            why = "Over budget" if result.excess == len(result.suspects) else "One of the suspects"
        yield Start(site, in_lane(gate, f"{why}. {gate.standing(result)}"))


def _loudest(sites: Sequence[Site]) -> Iterator[Start]:
    total = sum(site.occurrences for site in sites)
    for site in heapq.nlargest(
        _MOST, (each for each in sites if each.occurrences > 1), lambda each: each.occurrences
    ):
        yield Start(site, f"Prints {site.occurrences:,} of the {total:,} new warning lines. {site.label}")


def _distinct(starts: Iterator[Start]) -> list[Start]:
    chosen: dict[SiteKey, Start] = {}
    for start in starts:
        chosen.setdefault(start.site.key, start)
        if len(chosen) == _MOST:
            break
    return list(chosen.values())
