"""How far a pragma holds, as far as the text of its file shows."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from warnbudget.fixes.pragma_guards import is_guarded
from warnbudget.fixes.pragmas import COMPLAINTS, IGNORED, Pragma, regions
from warnbudget.model.compiler import Compiler
from warnbudget.support.paths import is_source


@dataclass(frozen=True)
class Reach:
    pragma: Pragma
    lines: range
    # No pop of its own file ends it.
    is_open: bool
    holds_includes: bool
    # An earlier pragma turns off the warning about unknown flags.
    is_tolerated: bool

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
        return self.is_tolerated or is_guarded(self.pragma)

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
        pragma = self.pragma
        if compiler.family == "gcc":
            is_unknown = pragma.namespace == "clang" or pragma.flag not in known
            is_fenced = pragma.namespace is None or any(
                "clang" in each.lower() or "__has_warning" in each for each in pragma.conditions
            )
        else:
            is_unknown = pragma.flag not in known and pragma.flag != "-Weverything"
            is_fenced = pragma.namespace is None or any(
                "!" in each and "clang" in each.lower() for each in pragma.conditions
            )
        if is_met is None:
            is_met = not (is_fenced or (self.guarded and compiler.family != "gcc"))
        return is_unknown and is_met and not (self.is_tolerated and compiler.family != "gcc")


def reaches(pragmas: Iterable[Pragma]) -> Iterator[Reach]:
    """For each pragma that names a flag. They come file by file, in order."""
    for file, group in groupby(pragmas, key=lambda pragma: pragma.file):
        own = list(group)
        pairs = regions(own)
        includes = [each.start for each in file.directives if each.name.startswith(("include", "import"))]
        tolerated_until = 0
        for pragma in filter(lambda each: each.name_span, own):
            around = (pop for push, pop in pairs if push.start <= pragma.start < pop.start)
            end = min((pop.start for pop in around if pop.definition == pragma.definition), default=None)
            last = len(file.text) if end is None else end
            if pragma.action == IGNORED and pragma.flag in COMPLAINTS:
                tolerated_until = max(tolerated_until, last)
            yield Reach(
                pragma,
                range(pragma.line, file.line_of(last) + 1),
                end is None,
                any(pragma.start < each < last for each in includes),
                pragma.start < tolerated_until,
            )
