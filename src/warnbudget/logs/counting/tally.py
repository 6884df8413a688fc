"""A site while its log is still being read."""

from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.site import Site, SiteKey, Unread

# Sorts after every real file, so that an occurrence whose unit is known is preferred.
NO_UNIT = "\U0010fffe"
ABOVE_ANY_UNIT = "\U0010ffff"
_BELOW_ANY_UNIT = "\0"
# Of the occurrences that tie on severity, message and unit, this many have their context compared.
_MOST_TIES = 3


class Tally:
    """It counts the occurrences, and keeps the least by `Site.rank` as the one to show."""

    __slots__ = (
        *("key", "line", "column", "severity", "message", "unit", "contexts"),
        *("occurrences", "targets", "targets_uncertain", "spellings"),
    )

    def __init__(self, key: SiteKey, line: int | None, column: int | None) -> None:
        self.key, self.line, self.column = key, line, column
        # Those of the least occurrence so far, once it has a context.
        self.severity = self.message = self.unit = ""
        self.contexts: tuple[Unread, ...] = ()
        self.occurrences = 0
        self.targets: tuple[str, ...] = ()
        self.targets_uncertain = False
        self.spellings: tuple[str, ...] = ()

    def unit_to_beat(self, severity: str, message: str) -> str:
        """Such an occurrence can be the least only in a unit that sorts below the result."""
        if not self.contexts or (severity, message) < (self.severity, self.message):
            return ABOVE_ANY_UNIT
        if (severity, message) > (self.severity, self.message):
            return _BELOW_ANY_UNIT
        return self.unit + ("\0" if len(self.contexts) < _MOST_TIES else "")

    def offer(self, severity: str, message: str, unit: str, contexts: tuple[Unread, ...]) -> None:
        if not self.contexts or (severity, message, unit) < (self.severity, self.message, self.unit):
            self.severity, self.message, self.unit, self.contexts = severity, message, unit, contexts
        elif (severity, message, unit) == (self.severity, self.message, self.unit):
            self.contexts = (self.contexts + contexts)[:_MOST_TIES]

    def add_target(self, target: str | None) -> None:
        if target and target not in self.targets:
            self.targets += (target,)

    def merge(self, later: "Tally") -> None:
        self.offer(later.severity, later.message, later.unit, later.contexts)
        self.occurrences += later.occurrences
        self.targets = tuple({*self.targets, *later.targets})
        self.targets_uncertain |= later.targets_uncertain
        self.spellings = tuple({*self.spellings, *later.spellings})

    def site(self) -> Site:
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
        )
        return Site.deferred(fields, self.contexts)
