"""A unit, which is one source compiled to one output, and the result of compiling it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from warnbudget.model.compiler import Compiler, most_specific
from warnbudget.model.site import SiteKey

# A CMake target's name is unique in its project, so the folders before `CMakeFiles/x.dir/` can be left out.
_BEFORE_CMAKE_TARGET = re.compile(r"^.*/(?=CMakeFiles/[^/]+\.dir/)")
# libtool announces x.lo, and then compiles .libs/x.o and x.o.
_LIBTOOL = re.compile(r"(?:^|(?<=/))\.libs/(?=[^/]+$)|(?<=\.)l(?=o$)")


def stable_name(name: str) -> str:
    """An output's name without the parts that differ between two logs of the same compile."""
    return _LIBTOOL.sub("", _BEFORE_CMAKE_TARGET.sub("", name))


class Unit(NamedTuple):
    # The output's names in the log, relative to the root or to the build folder. Reports show the first.
    names: tuple[str, ...]
    # Relative to the root.
    source: str | None = None
    # As the command spells it.
    output: str | None = None

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def keys(self) -> set[str]:
        """Two records are of the same unit when they share one of these."""
        keys = set(map(stable_name, self.names))
        if self.source and self.output:
            keys.add(f"{self.source} -o {stable_name(self.output)}")
        return keys

    @property
    def libtool_names(self) -> int:
        """How many of the names x.lo, .libs/x.o and x.o it has, or 0 if libtool did not compile it."""
        forms = {(name.endswith(".lo"), ".libs/" in name) for name in self.names}
        return len(forms) if any(map(any, forms)) else 0


class PrintedSite(NamedTuple):
    """How often one unit printed one site for one GPU target."""

    site: SiteKey
    target: str | None
    times: int


class UnitResult(NamedTuple):
    unit: Unit
    # Sorted. None where the log cannot say which unit printed what.
    printed: tuple[PrintedSite, ...] | None = None
    compiled: bool = True
    compiler: Compiler | None = None
    # The command without its compiler, source and outputs. The units of one target have equal options.
    options: tuple[str, ...] | None = None


def merged_printed(printed: Iterable[PrintedSite]) -> tuple[PrintedSite, ...]:
    """Sorted, with one entry for each site and target."""
    times: Counter[tuple[SiteKey, str]] = Counter()
    for record in printed:
        times[record.site, record.target or ""] += record.times
    return tuple(PrintedSite(site, target or None, times[site, target]) for site, target in sorted(times))


def join_same_units(results: Sequence[UnitResult]) -> tuple[UnitResult, ...]:
    """Join the results that are of the same unit (by union-find), and sort them by name."""
    leaders = list(range(len(results)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[str, int] = {}
    for index, result in enumerate(results):
        for key in result.unit.keys:
            leaders[leader(first_with.setdefault(key, index))] = leader(index)
    groups: dict[int, list[UnitResult]] = {}
    for index, result in enumerate(results):
        groups.setdefault(leader(index), []).append(result)
    return tuple(sorted(map(_joined, groups.values()), key=lambda result: result.unit.name))


def _joined(results: list[UnitResult]) -> UnitResult:
    if len(results) == 1:
        return results[0]
    units = [result.unit for result in results]
    shown = min(unit.name for unit in units)
    is_attributed = all(result.printed is not None for result in results)
    return UnitResult(
        Unit(
            (shown, *sorted({name for unit in units for name in unit.names} - {shown})),
            min(filter(None, (unit.source for unit in units)), default=None),
            min(filter(None, (unit.output for unit in units)), default=None),
        ),
        merged_printed(record for result in results for record in result.printed or ())
        if is_attributed
        else None,
        all(result.compiled for result in results),
        next(iter(most_specific(result.compiler for result in results if result.compiler)), None),
        min((result.options for result in results if result.options is not None), default=None),
    )
