"""How far a pragma holds, as far as the text of its file shows."""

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
    # No pop of its own file ends it.
    is_open: bool
    holds_includes: bool
    # The complaints about unknown pragmas that an earlier one turns off.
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
        """The lines from the pragma to a site, given its place and its notes'. None if out of reach."""
        for path, line in places:
            if path == self.pragma.file.path and line in self.lines:
                return line - self.lines.start
        is_elsewhere = places[0][0] != self.pragma.file.path
        may_hold = self.pragma.definition or (is_elsewhere and (self.is_open or self.holds_includes))
        return sys.maxsize if may_hold else None

    def floods(self, compiler: Compiler, known: frozenset[str], is_met: bool | None) -> bool:
        """Whether the compiler warns about the pragma itself. With no `is_met`, the #if lines tell."""
        pragma, conditions = self.pragma, [each.lower() for each in self.pragma.conditions]
        if compiler.family == "gcc":
            complaint = "-Wunknown-pragmas" if pragma.namespace == "clang" else "-Wpragmas"
            is_unknown = pragma.namespace == "clang" or pragma.flag not in known
            is_fenced = any(
                word in each for each in conditions for word in ("clang", "__has_warning", "__gnuc__ >")
            )
        else:
            complaint, is_unknown = (
                _CLANGS_COMPLAINT,
                pragma.flag not in known and pragma.flag != "-Weverything",
            )
            is_fenced = self.guarded or any("!" in each and "clang" in each for each in conditions)
        if is_met is None:
            is_met = pragma.namespace is not None and not is_fenced
        return is_unknown and is_met and complaint not in self.tolerated


def reaches(pragmas: Iterable[Pragma]) -> Iterator[Reach]:
    """For each pragma that names a flag. They come file by file, in order."""
    for file, group in groupby(pragmas, key=lambda pragma: pragma.file):
        own = list(group)
        pairs = regions(own)
        includes = [each.start for each in file.directives if each.name.startswith(("include", "import"))]
        tolerating: list[tuple[Pragma, int]] = []
        for pragma in filter(lambda each: each.name_span, own):
            around = (pop for push, pop in pairs if push.start <= pragma.start < pop.start)
            end = min((pop.start for pop in around if pop.definition == pragma.definition), default=None)
            last = len(file.text) if end is None else end
            if pragma.action == IGNORED and pragma.flag in COMPLAINTS:
                tolerating.append((pragma, last))
            yield Reach(
                pragma,
                range(pragma.line, file.line_of(last) + 1),
                end is None,
                any(pragma.start < each < last for each in includes),
                frozenset(
                    each.flag
                    for each, until in tolerating
                    if pragma.start < until and each.definition == pragma.definition
                ),
            )
