"""A unit's sites as the cache keeps them: a line of JSON for each.

A header's warning is the same line in every unit that includes it, so it is decoded only once.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from warnbudget.model.site import Diagnostic, Edit, FixIt, Site, SiteKey, SourceRange
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import PrintedSite, merged_printed

# How many distinct records we hold at once, to bound our memory.
_MOST_SHARED = 20_000


class Record(NamedTuple):
    # Without its unit, so that units can share it.
    site: Site
    printed: tuple[PrintedSite, ...]


def to_text(output: Snapshot) -> str:
    """`output` is what one compile printed."""
    printed: defaultdict[SiteKey, list[PrintedSite]] = defaultdict(list)
    for count in merged_printed(count for result in output.results for count in result.printed or ()):
        printed[count.site].append(count)
    sites = sorted(output.sites, key=lambda site: site.key)
    return "\n".join(_line(site, printed[site.key]) for site in sites)


def from_text(text: str) -> list[Record]:
    return list(map(_record, text.split("\n"))) if text else []


class RecordTally:
    """The sites of many units. Counting equal records costs far less than joining their sites one by one."""

    def __init__(self) -> None:
        # By the site's identity: the site, how many units have it, and the first of those by name.
        self._seen: dict[int, tuple[Site, int, str]] = {}

    @property
    def is_full(self) -> bool:
        return len(self._seen) > _MOST_SHARED

    def add(self, records: Iterable[Record], unit: str) -> None:
        for site, _ in records:
            _, times, first = self._seen.get(id(site), (site, 0, unit))
            self._seen[id(site)] = site, times + 1, min(first, unit)

    def take(self) -> Iterator[Site]:
        """A site may come more than once, for `merge` to join."""
        seen, self._seen = self._seen.values(), {}
        return (replace(site, unit=unit, occurrences=site.occurrences * times) for site, times, unit in seen)


def _line(site: Site, printed: list[PrintedSite]) -> str:
    by_target = [(count.target, count.times) for count in printed]
    if sum(times for _, times in by_target) != site.occurrences:
        # The output did not say which pass printed it, so we share the occurrences out among the targets.
        share, rest = divmod(site.occurrences, len(site.targets) or 1)
        targets = site.targets or (None,)
        by_target = [(target, share + (index < rest)) for index, target in enumerate(targets)]
    plain = [*_place(site), site.flag, site.severity, site.occurrences]
    rare = [site.targets_uncertain, site.spellings, site.fixits, site.ranges, site.links]
    notes = [list(map(_place, site.notes)), list(map(_place, site.chain))]
    return json.dumps([plain, site.targets, site.source, notes, *rare, by_target], ensure_ascii=False)


def _place(diagnostic: Diagnostic) -> list[object]:
    return [diagnostic.path, diagnostic.line, diagnostic.column, diagnostic.message]


@lru_cache(maxsize=_MOST_SHARED)
def _record(line: str) -> Record:
    (path, row, column, message, flag, severity, times), *rest, by_target = json.loads(line)
    targets, source, (notes, chain), is_uncertain, spellings, fixits, ranges, links = rest
    site = Site(
        *(path, row, column, message, flag, severity, times),
        targets=tuple(targets),
        source=source,
        notes=tuple(Diagnostic(*note) for note in notes),
        chain=tuple(Diagnostic(*step) for step in chain),
        targets_uncertain=is_uncertain,
        spellings=tuple(spellings),
        links=tuple(links),
        fixits=tuple(FixIt(tuple(map(Edit._make, edits)), note) for edits, note in fixits),
        ranges=tuple(map(SourceRange._make, ranges)),
    )
    key = site.key
    return Record(site, tuple(PrintedSite(key, target, times) for target, times in by_target))
