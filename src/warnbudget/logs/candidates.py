"""Occurrences that may be their site's least, kept unread because a later one usually takes their place."""

from functools import partial
from typing import NamedTuple

from warnbudget.logs import context
from warnbudget.logs.headers import Header
from warnbudget.logs.tally import NO_UNIT, Tally
from warnbudget.model.site import Site
from warnbudget.support.paths import Roots

_MOST_BYTES = 4 << 20
_BYTES_AN_ENTRY = 1000


class Candidate(NamedTuple):
    header: Header
    path: str | None
    unit: str
    directory: str | None
    excerpt: bytes


class Candidates:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots
        self._unread: dict[Tally, list[Candidate]] = {}
        self._bytes = 0

    def add(self, tally: Tally, candidate: Candidate) -> None:
        tally.lower_bar(candidate.header, candidate.unit)
        if not tally.ties:
            self._bytes -= sum(map(_size, self._unread.pop(tally, ())))
        tied = self._unread.setdefault(tally, [])
        if candidate not in tied:
            tied.append(candidate)
            self._bytes += _size(candidate)
        if self._bytes > _MOST_BYTES:
            self.read_all()

    def read_all(self) -> None:
        for tally, candidates in self._unread.items():
            for candidate in candidates:
                tally.offer(self._read(candidate))
        self._unread.clear()
        self._bytes = 0

    def _read(self, candidate: Candidate) -> Site:
        header, path, unit, directory, excerpt = candidate
        resolve = partial(self._roots.resolve, directory=directory)
        source, notes, fixits = context.read(header, excerpt, resolve)
        place = path, header.line, header.column, header.message
        known_unit = None if unit == NO_UNIT else unit
        return Site(
            *place, header.flag, header.severity, unit=known_unit, source=source, notes=notes, fixits=fixits
        )


def _size(candidate: Candidate) -> int:
    return len(candidate.excerpt) + _BYTES_AN_ENTRY
