"""Which lines a pragma applies to, going by the text of its file."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from warnbudget.edits.writers.pragma_guards import is_guarded
from warnbudget.model.compiler import Compiler
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma, regions
from warnbudget.support.paths import is_source

_CLANGS_COMPLAINT = "-Wunknown-warning-option"


@dataclass(frozen=True)
class Reach:
    pragma: Pragma
    lines: range
    # No pop in its own file ends it.
    is_open: bool
    holds_includes: bool
    # The warnings about unknown pragmas that are turned off here, by this pragma or an earlier one.
    tolerated: frozenset[str]

    @property
    def leaks(self) -> bool:
        pragma = self.pragma
        return (
            pragma.action == IGNORED
            and self.is_open
            and not (pragma.definition or is_source(pragma.file.path))
        )

    @property
    def guarded(self) -> bool:
        return _CLANGS_COMPLAINT in self.tolerated or is_guarded(self.pragma)

    def distance(self, places: Sequence[tuple[str, int]]) -> int | None:
        """How many lines below the pragma a site is. `places` are the site's own and those of its notes.

        sys.maxsize if the site is elsewhere and the pragma may still apply. None if it cannot apply.
        """
        for path, line in places:
            if path == self.pragma.file.path and line in self.lines:
                return line - self.lines.start
        is_elsewhere = places[0][0] != self.pragma.file.path
        may_hold = self.pragma.definition or (is_elsewhere and (self.is_open or self.holds_includes))
        return sys.maxsize if may_hold else None

    def floods(self, compiler: Compiler, known: frozenset[str], is_met: bool | None) -> bool:
        """Whether the compiler warns about the pragma itself. If `is_met` is None, its #if decides."""
        pragma, conditions = self.pragma, [condition.lower() for condition in self.pragma.conditions]
        if compiler.family == "gcc":
            complaint = "-Wunknown-pragmas" if pragma.namespace == "clang" else "-Wpragmas"
            is_unknown = pragma.namespace == "clang" or pragma.flag not in known
            is_fenced = any(
                word in condition
                for condition in conditions
                for word in ("clang", "__has_warning", "__gnuc__ >")
            )
        else:
            complaint, is_unknown = (
                _CLANGS_COMPLAINT,
                pragma.flag not in known and pragma.flag != "-Weverything",
            )
            is_fenced = self.guarded or any("!" in text and "clang" in text for text in conditions)
        if is_met is None:
            is_met = pragma.namespace is not None and not is_fenced
        return is_unknown and is_met and complaint not in self.tolerated


def reaches(pragmas: Iterable[Pragma]) -> Iterator[Reach]:
    """The reach of each pragma that names a flag. `pragmas` must be in order, file by file."""
    for file, group in groupby(pragmas, key=lambda pragma: pragma.file):
        own = list(group)
        pairs = regions(own)
        includes = [line.start for line in file.directives if line.name.startswith(("include", "import"))]
        tolerating: list[tuple[Pragma, int]] = []
        for pragma in (pragma for pragma in own if pragma.name_span):
            around = (pop for push, pop in pairs if push.start <= pragma.start < pop.start)
            end = min((pop.start for pop in around if pop.definition == pragma.definition), default=None)
            last = len(file.text) if end is None else end
            if pragma.action == IGNORED and pragma.flag in COMPLAINTS:
                tolerating.append((pragma, last))
            yield Reach(
                pragma,
                range(pragma.line, file.line_of(last) + 1),
                end is None,
                any(pragma.start < include < last for include in includes),
                frozenset(
                    earlier.flag
                    for earlier, until in tolerating
                    if pragma.start < until and earlier.definition == pragma.definition
                ),
            )
