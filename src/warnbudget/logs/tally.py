"""A site while its log is still being read."""

from warnbudget.logs.headers import Header
from warnbudget.model.site import Site, SiteKey

# Sorts after every real file, so that an occurrence whose unit is known is preferred.
NO_UNIT = "\U0010fffe"
ABOVE_ANY_UNIT = "\U0010ffff"
_BELOW_ANY_UNIT = "\0"
# Reading context is slow, so only this many occurrences that tie on all else have theirs compared.
_TIES_COMPARED = 2


class Tally:
    __slots__ = ("best", "key", "least", "occurrences", "spellings", "targets", "ties", "uncertain")

    def __init__(self, key: SiteKey) -> None:
        self.key = key
        # The least (severity, message, unit) so far, and the least occurrence whose context has been read.
        self.least: tuple[str, str, str] | None = None
        self.best: Site | None = None
        self.occurrences = 0
        self.targets: tuple[str, ...] = ()
        self.uncertain = False
        self.spellings: tuple[str, ...] = ()
        self.ties = 0

    def bar(self, header: Header) -> str:
        """This header can be the least occurrence only in a unit that sorts below the result."""
        if self.least is None or (header.severity, header.message) < self.least[:2]:
            return ABOVE_ANY_UNIT
        if (header.severity, header.message) > self.least[:2]:
            return _BELOW_ANY_UNIT
        return self.least[2] + ("\0" if self.ties < _TIES_COMPARED else "")

    def lower_bar(self, header: Header, unit: str) -> None:
        """Note an occurrence that is below the bar."""
        least = header.severity, header.message, unit
        self.ties = self.ties + 1 if least == self.least else 0
        self.least = least

    def offer(self, site: Site) -> None:
        if self.best is None or site.rank < self.best.rank:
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
            best.fixits,
        )
