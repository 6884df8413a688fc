"""One lane's verdict, with its sites sorted into new ones and suspects. Every format of `check` uses it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from warnbudget.commands.check import Check, LaneCheck
from warnbudget.model.site import Diagnostic, Site, SiteKey
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import listing
from warnbudget.verdict import model
from warnbudget.verdict.model import FlagResult, Verdict
from warnbudget.verdict.proof import Proof


@dataclass(frozen=True, eq=False)
class LaneView:
    check: Check
    result: LaneCheck
    invocation: Invocation

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def config(self) -> str:
        return self.verdict.budget.config

    @property
    def needs_name(self) -> bool:
        """When the budget has one config, its name would tell the reader nothing."""
        return len(self.check.configs) > 1

    def named(self, text: str) -> str:
        return f"{self.config}: {text}" if self.needs_name else text

    @property
    def proof(self) -> Proof:
        assert self.verdict.proof is not None
        return self.verdict.proof

    @property
    def passes(self) -> bool:
        return self.verdict.status == model.PASS

    @cached_property
    def flags(self) -> dict[str, FlagResult]:
        return {result.flag: result for result in self.verdict.flags}

    @property
    def failing(self) -> list[FlagResult]:
        return [result for result in self.verdict.over if result.fails]

    @property
    def slack(self) -> int:
        return sum(result.slack for result in self.verdict.flags)

    @property
    def likely_bugs(self) -> list[FlagResult]:
        """The flags that a new compiler put over budget, and that point at bugs and not at style."""
        blamed = self.verdict.blamed_on_compiler
        return [self.flags[flag] for flag in self.verdict.likely_bugs if flag in blamed]

    @property
    def versions(self) -> tuple[str, str] | None:
        """The budget's and the input's full versions, if they are two builds of one compiler release."""
        old, new = self.verdict.budget.compiler_version, self.verdict.snapshot.compiler_version
        return (old, new) if old and new and old != new and not self.verdict.another_compiler else None

    @property
    def compared_builds(self) -> bool:
        """Whether --since or --baseline compared two builds. On a log, --since knows only lines."""
        return self.result.novelty is not None and self.result.novelty.is_exact

    @property
    def since(self) -> str:
        """What the sites were compared with, such as "origin/main" or "the baseline"."""
        novelty = self.result.novelty
        if novelty is None:
            return "the last commit"
        return self.check.since or novelty.since or "the baseline"

    @cached_property
    def new_sites(self) -> tuple[Site, ...]:
        """Only the sites that are known to be new."""
        if self.result.novelty:
            return (self.verdict.new_sites or ()) if self.compared_builds else ()
        over = {site.key for result in self.verdict.over for site in result.suspects}
        return tuple(site for site in self.result.uncommitted if site.key in over)

    @cached_property
    def sites_on_changed_lines(self) -> tuple[Site, ...]:
        """These are only suspects: an edit can touch an old site's line, and can cause a site far away."""
        return () if self.compared_builds else self.verdict.new_sites or ()

    @cached_property
    def new_keys(self) -> frozenset[SiteKey]:
        return frozenset(site.key for site in self.new_sites)

    @cached_property
    def changed_line_keys(self) -> frozenset[SiteKey]:
        return frozenset(site.key for site in self.sites_on_changed_lines)

    @property
    def fixed_sites(self) -> tuple[Site, ...]:
        return self.result.novelty.fixed if self.result.novelty else ()

    @cached_property
    def culprits(self) -> list[Site]:
        """The sites to show an author: the new ones, and suspects where those do not explain a flag."""
        over = self.verdict.over
        rank = {site.key: index for index, result in enumerate(over) for site in result.suspects}
        leading = sorted(
            self.new_sites or self.sites_on_changed_lines, key=lambda site: rank.get(site.key, len(over))
        )
        leading_keys = {site.key for site in leading}
        explained = Counter(site.label for site in leading if site.key in rank)
        # The flags take turns, so that one long list does not crowd out the others.
        suspects = [
            (turn, site)
            for result in over
            if explained[result.flag] < self._needed_to_explain(result)
            for turn, site in enumerate(sorted(result.suspects, key=self._distance_from_change))
            if site.key not in leading_keys
        ]
        return [*leading, *(site for _, site in sorted(suspects, key=lambda pair: pair[0]))]

    @cached_property
    def other_suspects(self) -> list[Site]:
        """The suspects on unchanged lines. If those on changed lines are old, one of these is new."""
        listed = {site.key for site in self.culprits}
        suspects = (
            site for result in self.verdict.over for site in result.suspects if site.key not in listed
        )
        return list(suspects) if self.sites_on_changed_lines else []

    @cached_property
    def all_sites(self) -> list[Site]:
        """The culprits come first."""
        first = {site.key for site in self.culprits}
        rest = (site for result in self.verdict.flags for site in result.sites if site.key not in first)
        return [*self.culprits, *rest]

    @cached_property
    def blamed_keys(self) -> frozenset[SiteKey]:
        """The culprits that fail the check."""
        failing = {site.key for result in self.failing for site in result.suspects}
        if self.verdict.fails_on_new:
            failing |= self.new_keys | self.changed_line_keys
        return frozenset(site.key for site in self.culprits) & failing

    def is_suspect(self, site: Site) -> bool:
        """Whether this culprit may be an old site that the budget allows. A limit of 0 allows none."""
        result = self.flags[site.label]
        are_all_too_many = 0 < result.excess == len(result.suspects)
        return site.key not in self.new_keys and not are_all_too_many

    @property
    def fixable(self) -> list[Site]:
        """The sites of failing flags for which the compiler offers its own fix."""
        return [site for result in self.failing for site in result.suspects if site.has_own_fixit]

    @property
    def has_wrong_compiler(self) -> bool:
        """Whether the input is from an older release than the config's compiler, or from another family."""
        ours, theirs = self.verdict.budget.compiler, self.verdict.snapshot.main_compiler
        return bool(ours and theirs and ours.differs_from(theirs) and not theirs.is_same_or_newer_than(ours))

    def changed_note(self, site: Site) -> Diagnostic | None:
        """For a site on an untouched line, the changed line that led there, such as an instantiation."""
        changes = self.check.changes
        if changes is None or changes.touch(site):
            return None
        return next(filter(changes.touch, (*site.notes, *site.chain)), None)

    def _needed_to_explain(self, result: FlagResult) -> int:
        """One site that is known to be new explains a flag. Sites on changed lines must cover its excess."""
        return 1 if self.new_sites else result.excess

    def _distance_from_change(self, site: Site) -> int:
        return self.check.changes.distance(site) if self.check.changes else 0


def said_once(texts: Iterable[tuple[LaneView, str]]) -> list[str]:
    return after_their_names((lane.config if lane.needs_name else None, text) for lane, text in texts)


def after_their_names(texts: Iterable[tuple[str | None, str]]) -> list[str]:
    """Each text once, after the configs that it is about, if any: `debug and release: ...`."""
    names_of: dict[str, list[str]] = {}
    for name, text in dict.fromkeys(texts):
        names = names_of.setdefault(text, [])
        if name:
            names.append(name)
    return [f"{listing(names)}: {text}" if names else text for text, names in names_of.items()]
