"""Choosing suppressions for a log."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import DEMOTE, SILENCE, Budget, Suppression
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_file
from warnbudget.support.patterns import exactly
from warnbudget.support.words import did_you_mean
from warnbudget.suppressions import gcc
from warnbudget.suppressions.children import safe_on_lanes, to_restore
from warnbudget.suppressions.plan import silenced_everywhere
from warnbudget.verdict.model import Verdict

PROJECT, DIRECTORY, FILE = "project", "directory", "file"


@dataclass(frozen=True)
class Request:
    """Which flags the user wants suppressed, and how."""

    flags: tuple[str, ...] = ()
    everything: bool = False
    # None is to silence, unless that would hide another lane's debt.
    mode: str | None = None
    scope: str = PROJECT
    reason: str | None = None
    expires: date | None = None
    # The format asks each compiler what it knows, so a demotion cannot reach a gcc that would reject it.
    probes: bool = False


def choose(verdict: Verdict, request: Request, catalogue: Catalogue) -> list[str]:
    """The flags to suppress. A group stands for those of its descendants that the log shows."""
    present = verdict.snapshot.by_flag()
    if request.everything:
        return list(present)
    if request.flags:
        chosen = []
        for flag in request.flags:
            found = [flag] if flag in present else sorted(catalogue.descendants(flag) & present.keys())
            if not found:
                raise WarnbudgetError(f"--flag {flag}: it is not in the log.{did_you_mean(flag, present)}")
            chosen += found
        return chosen
    assert verdict.proof is not None
    return sorted({*verdict.blamed_on_compiler, *verdict.proof.fatal_though_ignored})


@dataclass(frozen=True)
class Proposer:
    request: Request
    # The configs of every lane but the log's own. They share whatever is proposed.
    others: Sequence[Budget]
    catalogue: Catalogue
    # The log is complete, so a demoted flag can be given a budget.
    has_counts: bool

    def extended(self, budget: Budget, chosen: Sequence[str], snapshot: Snapshot) -> Budget:
        """The budget with an entry for each chosen flag of this log."""
        sites, catalogue = snapshot.by_flag(), self.catalogue
        entries = dict(budget.suppress)
        chosen = [flag for flag in chosen if flags.can_be_suppressed(flag)]
        for flag in chosen:
            entries[flag] = self._entry(flag, entries.get(flag), sites[flag])
        silenced = silenced_everywhere(entries)
        printing = {*sites, *(flag for flag, allowance in budget.flags.items() if allowance.total)}
        for flag in silenced.intersection(chosen):
            if entries[flag].children is None and set(catalogue.printing_descendants(flag)) - silenced:
                children = to_restore(flag, silenced, printing, snapshot.warning_options, catalogue)
                entries[flag] = replace(
                    entries[flag], children=safe_on_lanes(children, self.others, catalogue)
                )
        return replace(budget, suppress=entries)

    def in_debt(self, flag: str) -> list[str]:
        """The other configs that have a budget for sites which silencing this flag would hide."""
        hidden = {flag, *self.catalogue.gcc_descendants(flag)}
        return [
            lane.config
            for lane in self.others
            if any(lane.flags[each].total for each in hidden & lane.flags.keys())
        ]

    def _mode(self, flag: str, old: Suppression | None) -> str:
        was_silenced = old is not None and old.mode == SILENCE
        if self.request.mode == DEMOTE and was_silenced and self.others:
            raise WarnbudgetError(
                f"{flag} is silenced for every config. Demoting it would bring back sites that "
                f"{self.others[0].config} has no budget for, so change its `mode` by hand, and update each."
            )
        if self.request.mode:
            return self.request.mode
        # gcc rejects -Wno-error=x for a flag that it lacks, and a plain list of options may reach it.
        has_gcc = any(lane.compiler and lane.compiler.family == "gcc" for lane in self.others)
        suits_gcc = flag in self.catalogue.gcc_flags and not gcc.is_foreign(flag, self.catalogue)
        is_safe = self.request.probes or suits_gcc or not has_gcc
        can_demote = self.has_counts and self.request.scope == PROJECT and is_safe
        return DEMOTE if can_demote and not was_silenced and self.in_debt(flag) else SILENCE

    def _entry(self, flag: str, old: Suppression | None, sites: Sequence[Site]) -> Suppression:
        entry, request = old or Suppression(), self.request
        entry = replace(
            entry,
            mode=self._mode(flag, old),
            reason=request.reason or entry.reason,
            expires=request.expires or entry.expires,
        )
        if entry.mode == DEMOTE:
            return replace(entry, paths=(), spellings=(), children=None)
        scope = (
            FILE if request.scope == PROJECT and entry.paths else request.scope
        )  # Never widen by accident.
        in_files = [site for site in sites if is_file(site.path)]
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
class Proposal:
    # The input's. With no input, that of an empty snapshot.
    verdict: Verdict
    proposer: Proposer
    chosen: tuple[str, ...]
    # The verdict's budget, with an entry for each chosen flag that can have one.
    budget: Budget


def propose(verdict: Verdict, request: Request, others: Sequence[Budget], catalogue: Catalogue) -> Proposal:
    proposer, chosen = (
        Proposer(request, others, catalogue, verdict.complete),
        choose(verdict, request, catalogue),
    )
    return Proposal(
        verdict, proposer, tuple(chosen), proposer.extended(verdict.budget, chosen, verdict.snapshot)
    )


def _pattern(path: str, scope: str) -> str:
    folder = posixpath.dirname(path).strip("/")
    return f"{exactly(folder)}/**" if scope == DIRECTORY and folder else exactly(path)
