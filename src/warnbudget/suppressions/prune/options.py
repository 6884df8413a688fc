"""Judging, on one lane, the commands' -Wno-x options and the budget's suppressions."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from warnbudget.budget.model import SILENCE
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model import flags
from warnbudget.model.site import Site
from warnbudget.model.snapshot import group_by_flag
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import listing
from warnbudget.suppressions.plan import silenced_everywhere
from warnbudget.suppressions.prune.baseline import Baseline
from warnbudget.suppressions.prune.findings import IDLE, NEEDED, UNKNOWN, UNUSED, Judgement
from warnbudget.suppressions.prune.search import Revealed, Search
from warnbudget.suppressions.unsuppressed import silencing_options

_TOLERANCE = "-Wunknown-warning-option"


class OptionJudge:
    def __init__(self, baseline: Baseline, is_searched: Callable[[str], bool]) -> None:
        self._baseline, self._entries = baseline, baseline.budget.suppress
        written = silencing_options(baseline.lane.entries)
        self.in_commands = {flag: words for flag, words in written.items() if is_searched(flag)}
        self._tolerates = _TOLERANCE in written and bool(written.keys() - baseline.known)
        # The flags that print with all options taken away, and that the options hide.
        self.hidden: dict[str, set[Site]] = {}
        searched = sorted(self.in_commands.keys() & baseline.known - {_TOLERANCE * self._tolerates})
        self._needed = Search(self._reveal, self._suspects).needed(searched, range(len(baseline.outcomes)))
        # Generated files are off, so what a budget entry hides through them is in plain sight.
        self._visible = baseline.snapshot.by_flag()
        self._visible |= self._behind_other_entries()

    def recipe_without(self, silenced: Iterable[str]) -> CompileOverrides:
        overrides = self._baseline.overrides
        return replace(
            overrides, without=overrides.without.union(*(self.in_commands.get(each, ()) for each in silenced))
        )

    @property
    def spare(self) -> list[str]:
        return [flag for flag in self.in_commands if self.judgement(flag).status == UNUSED]

    def judgement(self, flag: str) -> Judgement:
        baseline = self._baseline
        if flag not in self.in_commands and flag not in self._entries:
            return Judgement(IDLE, f"{baseline.lane.compiler.name} is not given it")
        sites = {site.key for site in self._visible_to(flag)}
        if flag in self._needed:
            sites |= self._needed[flag] | {site.key for site in self.hidden_by(flag)}
        if sites:
            return Judgement(NEEDED, None, sites)
        if flag == _TOLERANCE and self._tolerates:
            return Judgement(NEEDED, "it lets the compiler pass over the unknown ones")
        found = baseline.without_sites(flag)
        if found.status != UNUSED:
            return found
        listed = baseline.catalogue.names | baseline.catalogue.gcc_flags
        strangers = self._visible.keys() - listed - self._entries.keys() - {flags.UNFLAGGED}
        if flag not in listed and flag not in self.in_commands and strangers:
            return Judgement(UNKNOWN, f"not judged, as {min(strangers)} may be its child")
        shared = {site.label for site in self.hidden_by(flag)}
        others = [each for each in self._needed if shared & baseline.covered_by(each)]
        return Judgement(
            UNUSED, f"{listing(map(flags.silencing, others))} hides the same sites" if others else None
        )

    def hidden_by(self, flag: str) -> list[Site]:
        return [site for each in self._baseline.covered_by(flag) for site in self.hidden.get(each, ())]

    def matched_paths(self, flag: str) -> set[str]:
        """Those of the entry's paths that hold a site."""
        paths = {site.path for site in (*self._visible_to(flag), *self.hidden_by(flag))}
        return {each for each in self._entries[flag].paths if any(map(Patterns([each]).match, paths))}

    def _visible_to(self, flag: str) -> list[Site]:
        """The visible sites that the flag's budget entry is for, less those of its children's entries."""
        entry, covered_by = self._entries.get(flag), self._baseline.covered_by
        if entry is None or flag not in self._baseline.known:
            return []
        silenced = silenced_everywhere(self._entries)
        others = [
            child
            for child in covered_by(flag) - {flag}
            if child in silenced or child in (entry.children or ())
        ]
        covered = covered_by(flag).difference(*(covered_by(child) - {flag} for child in others))
        scope = Patterns(entry.paths or ["**"])
        return [site for each in covered for site in self._visible.get(each, ()) if scope.match(site.path)]

    def _behind_other_entries(self) -> dict[str, list[Site]]:
        """Silencing one flag can reveal a relative at the same place, which is unseen while both are on."""
        baseline, catalogue = self._baseline, self._baseline.catalogue
        silenced = [
            flag for flag, entry in self._entries.items() if entry.mode == SILENCE and flag in baseline.known
        ]
        quiet = [flag for flag in silenced if flag not in self.in_commands and not self._visible_to(flag)]
        family = {each for flag in quiet for each in (flag, *catalogue.parents(flag))}
        masks = [
            flag for flag in silenced if flag in self._visible and family & {flag, *catalogue.parents(flag)}
        ]
        units = [
            unit
            for unit, each in enumerate(baseline.outcomes)
            if any(site.flag in masks for site in each.snapshot.sites)
        ]
        overrides = replace(
            baseline.overrides, extra=(*baseline.overrides.extra, *map(flags.silencing, masks))
        )
        revealed = group_by_flag(
            site for sites in baseline.new_sites(overrides, units).values() for site in sites
        )
        return {flag: [*self._visible.get(flag, ()), *sites] for flag, sites in revealed.items()}

    def _reveal(self, absent: frozenset[str], units: Collection[int]) -> Revealed:
        revealed = self._baseline.new_sites(self.recipe_without(absent), units)
        for site in (site for sites in revealed.values() for site in sites):
            self.hidden.setdefault(site.label, set()).add(site)
        return revealed

    def _suspects(self, site: Site, unit: int) -> list[str]:
        covered_by, arguments = self._baseline.covered_by, self._baseline.lane.entries[unit].arguments
        found = [
            flag
            for flag, words in self.in_commands.items()
            if site.label in covered_by(flag) and not words.isdisjoint(arguments)
        ]
        return sorted(found, key=lambda flag: (len(covered_by(flag)), flag))
