"""A site while its log is still being read."""

from typing import NamedTuple

from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.site import LazyContext, Site, SiteContext, SiteKey

# Sorts after every real file, so that an occurrence whose unit is known is preferred.
NO_UNIT = "\U0010fffe"
AFTER_ALL_UNITS = "\U0010ffff"
_BEFORE_ALL_UNITS = "\0"
# Of the occurrences that tie on severity, message and unit, this many have their context compared.
_MOST_TIES = 3


class _Ties(NamedTuple):
    """The contexts of occurrences with the same severity, message and unit. The first by rank is used."""

    contexts: tuple[LazyContext, ...]

    def read(self) -> SiteContext:
        return min((tied.read() for tied in self.contexts), key=lambda context: context.rank)


def _as_tuple(context: LazyContext) -> tuple[LazyContext, ...]:
    return context.contexts if isinstance(context, _Ties) else (context,)


class SiteTally:
    """Counts a site's occurrences, and keeps the message and context of one.

    That is the one that sorts first by `Site.rank`, so the order of the build's jobs makes no difference.
    """

    __slots__ = (
        *("key", "line", "column", "severity", "message", "unit", "context"),
        *("occurrences", "targets", "targets_uncertain", "spellings", "links"),
    )

    def __init__(self, key: SiteKey, line: int | None, column: int | None) -> None:
        self.key, self.line, self.column = key, line, column
        # These describe the first-sorting occurrence so far, once `context` is set.
        self.severity = self.message = self.unit = ""
        self.context: LazyContext | None = None
        self.occurrences = 0
        self.targets: tuple[str, ...] = ()
        self.targets_uncertain = False
        self.spellings: tuple[str, ...] = ()
        self.links: tuple[str, ...] = ()

    def wanted_before(self, severity: str, message: str) -> str:
        """An occurrence with this severity and message is kept only if its unit sorts before the result."""
        if self.context is None or (severity, message) < (self.severity, self.message):
            return AFTER_ALL_UNITS
        if (severity, message) > (self.severity, self.message):
            return _BEFORE_ALL_UNITS
        # With the NUL, the same unit sorts before the result too, so a tie is kept.
        return self.unit + ("\0" if len(_as_tuple(self.context)) < _MOST_TIES else "")

    def offer(self, severity: str, message: str, unit: str, context: LazyContext) -> None:
        if self.context is None or (severity, message, unit) < (self.severity, self.message, self.unit):
            self.severity, self.message, self.unit, self.context = severity, message, unit, context
        elif (severity, message, unit) == (self.severity, self.message, self.unit):
            self.context = _Ties((_as_tuple(self.context) + _as_tuple(context))[:_MOST_TIES])

    def merge(self, later: "SiteTally") -> None:
        assert later.context is not None
        self.offer(later.severity, later.message, later.unit, later.context)
        self.occurrences += later.occurrences
        self.targets = tuple({*self.targets, *later.targets})
        self.targets_uncertain |= later.targets_uncertain
        self.spellings = tuple({*self.spellings, *later.spellings})
        self.links = tuple({*self.links, *later.links})

    def site(self) -> Site:
        assert self.context is not None
        label, path = self.key[:2]
        fields = (
            path or None,
            self.line,
            self.column,
            self.message,
            None if label == UNFLAGGED else label,
            self.severity,
            self.occurrences,
            self.targets and tuple(sorted(self.targets)),
            None if self.unit == NO_UNIT else self.unit,
            self.targets_uncertain,
            self.spellings and tuple(sorted(self.spellings)),
            self.links and tuple(sorted(self.links)),
        )
        return Site.deferred(fields, self.context)
