"""Judging every suppression on one lane: -Wno-x options, the budget's entries and pragmas, in one search."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from warnbudget.budget.model import SILENCE
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import LaneUnit
from warnbudget.experiment.variant import Variant
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site, SiteKey
from warnbudget.model.snapshot import group_by_flag
from warnbudget.source.pragmas import Pragma
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import listing
from warnbudget.suppressions.entries import silenced_everywhere
from warnbudget.suppressions.in_place.pragma_text import is_ours
from warnbudget.suppressions.prune.baseline import LaneBaseline
from warnbudget.suppressions.prune.findings import NEEDED, NOT_APPLICABLE, UNKNOWN, UNUSED, Judgement
from warnbudget.suppressions.prune.lane_pragmas import LanePragmas
from warnbudget.suppressions.prune.pragma_scope import PragmaScope
from warnbudget.suppressions.prune.search import Search
from warnbudget.suppressions.prune.silenced_flags import SilencedFlags
from warnbudget.suppressions.unsuppressed import also_silencing

PragmaOrFlag = Pragma | str


class LaneSearch:
    """Call `run` first. The `judge_` methods then answer without compiling."""

    def __init__(
        self,
        baseline: LaneBaseline,
        scopes: Sequence[PragmaScope],
        sources: Sources,
        is_searched: Callable[[str], bool],
    ) -> None:
        self.baseline, self._entries = baseline, baseline.budget.suppress
        self.pragmas = LanePragmas(baseline, scopes, sources)
        self.silenced = SilencedFlags(baseline, is_searched)
        # By flag, the sites that print today, and those that appeared when suppressions were taken away.
        self._visible = {flag: list(sites) for flag, sites in group_by_flag(baseline.sites).items()}
        self._hidden: dict[str, set[Site]] = {}
        self.units_with_hidden_sites: set[LaneUnit] = set()
        self._needed: dict[PragmaOrFlag, set[SiteKey]] = {}
        for site in self._sites_behind_other_entries():
            self._visible.setdefault(site.label, []).append(site)

    def run(self, confirm: bool = True) -> None:
        """`confirm` is that of `Search.needed`."""
        silenced = sorted(self.silenced.searched & self.baseline.known_flags)
        files = set(map(self.pragmas.file_of, self.pragmas.searched))
        units = [
            unit
            for unit, outcome in self.baseline.outcomes.items()
            if silenced or not files.isdisjoint(outcome.reads)
        ]
        search = Search(self._compile_without, self._suspects, is_option=lambda item: isinstance(item, str))
        self._needed = search.needed([*self.pragmas.searched, *silenced], units, confirm)

    def judge_flag(self, flag: str) -> Judgement:
        if flag not in self.silenced.options and flag not in self._entries:
            return Judgement(NOT_APPLICABLE, f"{self.baseline.lane.compiler.name} is not given it")
        sites = {site.key for site in self._visible_sites_of(flag)}
        if flag in self._needed:
            sites |= self._needed[flag]
            sites.update(site.key for site in self.hidden_by(flag) if not self.pragmas.enclosing(site))
        if sites:
            return Judgement(NEEDED, None, sites)
        if flag == self.pragmas.unknown_flag_warning and self._meets_unknown_flags():
            return Judgement(NEEDED, "it lets the compiler pass over the flags that it does not know")
        judgement = self.baseline.judge_without_sites(flag)
        if judgement.status != UNUSED:
            return judgement
        if flag in self.silenced.out_of_reach:
            return Judgement(
                UNKNOWN, "not judged, as a config file, a wrapper or a variable also silences it"
            )
        if flag not in self.silenced.searched and (child := self._possible_child(flag)):
            return Judgement(UNKNOWN, f"not judged, as {child} may be its child")
        labels = {site.label for site in self.hidden_by(flag)}
        others = [
            flags.silencing(other)
            for other in self._needed
            if isinstance(other, str) and labels & self.baseline.covered_by(other)
        ]
        return Judgement(UNUSED, f"{listing(others)} hides the same sites" if others else None)

    def judge_pragma(self, pragma: Pragma) -> Judgement:
        sites = set(self._needed.get(pragma, ()))
        if is_ours(pragma):
            # `suppress --in-place` wrote it for the library's users, who do not get the project's options.
            hidden = self.hidden_by(pragma.flag)
            sites.update(site.key for site in hidden if pragma in self.pragmas.enclosing(site))
        return Judgement(NEEDED, None, sites) if sites else self.pragmas.judge_without_sites(pragma)

    def hidden_by(self, flag: str) -> list[Site]:
        """The sites of this flag and of its group that appear when every suppression is taken away."""
        return [site for label in self.baseline.covered_by(flag) for site in self._hidden.get(label, ())]

    def paths_with_sites(self, flag: str) -> set[str]:
        """The patterns of the budget entry's `paths` that match a site."""
        paths = {site.path for site in (*self._visible_sites_of(flag), *self.hidden_by(flag))}
        return {
            pattern for pattern in self._entries[flag].paths if any(map(Patterns([pattern]).match, paths))
        }

    def _compile_without(
        self, absent: frozenset[PragmaOrFlag], units: Collection[LaneUnit]
    ) -> dict[LaneUnit, list[Site]]:
        unknown_flag = self.pragmas.unknown_flag_warning
        overrides = self.silenced.overrides_without([flag for flag in absent if isinstance(flag, str)])
        overrides = replace(overrides, extra=(*overrides.extra, unknown_flag))
        contents = self.pragmas.switched_off([pragma for pragma in absent if isinstance(pragma, Pragma)])
        new_sites = self.baseline.new_sites(Variant(contents, lambda _: overrides), units)
        self.pragmas.note_warnings(site for sites in new_sites.values() for site in sites)
        appeared: dict[LaneUnit, list[Site]] = {}
        for unit, sites in new_sites.items():
            for site in (site for site in sites if site.flag != unknown_flag):
                appeared.setdefault(unit, []).append(site)
                self._hidden.setdefault(site.label, set()).add(site)
        self.units_with_hidden_sites.update(appeared)
        return appeared

    def _suspects(self, site: Site, unit: LaneUnit) -> list[PragmaOrFlag]:
        """The suppressions that may hide the site. If two do, the search keeps the one that comes first here.

        So a pragma comes before an option, and a flag before its group.
        """
        covered_by = self.baseline.covered_by
        silenced = [
            flag
            for flag in self.silenced.searched
            if site.label in covered_by(flag) and self.silenced.applies_to(flag, unit)
        ]
        silenced.sort(key=lambda flag: (len(covered_by(flag)), flag))
        return [*self.pragmas.suspects(site, self.baseline.outcomes[unit].reads), *silenced]

    def _meets_unknown_flags(self) -> bool:
        """Whether a pragma, or an option to clang, names a flag that the compiler lacks."""
        is_clang = self.baseline.lane.compiler.family == "clang"
        has_unknown_option = not self.silenced.options.keys() <= self.baseline.known_flags
        return self.pragmas.has_unknown_flag or (is_clang and has_unknown_option)

    def _visible_sites_of(self, flag: str) -> list[Site]:
        """The sites that print although the budget has this entry for them, which shows that it is needed.

        A demoted flag still prints, and so does a silenced one in a build that uses no generated file.
        """
        entry, covered_by = self._entries.get(flag), self.baseline.covered_by
        if entry is None or flag not in self.baseline.known_flags:
            return []
        # A child that has an entry of its own, or that is turned back on, does not need this entry.
        apart = {*silenced_everywhere(self._entries), *(entry.children or ())} & (covered_by(flag) - {flag})
        covered = covered_by(flag).difference(*(covered_by(child) - {flag} for child in apart))
        return [site for label in covered for site in self._visible.get(label, ()) if entry.covers(site)]

    def _sites_behind_other_entries(self) -> list[Site]:
        """For a build that uses no generated file: the sites that would print once it did.

        With -Wcast-function-type-strict silenced, the same cast prints as -Wcast-function-type-mismatch. So
        for an entry that has no site, we compile with the entries of the flags in the same group applied.
        """
        known = self.baseline.known_flags
        silenced = [flag for flag, entry in self._entries.items() if entry.mode == SILENCE and flag in known]
        groups = {
            group
            for flag in silenced
            if flag not in self.silenced.searched and not self._visible_sites_of(flag)
            for group in (flag, *catalogue().parents(flag))
        }
        related = {
            flag for flag in silenced if flag in self._visible and groups & {flag, *catalogue().parents(flag)}
        }
        units = [
            unit
            for unit, outcome in self.baseline.outcomes.items()
            if any(site.flag in related for site in outcome.snapshot.sites)
        ]
        variant = Variant(overrides=lambda lane: also_silencing(lane.overrides, related))
        return [site for sites in self.baseline.new_sites(variant, units).values() for site in sites]

    def _possible_child(self, flag: str) -> str | None:
        """A printed flag that may be in this flag's group. We cannot tell if the catalogue lists neither."""
        listed = catalogue().names | catalogue().gcc_flags
        unlisted = self._visible.keys() - listed - self._entries.keys() - {flags.UNFLAGGED}
        return min(unlisted, default=None) if flag not in listed else None
