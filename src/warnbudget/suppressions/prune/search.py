"""Telling which of many suppressions are needed, with about two compiles of each unit for all of them.

First all are taken away at once. If only one suppression could have hidden a site that appears, that one is
needed. If several could, a few more compiles of that unit tell which. Then the rest are taken away again,
until no site appears. That last round proves that the unused ones can all be removed together.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from math import comb
from typing import Generic, TypeVar

from warnbudget.model.site import Site, SiteKey

Item = TypeVar("Item", bound=Hashable)
# The sites that appear in each unit. A unit with none is left out.
Revealed = Mapping[int, Sequence[Site]]


@dataclass(frozen=True)
class Search(Generic[Item]):
    # Compiles these units without these suppressions.
    reveal: Callable[[frozenset[Item], Collection[int]], Revealed]
    # The suppressions that may hide this site in this unit, the nearest first. A wrong guess only costs time.
    suspects: Callable[[Site, int], Iterable[Item]]

    def needed(
        self, items: Iterable[Item], units: Collection[int], confirm: bool = True
    ) -> dict[Item, set[SiteKey]]:
        """Each suppression that must stay, with the sites that only it hides.

        Without `confirm` the last round is left out, and the caller must prove the rest unused itself.
        """
        needed: dict[Item, set[SiteKey]] = {}
        undecided = dict.fromkeys(items)
        spare: frozenset[Item] = frozenset()
        while undecided and (revealed := self.reveal(spare.union(undecided), units)):
            units = revealed.keys()
            cases = self._cases(revealed, undecided)
            found = self._sole_hiders(cases, spare)
            if not found:
                tried, shown = self._break_ties(cases.values(), spare, units)
                if shown:
                    found = {tried[0]: {site.key for sites in shown.values() for site in sites}}
                else:
                    spare = spare.union(tried)
            needed |= found
            if not confirm and all(needed.keys() & suspects for suspects in cases.values()):
                break
            undecided = {item: None for item in undecided if item not in found and item not in spare}
        return needed

    def _cases(
        self, revealed: Revealed, undecided: Collection[Item]
    ) -> dict[tuple[int, SiteKey], tuple[Item, ...]]:
        """The suspects for each site, in one unit that shows it. Units with many sites are preferred."""
        cases = {}
        seen: set[SiteKey] = set()
        for unit in sorted(revealed, key=lambda unit: (-len(revealed[unit]), unit)):
            for site in revealed[unit]:
                if site.key not in seen:
                    seen.add(site.key)
                    suspects = tuple(item for item in self.suspects(site, unit) if item in undecided)
                    cases[unit, site.key] = suspects or tuple(undecided)
        return cases

    def _sole_hiders(
        self, cases: Mapping[tuple[int, SiteKey], tuple[Item, ...]], spare: frozenset[Item]
    ) -> dict[Item, set[SiteKey]]:
        """The suppressions that hide some site on their own, each with those sites."""
        found: dict[Item, set[SiteKey]] = {}
        open_cases = {case: suspects for case, suspects in cases.items() if len(suspects) > 1}
        rounds_of = _schedule(dict.fromkeys(open_cases.values()))
        appeared: dict[tuple[int, SiteKey], set[int]] = {}
        for turn in sorted(set().union(*rounds_of.values())):
            absent = spare.union(item for item, rounds in rounds_of.items() if turn in rounds)
            for unit, sites in self.reveal(absent, {unit for unit, _ in open_cases}).items():
                for site in sites:
                    appeared.setdefault((unit, site.key), set()).add(turn)
        for case, suspects in cases.items():
            for item in suspects:
                if len(suspects) == 1 or rounds_of[item] == appeared.get(case):
                    found.setdefault(item, set()).add(case[1])
        return found

    def _break_ties(
        self, cases: Collection[tuple[Item, ...]], spare: frozenset[Item], units: Collection[int]
    ) -> tuple[list[Item], Revealed]:
        """For when at least two suppressions hide each site, so that none is needed on its own.

        Returns some that can go and no sites, or else one that must stay and the sites that it hides.
        """
        nearest = {suspects[0] for suspects in cases}
        everyone = list(dict.fromkeys(item for suspects in cases for item in reversed(suspects)))
        tried = [item for item in everyone if item not in nearest] or everyone
        while (shown := self.reveal(spare.union(tried), units)) and len(tried) > 1:
            tried = tried[: len(tried) // 2]
        return tried, shown


def _schedule(groups: Collection[tuple[Item, ...]]) -> dict[Item, set[int]]:
    """The rounds in which to take each suspect away. Ten rounds tell 252 suspects apart.

    Within a group, no suspect's rounds include another's. So a site appears in exactly the rounds of one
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
    choices = list(combinations(range(rounds), rounds // 2))
    return {item: set(choices[number]) for item, number in numbers.items()}
