"""A site while its log is still being read."""

from warnbudget.diagnostic import Diagnostic, Site
from warnbudget.logs.headers import Header

# Sorts after every real file, so that an occurrence whose unit is known is preferred.
NO_UNIT = "\U0010fffe"
ABOVE_ANY_UNIT = "\U0010ffff"
_BELOW_ANY_UNIT = "\0"
# Reading context is slow, so only this many occurrences that tie on all else have theirs compared.
_TIES_COMPARED = 2


class Tally:
    __slots__ = ("best", "occurrences", "spellings", "targets", "ties", "uncertain")

    def __init__(self) -> None:
        self.best: Site | None = None
        self.occurrences = 0
        self.targets: tuple[str, ...] = ()
        self.uncertain = False
        self.spellings: tuple[str, ...] = ()
        self.ties = 0

    def bar(self, header: Header) -> str:
        """This header can be the least occurrence only in a unit that sorts below the result."""
        best = self.best
        if best is None or (header.severity, header.message) < (best.severity, best.message):
            return ABOVE_ANY_UNIT
        if (header.severity, header.message) > (best.severity, best.message):
            return _BELOW_ANY_UNIT
        return (best.unit or NO_UNIT) + ("\0" if self.ties < _TIES_COMPARED else "")

    def offer(
        self, header: Header, path: str | None, unit: str, source: str | None, notes: tuple[Diagnostic, ...]
    ) -> None:
        place = path, header.line, header.column, header.message
        known_unit = None if unit == NO_UNIT else unit
        site = Site(*place, header.flag, header.severity, unit=known_unit, source=source, notes=notes)
        if self.best is None:
            self.best = site
            return
        ours, theirs = site.rank, self.best.rank
        self.ties = self.ties + 1 if ours[:4] == theirs[:4] else 0
        if ours < theirs:
            self.best = site

    def finished(self) -> Site:
        best = self.best
        assert best is not None
        return Site(
            *(best.path, best.line, best.column, best.message, best.flag, best.severity),
            self.occurrences,
            tuple(sorted(self.targets)),
            *(best.unit, best.source, best.notes, self.uncertain),
            tuple(sorted(self.spellings)),
        )
