"""Telling which of many suppressions are needed, with about two compiles of each unit for all of them.

First all are taken away at once. If only one suppression could have hidden a site that appears, that one is
needed. If several could, a few more compiles of that unit tell which. Then the rest are taken away again.
If no site appears, that proves that they can all be removed together. Otherwise the search goes on.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from math import comb
from typing import Generic, TypeVar

from warnbudget.model.site import Site, SiteKey

# A suppression and a compile command. The search only tells one from another.
Item = TypeVar("Item", bound=Hashable)
Unit = TypeVar("Unit", bound=Hashable)
# For each site in one unit, the suppressions that may hide it there.
_Suspects = Mapping[tuple[Unit, SiteKey], tuple[Item, ...]]


@dataclass(frozen=True)
class Search(Generic[Item, Unit]):
    # Compiles these units without these suppressions. Returns the sites that appear, for each unit with any.
    compile_without: Callable[[frozenset[Item], Collection[Unit]], Mapping[Unit, Sequence[Site]]]
    # The suppressions that may hide this site in this unit, the nearest first. A wrong guess only costs time.
    suspects: Callable[[Site, Unit], Iterable[Item]]
    # True for a suppression that holds for whole units, as an option does and a pragma does not.
    is_option: Callable[[Item], bool] = lambda item: False

    def needed(
        self, items: Iterable[Item], units: Collection[Unit], confirm: bool = True
    ) -> dict[Item, set[SiteKey]]:
        """Each suppression that must stay, with the sites that only it hides (for an option, some of them).

        Without `confirm` the last round is left out, and the caller must prove the rest unused itself.
        """
        every = dict.fromkeys(items)
        appeared = self.compile_without(frozenset(every), units) if every else {}
        suspects = self._suspects_by_site(appeared, every)
        certain = self._hiding_alone(suspects, frozenset())
        rest = [item for item in every if item not in certain]
        # Several suppressions hide each site that is left. The few units that show those decide which stay.
        few = dict.fromkeys(unit for (unit, _), group in suspects.items() if certain.keys().isdisjoint(group))
        chosen = self._round_by_round(rest, few)
        unused = frozenset(rest).difference(chosen)
        if confirm and unused and appeared and self.compile_without(unused, appeared.keys()):
            chosen = self._round_by_round(rest, appeared.keys())
        return certain | chosen

    def _round_by_round(self, items: Iterable[Item], units: Collection[Unit]) -> dict[Item, set[SiteKey]]:
        """The suppressions that these units need. It may compile each of them many times."""
        needed: dict[Item, set[SiteKey]] = {}
        undecided = dict.fromkeys(items)
        # Those that hide only what others hide too. They stay away in all later rounds.
        redundant: frozenset[Item] = frozenset()
        while units and undecided and (appeared := self.compile_without(redundant.union(undecided), units)):
            units = appeared.keys()
            suspects = self._suspects_by_site(appeared, undecided)
            found = self._hiding_alone(suspects, redundant)
            if not found:
                found, more_redundant = self._among_overlapping(suspects.values(), redundant, units)
                redundant = redundant.union(more_redundant)
            needed |= found
            undecided = {item: None for item in undecided if item not in found and item not in redundant}
        return needed

    def _suspects_by_site(
        self, appeared: Mapping[Unit, Sequence[Site]], undecided: Collection[Item]
    ) -> _Suspects[Unit, Item]:
        """Each site is followed up in one unit only. Units with many sites go first, so that few will do."""
        suspects = {}
        seen: set[SiteKey] = set()
        first_unit: dict[tuple[Item, ...], Unit] = {}
        for unit in sorted(appeared, key=lambda unit: -len(appeared[unit])):
            for site in appeared[unit]:
                if site.key not in seen:
                    seen.add(site.key)
                    likely = tuple(item for item in self.suspects(site, unit) if item in undecided)
                    group = likely or tuple(undecided)
                    # Every unit may have sites of its own behind the same options, so one stands for all.
                    are_options = len(likely) > 1 and all(map(self.is_option, likely))
                    if not are_options or first_unit.setdefault(group, unit) == unit:
                        suspects[unit, site.key] = group
        return suspects

    def _hiding_alone(
        self, suspects: _Suspects[Unit, Item], redundant: frozenset[Item]
    ) -> dict[Item, set[SiteKey]]:
        """The suppressions that are the only one to hide some site, each with those sites."""
        ambiguous = {place: group for place, group in suspects.items() if len(group) > 1}
        units = dict.fromkeys(unit for unit, _ in ambiguous)
        rounds_without = _schedule(dict.fromkeys(ambiguous.values()))
        rounds_seen: dict[tuple[Unit, SiteKey], set[int]] = {}
        for number in sorted(set().union(*rounds_without.values())):
            absent = redundant.union(item for item, rounds in rounds_without.items() if number in rounds)
            for unit, sites in self.compile_without(absent, units).items():
                for site in sites:
                    rounds_seen.setdefault((unit, site.key), set()).add(number)
        found: dict[Item, set[SiteKey]] = {}
        for (unit, site_key), group in suspects.items():
            for item in group:
                if len(group) == 1 or rounds_without[item] == rounds_seen.get((unit, site_key)):
                    found.setdefault(item, set()).add(site_key)
        return found

    def _among_overlapping(
        self, groups: Collection[tuple[Item, ...]], redundant: frozenset[Item], units: Collection[Unit]
    ) -> tuple[dict[Item, set[SiteKey]], list[Item]]:
        """For when two or more suppressions hide each site. Returns one that is needed, or some that can go.

        It tries to keep only the nearest suspect of each site, and then halves what it takes away.
        """
        nearest = {group[0] for group in groups}
        farthest_first = list(dict.fromkeys(item for group in groups for item in reversed(group)))
        absent = [item for item in farthest_first if item not in nearest] or farthest_first
        while appeared := self.compile_without(redundant.union(absent), units):
            if len(absent) == 1:
                return {absent[0]: {site.key for sites in appeared.values() for site in sites}}, []
            absent = absent[: len(absent) // 2]
        return {}, absent


def _schedule(groups: Collection[tuple[Item, ...]]) -> dict[Item, set[int]]:
    """The rounds in which to take each suspect away. Ten rounds tell 252 suspects apart.

    Each suspect of a group gets another half of the rounds. So a site appears in exactly the rounds of one
    suspect if that alone hides it, and in fewer if two do.
    """
    rivals: dict[Item, set[Item]] = {}
    for group in groups:
        for item in group:
            rivals.setdefault(item, set()).update(group)
    numbers: dict[Item, int] = {}
    for item, others in rivals.items():
        taken = {numbers.get(other) for other in others}
        numbers[item] = next(number for number in count() if number not in taken)
    rounds = next(total for total in count(2) if comb(total, total // 2) > max(numbers.values(), default=0))
    halves = list(combinations(range(rounds), rounds // 2))
    return {item: set(halves[number]) for item, number in numbers.items()}
