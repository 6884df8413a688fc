"""The records that a log is read into."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from warnbudget.model.flags import UNFLAGGED

TARGET = re.compile(r"host|gfx\d[0-9a-f]*(?:-\d+)?(?:-generic)?|sm_\d+[a-z]?|(?:amdgcn)?spirv[\w-]*", re.A)
SiteKey = tuple[str, str, int, int, str]


class _HasLazyContext:
    """Keeps the log lines around a warning, such as its notes, unparsed until someone asks for them.

    The slot is in a base class so that it does not become a field of the dataclass `Site`.
    """

    __slots__ = ("_lazy_context",)


@dataclass(frozen=True, slots=True)
class Diagnostic(_HasLazyContext):
    """A message at a place: a note or a hard error."""

    path: str | None
    line: int | None
    column: int | None
    message: str

    @property
    def location(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part is not None)

    @property
    def order(self) -> tuple[str, int, int, str]:
        return self.path or "", self.line or 0, self.column or 0, self.message

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.path else self.message


class Edit(NamedTuple):
    """Text to put in place of a half-open range. Lines and columns start at 1, and columns count bytes."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class FixIt(NamedTuple):
    """Edits that the compiler offers, and that go together."""

    edits: tuple[Edit, ...]
    # The message of the note that offers it as one choice. None when it is the warning's own.
    note: str | None = None


class SourceRange(NamedTuple):
    """A half-open range in the site's own file. Lines and columns start at 1, and columns count bytes."""

    line: int
    column: int
    end_line: int
    end_column: int


class SiteContext(NamedTuple):
    """What the compiler printed below one occurrence."""

    source: str | None
    notes: tuple[Diagnostic, ...]
    fixits: tuple[FixIt, ...]
    chain: tuple[Diagnostic, ...]
    ranges: tuple[SourceRange, ...] = ()

    @property
    def rank(self) -> tuple[object, ...]:
        notes, chain = ([note.order for note in diagnostics] for diagnostics in (self.notes, self.chain))
        return self.source is None, self.source, notes, -len(self.fixits), chain

    def read(self) -> "SiteContext":
        return self


class LazyContext(Protocol):
    """A context that is parsed only when it is needed."""

    def read(self) -> SiteContext: ...


@dataclass(frozen=True, slots=True)
class Site(Diagnostic):
    """One flag at one place, however often it prints.

    The message, severity, unit and context come from one occurrence: the one that sorts first by `rank`.
    """

    flag: str | None = None
    severity: str = "warning"
    occurrences: int = 1
    targets: tuple[str, ...] = ()
    unit: str | None = None
    source: str | None = None
    # If some notes were left out, a note with no location stands in their place and says how many.
    notes: tuple[Diagnostic, ...] = ()
    # The output of two jobs was mixed, so `targets` may lack the target of some occurrence.
    targets_uncertain: bool = False
    # The compiler's spellings of the path that do not end in `path`, such as `src/x/../a.h`.
    spellings: tuple[str, ...] = ()
    fixits: tuple[FixIt, ...] = ()
    # The steps of instantiation or inlining that `notes` lacks, ending at the user's own line.
    chain: tuple[Diagnostic, ...] = ()
    # The code that clang underlines, under -fdiagnostics-print-source-range-info. Snapshots do not store it.
    ranges: tuple[SourceRange, ...] = field(default=(), compare=False)
    # The symbolic links that the compiler reached `path` through, relative to the root.
    links: tuple[str, ...] = ()

    @classmethod
    def deferred(cls, fields: tuple[object, ...], context: LazyContext) -> "Site":
        """A site that parses its source line, notes and fix-its only when asked. Most never are.

        `fields` has the values of all the other fields, in order.
        """
        site = cls.__new__(cls)
        for put, value in zip(_SETTERS, (*fields, context)):  # noqa: B905 (a keyword makes it much slower)
            put(site, value)
        return site

    if not TYPE_CHECKING:  # Hidden from mypy, which would otherwise accept any misspelt attribute.

        def __getattr__(self, name):
            if name not in SiteContext._fields:
                raise AttributeError(f"'Site' object has no attribute '{name}'")
            context = self._lazy_context.read()
            for part, value in zip(SiteContext._fields, context, strict=True):
                object.__setattr__(self, part, value)
            return getattr(context, name)

    @property
    def label(self) -> str:
        """The flag as a budget names it."""
        return self.flag or UNFLAGGED

    @property
    def key(self) -> SiteKey:
        return site_key(self.flag, self.path, self.line, self.column, self.message)

    @property
    def is_fatal(self) -> bool:
        return self.severity != "warning"

    @property
    def has_own_fixit(self) -> bool:
        return any(fixit.note is None for fixit in self.fixits)

    @property
    def rank(self) -> tuple[object, ...]:
        """Errors sort before warnings, and an occurrence with context before one without."""
        context = SiteContext(self.source, self.notes, self.fixits, self.chain)
        return self.severity, self.message, self.unit is None, self.unit, *context.rank

    def may_be_on(self, target: str) -> bool:
        return target in self.targets or not self.targets or self.targets_uncertain

    def joined(self, other: "Site") -> "Site":
        """One record of the site, made of this one and another with the same key."""
        return replace(
            min(self, other, key=lambda site: site.rank),
            occurrences=self.occurrences + other.occurrences,
            targets=tuple(sorted({*self.targets, *other.targets})),
            targets_uncertain=self.targets_uncertain or other.targets_uncertain,
            spellings=tuple(sorted({*self.spellings, *other.spellings})),
            links=tuple(sorted({*self.links, *other.links})),
        )


# The setters of the slots that `Site.deferred` fills. They work although the class is frozen.
_SETTERS = [
    getattr(Site, name).__set__
    for name in (*Site.__match_args__, "_lazy_context")
    if name not in SiteContext._fields
]


def site_key(
    flag: str | None, path: str | None, line: int | None, column: int | None, message: str
) -> SiteKey:
    """A site's identity and sort order. The message is part of it only if the site has no line."""
    return flag or UNFLAGGED, path or "", line or 0, column or 0, message if line is None else ""
