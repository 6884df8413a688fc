"""The sites of a page, as the data that its script reads.

Paths, notes and lists of units repeat thousands of times, so each distinct value stands once in `values`.
A list there, and a site's row in `rows`, holds positions in `values`. `fields` names a row's columns.
`laneRows` has [index in `rows`, lane, row] for each lane that printed a site differently, as gcc does.
"""

import functools
import hashlib
import json
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Diagnostic, Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.warnings.grouping import directory_of
from warnbudget.report.html import excerpts
from warnbudget.support.words import printable
from warnbudget.vcs.repository import Repository

NEW, CHANGED_LINE, UNCHANGED, REGROUPED = "new", "changed line", "unchanged", "regrouped"
FIXED, GONE, UNKNOWN = "fixed", "gone", "unknown"
OVER, SUSPECT = "over", "suspect"
_MOST_UNITS = 100
_MOST_EXCERPTS = 5_000


class LaneState(NamedTuple):
    """What is known of a site in one lane."""

    # Empty on a page with one lane.
    lane: str
    # Empty when there was nothing to compare with.
    state: str
    # OVER if every site of its limit is too many, and SUSPECT if it may be an old one.
    blame: str = ""


class ListedSite(NamedTuple):
    site: Site
    states: tuple[LaneState, ...]
    # The builds that say which units printed it.
    snapshots: Sequence[Snapshot] = ()
    old_flag: str = ""
    # (lane, site) for each lane whose message or counts differ from those of `site`.
    variants: Sequence[tuple[str, Site]] = ()

    @property
    def is_gone(self) -> bool:
        """Whether only the old build has it. Today's file may have other code on that line."""
        return all(lane.state in (FIXED, GONE, UNKNOWN) for lane in self.states)


def site_id(site: Site, is_gone: bool = False) -> str:
    """The site's name in the page's address. It is a hash, so that the address holds no text from a log."""
    return hashlib.sha256(ascii((site.key, is_gone)).encode()).hexdigest()[:12]


def encode(entries: Sequence[ListedSite], repository: Repository) -> str:
    """JSON that can stand inside a script element. Empty for no sites."""
    if not entries:
        return ""
    describe, pool = _SiteFields(repository), _ValuePool()

    def row(index: int, entry: ListedSite) -> list[int]:
        return [pool[value] for value in describe(entry, may_quote=index < _MOST_EXCERPTS).values()]

    data = {
        "fields": list(describe(entries[0], may_quote=False)),
        "rows": [row(index, entry) for index, entry in enumerate(entries)],
        "laneRows": [
            [index, pool[lane], row(index, entry._replace(site=site))]
            for index, entry in enumerate(entries)
            for lane, site in entry.variants
        ],
        "values": pool.plain,
    }
    # `<` could end the element, and `#` start a command to a CI runner that the page is printed to.
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c").replace("#", "\\u0023")


class _ValuePool(dict[Hashable, int]):
    """Each value's position. Asking for a new value adds it."""

    def __init__(self) -> None:
        self.plain: list[object] = []

    def __missing__(self, value: Hashable) -> int:
        self.plain.append(self._plain(value))
        return self.setdefault(value, len(self.plain) - 1)

    def _plain(self, value: Hashable) -> object:
        if isinstance(value, tuple):
            return list(map(self.__getitem__, value))
        if isinstance(value, str):
            return value if value.isprintable() else "\n".join(map(printable, value.split("\n")))
        # True and 1 are the same key, so both must come out as the number.
        return int(value) if isinstance(value, int) else 0


class _SiteFields:
    """Gives the fields of a site's row, under the names that the page's script uses."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._link = functools.cache(repository.link)
        self._directory = functools.cache(directory_of)
        self._manual = functools.cache(catalogue().manual_for)
        self._lines = functools.lru_cache(64)(repository.lines)

    def __call__(self, entry: ListedSite, may_quote: bool) -> dict[str, Hashable]:
        site, is_here = entry.site, not entry.is_gone
        lines = self._lines(site.path) if may_quote and is_here else []
        units = sorted(
            {
                result.unit.source or result.unit.name
                for snapshot in entry.snapshots
                for result in snapshot.printers.get(site.key, ())
            }
        )
        return {
            "id": site_id(site, not is_here),
            "flag": site.label,
            "path": site.path or "",
            "line": site.line,
            "column": site.column,
            "message": site.message,
            "source": site.source or "",
            "times": site.occurrences,
            "isFatal": site.is_fatal,
            "targets": site.targets,
            "mayHaveMoreTargets": site.targets_uncertain and bool(site.targets),
            "units": tuple(units[:_MOST_UNITS] or filter(None, [site.unit])),
            "unitCount": len(units),
            "notes": self._notes(site.notes, is_here),
            "backtraceEnd": self._notes(site.chain, is_here),
            "excerpt": excerpts.around(site, lines),
            "fixits": tuple(excerpts.of_fixit(fixit, site, lines) for fixit in site.fixits),
            "lanes": entry.states,
            "oldFlag": entry.old_flag,
            "directory": self._directory(site.path),
            "owners": self._repository.owners_of(site.path),
            "link": is_here and self._link(site.path),
            "manual": site.flag and self._manual(site.flag),
        }

    def _notes(self, notes: Sequence[Diagnostic], with_links: bool) -> Hashable:
        return tuple(
            (note.path or "", note.line, note.column, note.message, with_links and self._link(note.path))
            for note in notes
        )
