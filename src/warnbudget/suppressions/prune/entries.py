"""The sites that a lane prints although the budget has a `suppress` entry for them.

A demoted flag still prints. So does a silenced one, in a build that does not use a generated file. Either
way the entry is needed, and no compile has to show that.
"""

from dataclasses import replace

from warnbudget.budget.model import SILENCE
from warnbudget.experiment.variant import Variant
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import group_by_flag
from warnbudget.support.patterns import Patterns
from warnbudget.suppressions.plan import silenced_everywhere
from warnbudget.suppressions.prune.lane_facts import LaneFacts


class VisibleSites:
    def __init__(self, facts: LaneFacts, applied: set[str]) -> None:
        """`applied` are the flags that the build itself silences."""
        self._facts, self._entries = facts, facts.budget.suppress
        self._sites = {flag: list(sites) for flag, sites in group_by_flag(facts.sites).items()}
        for site in self._behind_other_entries(applied):
            self._sites.setdefault(site.label, []).append(site)

    def of_entry(self, flag: str) -> list[Site]:
        """The sites that this entry is for, less those that an entry of one of its children is for."""
        entry, covered_by = self._entries.get(flag), self._facts.covered_by
        if entry is None or flag not in self._facts.known:
            return []
        apart = {*silenced_everywhere(self._entries), *(entry.children or ())} & (covered_by(flag) - {flag})
        covered = covered_by(flag).difference(*(covered_by(child) - {flag} for child in apart))
        scope = Patterns(entry.paths or ["**"])
        return [site for label in covered for site in self._sites.get(label, ()) if scope.match(site.path)]

    def possible_child(self, flag: str) -> str | None:
        """A flag that prints and may belong to this one's group, where the catalogue has neither."""
        listed = catalogue().names | catalogue().gcc_flags
        unlisted = self._sites.keys() - listed - self._entries.keys() - {flags.UNFLAGGED}
        return min(unlisted, default=None) if flag not in listed else None

    def _behind_other_entries(self, applied: set[str]) -> list[Site]:
        """Silencing one flag can make a related flag print in its place.

        With -Wcast-function-type-strict silenced, the same cast prints as -Wcast-function-type-mismatch. So
        an entry that seems idle is tried with the entries of its relatives applied.
        """
        facts = self._facts
        silenced = [
            flag for flag in facts.known & self._entries.keys() if self._entries[flag].mode == SILENCE
        ]
        idle = [flag for flag in silenced if flag not in applied and not self.of_entry(flag)]
        groups = {group for flag in idle for group in (flag, *catalogue().parents(flag))}
        relatives = sorted(
            flag for flag in silenced if flag in self._sites and groups & {flag, *catalogue().parents(flag)}
        )
        units = [
            unit
            for unit, outcome in facts.outcomes.items()
            if any(site.flag in relatives for site in outcome.snapshot.sites)
        ]
        extra = (*facts.lane.overrides.extra, *map(flags.silencing, relatives))
        variant = Variant(overrides=lambda lane: replace(lane.overrides, extra=extra))
        return [site for sites in facts.new_sites(variant, units).values() for site in sites]
