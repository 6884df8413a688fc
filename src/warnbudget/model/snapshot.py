"""Everything that is known about one build: the union of its units' results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import NamedTuple

from warnbudget.model.compiler import Compiler, most_specific
from warnbudget.model.flags import demoting
from warnbudget.model.options import uses_lto
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.site import Diagnostic, Site, SiteKey
from warnbudget.model.unit import Unit, UnitResult, join_same_units
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import count, listing

MOST_SITES = 1_000_000
MOST_ERRORS = 50
MOST_SHARDS = 10_000
# Safe in a shell command, a file name and a CI matrix, and never taken for an option.
CONFIG_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}")


class NewSiteKeys(NamedTuple):
    """The sites that a change added, found by compiling the project with and without the change."""

    keys: frozenset[SiteKey]
    # The commit that the change is measured from.
    merge_base: str


@dataclass(frozen=True)
class Snapshot:
    sites: tuple[Site, ...] = ()
    errors: tuple[Diagnostic, ...] = ()
    # Why the counts are a lower bound. Missing shards are not listed here, since a merge can still add them.
    problems: tuple[Problem, ...] = ()
    compilers: tuple[Compiler, ...] = ()
    # The names of the units in `results`. Either of the two is filled in from the other.
    units: frozenset[str] = frozenset()
    # The targets that the build's commands name. Empty when it shows no commands.
    targets: frozenset[str] = frozenset()
    # Each distinct sequence of -W options, or None unless every unit's command is known.
    warning_options: frozenset[str] | None = None
    shards: frozenset[tuple[int, int]] = frozenset()
    syntax_only: bool = False
    remarks: tuple[str, ...] = ()
    results: tuple[UnitResult, ...] = ()
    # True if it is from a compilation database. Then a unit that it lacks is no longer in the build.
    lists_every_unit: bool = False
    # The config of the budget that this build is for, as `survey --config` names it.
    config: str | None = None
    # The compiler's full version, such as 23.1.3.
    compiler_version: str | None = None
    # None when nobody has worked out which sites are new.
    new_sites: NewSiteKeys | None = None

    def __post_init__(self) -> None:
        problems = (text if isinstance(text, Problem) else Problem(text) for text in self.problems)
        object.__setattr__(self, "problems", tuple(problems))
        if not self.results:
            object.__setattr__(
                self, "results", tuple(UnitResult(Unit((name,))) for name in sorted(self.units))
            )
        elif not self.units:
            object.__setattr__(self, "units", frozenset(result.unit.name for result in self.results))

    @property
    def incomplete_because(self) -> tuple[Problem, ...]:
        return (*self.problems, *self._missing_shards())

    @property
    def complete(self) -> bool:
        return not self.incomplete_because

    @property
    def compiler(self) -> Compiler | None:
        """The compiler, when there is exactly one and it has a name."""
        named = [compiler for compiler in self.compilers if not compiler.is_vague]
        return named[0] if len(named) == 1 else None

    @property
    def main_compiler(self) -> Compiler | None:
        """`compiler`, or else just a family such as `clang`, if that is all that the input shows."""
        return self.compiler or (self.compilers[0] if len(self.compilers) == 1 else None)

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(site.is_fatal for site in self.sites)

    @cached_property
    def has_gccs_lto(self) -> bool:
        """Whether some command leaves gcc's optimiser, and so its warnings, to the link step."""
        commands = {
            result.options for result in self.results if result.compiler and result.compiler.family == "gcc"
        }
        return any(map(uses_lto, filter(None, commands)))

    @cached_property
    def targets_seen(self) -> frozenset[str]:
        """The GPU targets that the commands name, and those that printed a warning."""
        return self.targets.union(*{site.targets for site in self.sites})

    @property
    def has_werror(self) -> bool:
        """Whether some command makes any warning an error."""
        options = (option for command in self.warning_options or () for option in command.split())
        return any(option.startswith("-Werror") or option == "-pedantic-errors" for option in options)

    def makes_fatal(self, flag: str) -> bool:
        """Whether some command ends up with -Werror, and has no -Wno-error= for this flag."""
        for command in self.warning_options or ():
            options = command.split()
            general = [option for option in options if option in ("-Werror", "-Wno-error")]
            if general[-1:] == ["-Werror"] and demoting(flag) not in options:
                return True
        return False

    def by_flag(self) -> dict[str, list[Site]]:
        return group_by_flag(self.sites)

    def narrowed(self, sites: Iterable[Site], filters: str) -> "Snapshot":
        problem = Problem(f"it was narrowed by {filters}", ProblemKind.NARROWED)
        return replace(self, sites=tuple(sites), problems=(*self.problems, problem))

    @cached_property
    def printers(self) -> dict[SiteKey, list[UnitResult]]:
        """For each site, the results of the units that are known to have printed it."""
        printers: dict[SiteKey, list[UnitResult]] = {}
        for result in self.results:
            for site in {printed.site for printed in result.printed or ()}:
                printers.setdefault(site, []).append(result)
        return printers

    def updated(self, newer: "Snapshot") -> "Snapshot":
        """This snapshot with a newer one's results in place of its own for the same units."""
        keys = {key for result in newer.results for key in result.unit.keys}
        kept = tuple(result for result in self.results if keys.isdisjoint(result.unit.keys))
        if not kept and (self.results or not self.sites):
            return newer
        stale = [result for result in self.results if not keys.isdisjoint(result.unit.keys)]
        unknown = [result.unit.name for result in stale if result.printed is None] if kept else ["each file"]
        if unknown:
            raise WarnbudgetError(
                f"the older input does not show which warnings {unknown[0]} printed, so a newer one "
                "cannot take its place. A ninja log, a `make -O` log and a survey do show it."
            )
        names = {name for result in stale for name in result.unit.names}
        older = replace(
            self,
            sites=tuple(self._sites_without(stale, kept)),
            problems=tuple(problem for problem in self.problems if problem.unit not in names),
            errors=() if all(result.compiled for result in kept) else self.errors,
            units=frozenset(),
            results=kept,
        )
        return merge([older, newer])

    def _sites_without(self, stale: Sequence[UnitResult], kept: Sequence[UnitResult]) -> Iterator[Site]:
        lost: Counter[SiteKey] = Counter()
        for printed in (printed for result in stale for printed in result.printed or ()):
            lost[printed.site] += printed.times
        on_target = {(printed.site, printed.target) for result in kept for printed in result.printed or ()}
        for site in self.sites:
            if site.key not in lost:
                yield site
            elif left := site.occurrences - lost[site.key]:
                targets = tuple(target for target in site.targets if (site.key, target) in on_target)
                yield replace(site, occurrences=left, targets=targets)

    def _missing_shards(self) -> Iterable[Problem]:
        for total in sorted({total for _, total in self.shards}):
            absent = [
                f"{index}/{total}" for index in range(1, total + 1) if (index, total) not in self.shards
            ]
            if absent:
                sentence = f"it lacks {count(len(absent), 'shard')} of the survey: {listing(absent)}"
                yield Problem(sentence, ProblemKind.MISSING_SHARD)


def group_by_flag(sites: Iterable[Site]) -> dict[str, list[Site]]:
    groups: dict[str, list[Site]] = {}
    for site in sites:
        groups.setdefault(site.label, []).append(site)
    return groups


def refuse_too_many_sites(sites: int) -> None:
    if sites > MOST_SITES:
        raise WarnbudgetError(f"the input has more than {MOST_SITES:,} distinct sites, which is the limit.")


def merge(snapshots: Iterable[Snapshot]) -> Snapshot:
    """One snapshot of all the parts. Their order and grouping make no difference."""
    sites: dict[SiteKey, Site] = {}
    parts = []
    old_keys: set[SiteKey] = set()
    inputs = iter(snapshots)
    first = list(islice(inputs, 2))
    # One log's sites are already distinct and sorted. Indexing a million of them again would be wasteful.
    is_one_sorted_input = len(first) == 1 and all(
        one < later for one, later in pairwise(site.key for site in first[0].sites)
    )
    sorted_sites = first[0].sites if is_one_sorted_input else ()
    # `pop` lets go of each snapshot once it is merged, to save memory.
    for snapshot in chain((first.pop(0) for _ in range(len(first))), inputs):
        for site in () if is_one_sorted_input else snapshot.sites:
            key = site.key
            sites[key] = sites[key].joined(site) if key in sites else site
        refuse_too_many_sites(len(sorted_sites or sites))
        if snapshot.new_sites:
            old_keys |= {site.key for site in snapshot.sites} - snapshot.new_sites.keys
        parts.append(replace(snapshot, sites=()) if snapshot.sites else snapshot)
    errors = {error for part in parts for error in part.errors}
    results = [result for part in parts for result in part.results]
    options = [part.warning_options for part in parts if part.warning_options is not None]
    return Snapshot(
        sites=sorted_sites or tuple(sites[key] for key in sorted(sites)),
        errors=tuple(sorted(errors, key=lambda error: error.order)[:MOST_ERRORS]),
        problems=tuple(sorted({problem for part in parts for problem in part.problems})),
        compilers=most_specific(compiler for part in parts for compiler in part.compilers),
        targets=frozenset(target for part in parts for target in part.targets),
        warning_options=frozenset().union(*options) if len(options) == len(parts) else None,
        shards=frozenset(shard for part in parts for shard in part.shards),
        syntax_only=any(part.syntax_only for part in parts),
        remarks=tuple(sorted({remark for part in parts for remark in part.remarks})),
        # Within one input, two units with similar names are really two units.
        results=tuple(results) if len(parts) == 1 else join_same_units(results),
        lists_every_unit=any(part.lists_every_unit for part in parts),
        config=_only_value(part.config for part in parts),
        compiler_version=_only_value(part.compiler_version for part in parts),
        new_sites=_merged_new_sites([part.new_sites for part in parts], old_keys),
    )


def _only_value(values: Iterable[str | None]) -> str | None:
    """The value, if all the parts that have one agree on it."""
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _merged_new_sites(parts: list[NewSiteKeys | None], old_keys: set[SiteKey]) -> NewSiteKeys | None:
    """Known only if every part was compared with the same commit. A site that is old in any part is old."""
    known = [part for part in parts if part]
    if len(known) < len(parts) or len({part.merge_base for part in known}) != 1:
        return None
    return NewSiteKeys(frozenset().union(*(part.keys for part in known)) - old_keys, known[0].merge_base)
