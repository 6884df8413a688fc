"""Everything that is known about one build, and the merging of its parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from warnbudget.compiler import Compiler, most_exact
from warnbudget.diagnostic import Diagnostic, Site, SiteKey
from warnbudget.errors import WarnbudgetError
from warnbudget.words import count, listing

MOST_SITES = 1_000_000
MOST_ERRORS = 50
MOST_SHARDS = 10_000


@dataclass(frozen=True)
class Snapshot:
    sites: tuple[Site, ...] = ()
    errors: tuple[Diagnostic, ...] = ()
    # Why the counts are a lower bound, apart from missing shards, which a later merge can supply.
    problems: tuple[str, ...] = ()
    compilers: tuple[Compiler, ...] = ()
    units: frozenset[str] = frozenset()
    # The targets that the build's commands name. Empty when it shows no commands.
    targets: frozenset[str] = frozenset()
    # Each distinct sequence of -W options, or None unless every unit's command is known.
    warning_options: frozenset[str] | None = None
    shards: frozenset[tuple[int, int]] = frozenset()
    syntax_only: bool = False
    remarks: tuple[str, ...] = ()

    @property
    def incomplete_because(self) -> tuple[str, ...]:
        return (*self.problems, *self._missing_shards())

    @property
    def complete(self) -> bool:
        return not self.incomplete_because

    @property
    def compiler(self) -> Compiler | None:
        """The compiler, when there is exactly one and it has a name."""
        named = [each for each in self.compilers if not each.is_vague]
        return named[0] if len(named) == 1 else None

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(site.is_fatal for site in self.sites)

    def by_flag(self) -> dict[str, list[Site]]:
        return group_by_flag(self.sites)

    def narrowed(self, sites: Iterable[Site], filters: str) -> "Snapshot":
        return replace(self, sites=tuple(sites), problems=(*self.problems, f"it was narrowed by {filters}"))

    def _missing_shards(self) -> Iterable[str]:
        for total in sorted({total for _, total in self.shards}):
            absent = [
                f"{index}/{total}" for index in range(1, total + 1) if (index, total) not in self.shards
            ]
            if absent:
                yield f"it lacks {count(len(absent), 'shard')} of the survey: {listing(absent)}"


def group_by_flag(sites: Iterable[Site]) -> dict[str, list[Site]]:
    groups: dict[str, list[Site]] = {}
    for site in sites:
        groups.setdefault(site.label, []).append(site)
    return groups


def refuse_too_many(sites: int) -> None:
    if sites > MOST_SITES:
        raise WarnbudgetError(f"the input has more than {MOST_SITES:,} distinct sites, which is the limit.")


def merge(snapshots: Iterable[Snapshot]) -> Snapshot:
    """One snapshot of all the parts. Their order and grouping make no difference."""
    sites: dict[SiteKey, Site] = {}
    parts = []
    for snapshot in snapshots:
        for site in snapshot.sites:
            key = site.key
            sites[key] = sites[key].joined(site) if key in sites else site
        refuse_too_many(len(sites))
        parts.append(replace(snapshot, sites=()))
    errors = {error for part in parts for error in part.errors}
    options = [part.warning_options for part in parts if part.warning_options is not None]
    return Snapshot(
        sites=tuple(sites[key] for key in sorted(sites)),
        errors=tuple(sorted(errors, key=lambda error: error.order)[:MOST_ERRORS]),
        problems=tuple(sorted({problem for part in parts for problem in part.problems})),
        compilers=most_exact(each for part in parts for each in part.compilers),
        units=frozenset(unit for part in parts for unit in part.units),
        targets=frozenset(target for part in parts for target in part.targets),
        warning_options=frozenset().union(*options) if len(options) == len(parts) else None,
        shards=frozenset(shard for part in parts for shard in part.shards),
        syntax_only=any(part.syntax_only for part in parts),
        remarks=tuple(sorted({remark for part in parts for remark in part.remarks})),
    )
