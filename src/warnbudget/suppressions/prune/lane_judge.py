"""Judging every suppression on one lane: -Wno-x options, the budget's entries and pragmas, in one search."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.model import flags
from warnbudget.model.site import Site
from warnbudget.source.pragmas import Pragma
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import listing
from warnbudget.suppressions.in_place.wrap import is_ours
from warnbudget.suppressions.prune.entries import VisibleSites
from warnbudget.suppressions.prune.findings import IDLE, NEEDED, UNKNOWN, UNUSED, Judgement
from warnbudget.suppressions.prune.generated_files import GeneratedFiles
from warnbudget.suppressions.prune.lane_facts import LaneFacts
from warnbudget.suppressions.prune.pragmas import LanePragmas
from warnbudget.suppressions.prune.reach import Reach
from warnbudget.suppressions.prune.search import Revealed, Search
from warnbudget.suppressions.unsuppressed import silencing_options

# A pragma, or a flag. A flag stands for all the ways in which the build silences it: a -Wno-x option, a line
# of a generated header, or a section of a generated mapping file.
Suppressor = Pragma | str


class LaneJudge:
    def __init__(
        self, facts: LaneFacts, reaches: Sequence[Reach], sources: Sources, is_asked: Callable[[str], bool]
    ) -> None:
        """The suppressions of a flag that is not asked about stay in place, and are not judged."""
        self.facts, self.pragmas = facts, LanePragmas(facts, reaches, sources)
        self._files = GeneratedFiles(facts.reads, facts.budget)
        options = silencing_options(facts.lane.entries)
        # For each flag, its -Wno-x options as the commands spell them.
        self.in_commands = {flag: words for flag, words in options.items() if is_asked(flag)}
        self._applied = {*self.in_commands, *filter(is_asked, self._files.flags)}
        self._visible = VisibleSites(facts, self._applied)
        # Whether the compiler meets a flag that it lacks, so that it would complain unless told not to.
        self._meets_unknown_flags = (
            bool(options.keys() - facts.known) and facts.lane.compiler.family == "clang"
        )
        # The sites that appeared in the search, by flag, and the units that they appeared in.
        self._hidden: dict[str, set[Site]] = {}
        self.units_with_hidden_sites: set[LaneUnit] = set()
        self._needed: dict[Suppressor, set[Site]] = {}

    def search(self, confirm: bool = True) -> None:
        """Run the compiles. `confirm` is that of `Search.needed`."""
        facts, silenced = self.facts, sorted(self._applied & self.facts.known)
        files = set(map(self.pragmas.file_of, self.pragmas.numbers))
        units = [
            index
            for index, outcome in enumerate(facts.outcomes.values())
            if silenced or not files.isdisjoint(outcome.reads)
        ]
        suppressors: list[Suppressor] = [*self.pragmas.numbers, *silenced]
        needed = Search(self._reveal, self._suspects).needed(suppressors, units, confirm)
        sites = {site.key: site for sites in self._hidden.values() for site in sites}
        self._needed = {suppressor: {sites[key] for key in keys} for suppressor, keys in needed.items()}

    def overrides_without(self, silenced: Collection[str]) -> CompileOverrides:
        overrides = self.facts.lane.overrides
        return replace(
            overrides,
            without=overrides.without.union(*(self.in_commands.get(flag, ()) for flag in silenced)),
            contents={**overrides.contents, **self._files.without(silenced)},
        )

    def judge_flag(self, flag: str) -> Judgement:
        facts = self.facts
        if flag not in self.in_commands and flag not in facts.budget.suppress:
            return Judgement(IDLE, f"{facts.lane.compiler.name} is not given it")
        sites = set(self._visible.of_entry(flag))
        if flag in self._needed:
            sites |= self._needed[flag]
            sites.update(site for site in self.hidden_by(flag) if not self.pragmas.enclosing(site))
        if sites:
            return Judgement(NEEDED, None, {site.key for site in sites})
        if flag == self.pragmas.complaint and self._meets_unknown_flags:
            return Judgement(NEEDED, "it lets the compiler pass over the flags that it does not know")
        found = facts.judge_without_sites(flag)
        if found.status != UNUSED:
            return found
        if flag not in self._applied and (child := self._visible.possible_child(flag)):
            return Judgement(UNKNOWN, f"not judged, as {child} may be its child")
        labels = {site.label for site in self.hidden_by(flag)}
        others = [
            flags.silencing(other)
            for other in self._needed
            if isinstance(other, str) and labels & facts.covered_by(other)
        ]
        return Judgement(UNUSED, f"{listing(others)} hides the same sites" if others else None)

    def judge_pragma(self, pragma: Pragma) -> Judgement:
        sites = self._needed.get(pragma, set())
        if is_ours(pragma.file, pragma.end):
            # `suppress --in-place` wrote it for the library's users, who do not get the project's options.
            sites = sites | {
                site for site in self.hidden_by(pragma.flag) if pragma in self.pragmas.enclosing(site)
            }
        if sites:
            return Judgement(NEEDED, None, {site.key for site in sites})
        return self.pragmas.judge_without_sites(pragma)

    def hidden_by(self, flag: str) -> list[Site]:
        """The sites of this flag and of its group that appear when every suppression is taken away."""
        return [site for label in self.facts.covered_by(flag) for site in self._hidden.get(label, ())]

    def matched_paths(self, flag: str) -> set[str]:
        """Those of the budget entry's paths that hold a site."""
        paths = {site.path for site in (*self._visible.of_entry(flag), *self.hidden_by(flag))}
        patterns = self.facts.budget.suppress[flag].paths
        return {pattern for pattern in patterns if any(map(Patterns([pattern]).match, paths))}

    def _reveal(self, absent: frozenset[Suppressor], indexes: Collection[int]) -> Revealed:
        complaint = self.pragmas.complaint
        pragmas = [pragma for pragma in absent if isinstance(pragma, Pragma)]
        overrides = self.overrides_without([flag for flag in absent if isinstance(flag, str)])
        overrides = replace(overrides, extra=(*overrides.extra, complaint))
        variant = Variant(self.pragmas.switched_off(pragmas), lambda _: overrides)
        units = {self.facts.units[index]: index for index in indexes}
        new = self.facts.new_sites(variant, units)
        self._meets_unknown_flags |= self.pragmas.note_complaints(
            site for sites in new.values() for site in sites
        )
        revealed = {}
        for unit, sites in new.items():
            if hidden := [site for site in sites if site.flag != complaint]:
                revealed[units[unit]] = hidden
                self.units_with_hidden_sites.add(unit)
            for site in hidden:
                self._hidden.setdefault(site.label, set()).add(site)
        return revealed

    def _suspects(self, site: Site, index: int) -> list[Suppressor]:
        """Of two that hide one site the first is kept: a pragma before an option, a flag before its group."""
        unit, covered_by = self.facts.units[index], self.facts.covered_by
        silenced = [
            flag
            for flag in self._applied
            if site.label in covered_by(flag)
            and (flag in self._files.flags or not self.in_commands[flag].isdisjoint(unit.entry.arguments))
        ]
        silenced.sort(key=lambda flag: (len(covered_by(flag)), flag))
        return [*self.pragmas.suspects(site, self.facts.outcomes[unit].reads), *silenced]
