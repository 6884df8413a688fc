"""Choosing suppressions for the warnings of a log or a build."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warnbudget.budget.model import DEMOTE, SILENCE, Budget, Suppression
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import names_a_file
from warnbudget.support.patterns import exactly
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.children import with_children
from warnbudget.suppressions.entries import flags_meant_by
from warnbudget.suppressions.request import DIRECTORY, FILE, PROJECT, SuppressRequest
from warnbudget.verdict.hiding import hidden_debt
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import Verdict


def choose(verdict: Verdict, request: SuppressRequest) -> list[str]:
    """The flags to suppress: all, those that the user named, or those that a new compiler put over budget."""
    present = verdict.snapshot.by_flag()
    if request.everything:
        return list(present)
    if request.flags:
        chosen = []
        for flag in request.flags:
            if not (found := flags_meant_by(flag, present)):
                raise WarnbudgetError(f"--flag {flag}: it is not in the log.{did_you_mean(flag, present)}")
            chosen += found
        return chosen
    assert verdict.proof is not None
    return sorted({*verdict.blamed_on_compiler, *verdict.proof.fatal_though_ignored})


@dataclass(frozen=True)
class Proposer:
    """Decides how each flag is suppressed."""

    request: SuppressRequest
    # The input, judged against its own config.
    verdict: Verdict
    # The configs of all other lanes. They share whatever is proposed.
    others: Sequence[Budget]

    def extended(self, budget: Budget, chosen: Sequence[str], snapshot: Snapshot) -> Budget:
        """The budget with an entry for each chosen flag that can safely have one."""
        sites, entries = snapshot.by_flag(), dict(budget.suppress)
        for flag in filter(flags.can_be_suppressed, chosen):
            if mode := self._mode(flag, entries.get(flag)):
                entries[flag] = self._entry(mode, entries.get(flag), sites[flag])
        printing = {*sites, *(flag for flag, allowance in budget.flags.items() if allowance.total)}
        entries = with_children(entries, chosen, printing, snapshot.warning_options, self.others)
        return replace(budget, suppress=entries)

    def objection(self, flag: str) -> str | None:
        """Why the flag must not be silenced, or None if it may be.

        Naming the flag with --flag overrules all objections but one: to hide the budgeted sites of another
        lane, the user must also say --mode silence.
        """
        insists = self.request.mode == SILENCE
        if not insists and (lanes := self.other_lanes_counting(flag)):
            return f"silencing it would hide sites that the budget counts in {listing(lanes)}"
        if flag in self.request.flags:
            return None
        if is_likely_bug(flag):
            return "it points at likely bugs"
        if bugs := self._likely_bugs_in_group(flag):
            return f"silencing it would also hide {listing(bugs)}, which points at likely bugs"
        if flag in self.verdict.regrouped:
            return "the old compiler may have printed the same sites under another flag"
        if not (insists or self.request.everything) and (counted := self.own_budgeted_flags(flag)):
            return f"silencing it would hide sites that the budget counts under {listing(counted)}"
        return None

    def other_lanes_counting(self, flag: str) -> list[str]:
        """The other configs that have a budget for sites which silencing this flag may hide."""
        compiler = self.verdict.snapshot.main_compiler
        return [other.config for other in self.others if hidden_debt(flag, other, compiler, catalogue())]

    def own_budgeted_flags(self, flag: str) -> list[str]:
        """The budgeted flags of the input's own config that silencing this flag may hide sites of."""
        return hidden_debt(flag, self.verdict.budget, self.verdict.snapshot.main_compiler, catalogue())

    def _likely_bugs_in_group(self, flag: str) -> list[str]:
        members = catalogue().descendants(flag) & self.verdict.snapshot.by_flag().keys()
        return sorted(filter(is_likely_bug, members))

    def _mode(self, flag: str, old: Suppression | None) -> str | None:
        """None if the flag must not be silenced and cannot be demoted."""
        was_silenced = old is not None and old.mode == SILENCE
        if self.request.mode == DEMOTE:
            if was_silenced and self.others:
                raise WarnbudgetError(
                    f"{flag} is silenced for every config. Demoting it would bring back sites that "
                    f"{self.others[0].config} has no budget for. Change its `mode` by hand, and then run "
                    "`warnbudget update` for each lane."
                )
            return DEMOTE
        if (was_silenced and old and not old.paths) or self.objection(flag) is None:
            return SILENCE
        return DEMOTE if self._can_demote(flag) and not was_silenced else None

    def _can_demote(self, flag: str) -> bool:
        if self.request.only_silences or self.request.scope != PROJECT:
            return False
        # gcc rejects -Wno-error=x for a flag that it lacks, and a plain list of options may be given to it.
        has_gcc = any(other.compiler and other.compiler.family == "gcc" for other in self.others)
        suits_gcc = flag in catalogue().gcc_flags and not gcc.is_for_another_language(flag)
        return self.request.probes or suits_gcc or not has_gcc

    def _entry(self, mode: str, old: Suppression | None, sites: Sequence[Site]) -> Suppression:
        entry = self.request.noted_in(replace(old or Suppression(), mode=mode))
        if mode == DEMOTE:
            return replace(entry, paths=(), spellings=(), children=None)
        # An entry that has paths gains more paths. It does not become project-wide by accident.
        scope = FILE if self.request.scope == PROJECT and entry.paths else self.request.scope
        in_files = [site for site in sites if names_a_file(site.path)]
        if scope == PROJECT or not in_files or (old and old.mode == SILENCE and not old.paths):
            return entry
        if old and old.mode == DEMOTE and self.others:
            return old  # The other lanes may need it demoted outside these paths.
        paths = sorted({_pattern(site.path or "", scope) for site in in_files})
        spellings = sorted({spelling for site in in_files for spelling in site.spellings})
        return replace(
            entry,
            paths=tuple(dict.fromkeys([*entry.paths, *paths])),
            spellings=tuple(dict.fromkeys([*entry.spellings, *spellings])),
        )


@dataclass(frozen=True)
class SuppressionProposal:
    proposer: Proposer
    chosen: tuple[str, ...]
    # The verdict's budget, with an entry for each chosen flag that can have one.
    budget: Budget

    @property
    def verdict(self) -> Verdict:
        """The input's. With no input, it is that of an empty snapshot."""
        return self.proposer.verdict


def propose(proposer: Proposer) -> SuppressionProposal:
    verdict = proposer.verdict
    chosen = tuple(choose(verdict, proposer.request))
    return SuppressionProposal(proposer, chosen, proposer.extended(verdict.budget, chosen, verdict.snapshot))


def _pattern(path: str, scope: str) -> str:
    folder = posixpath.dirname(path).strip("/")
    return f"{exactly(folder)}/**" if scope == DIRECTORY and folder else exactly(path)
