"""The result of the fix loop, site by site: which were fixed, and why the others were left."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from warnbudget.compile.code.demangle import demangled
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Origin
from warnbudget.edits.proof.fix_loop import FixLoop
from warnbudget.edits.proof.trial import SiteIdentity, TrialRunner
from warnbudget.edits.reasons import NO_FIX, Reason, Why
from warnbudget.edits.scope import Scope
from warnbudget.edits.writers.request import NEEDS_CLANG
from warnbudget.edits.writers.table import has_writer
from warnbudget.experiment.difference import distinct_sites
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site, SiteKey

_ONLY_GCC = Reason(Why.NOT_WRITTEN, "only gcc warns here, and this edit is written from clang's warning")


class Left(NamedTuple):
    site: Site
    reason: Reason


def fixed_sites(runner: TrialRunner, loop: FixLoop, scope: Scope) -> tuple[Site, ...]:
    """Each at its place before the edits. A site that one edit brought up and another fixed counts too."""
    sites = list(_claimed_by(loop.draft.changes, runner, loop))
    # An edit can also remove a warning that it was not made for.
    draft, trials = loop.result, loop.latest.values()
    for lane, before in runner.sites_before.items():
        printed = {
            trial.identity(site) for trial in trials if trial.unit.lane is lane for site in trial.sites
        }
        accounted = {identity.anchor(draft) for identity in printed}.union(runner.claimed(lane, draft))
        for identity, site in before.items():
            if identity.anchor(draft) not in accounted and (lane in scope.lanes or scope.guards(site)):
                sites.append((lane.compiler, site))
    return _once_for_all_compilers(sites)


def sites_fixed_by(changes: Iterable[Change], runner: TrialRunner, loop: FixLoop) -> tuple[Site, ...]:
    return _once_for_all_compilers(_claimed_by(changes, runner, loop))


def _claimed_by(
    changes: Iterable[Change], runner: TrialRunner, loop: FixLoop
) -> Iterator[tuple[Compiler, Site]]:
    """The sites that these changes were made for. A change that came from outside the loop has none."""
    for change in changes:
        for lane, identity in runner.claims.get(change, ()):
            site = runner.sites_before[lane].get(identity)
            yield lane.compiler, site or _on_disk(loop.proposals[change].sites[identity], identity, runner)


def sites_after_edits(changes: Iterable[Change], runner: TrialRunner, loop: FixLoop) -> tuple[Site, ...]:
    """One site for each of these changes, moved to the place of its edit in the edited file."""
    sites = []
    for change in changes:
        splice, site = change.splices[0], next(iter(loop.proposals[change].sites.values()))
        line, column = loop.result.position_of(Origin(runner.sources.file(splice.path), splice.start))
        sites.append(replace(site, path=splice.path, line=line, column=column, fixits=(), source=None))
    return distinct_sites(sites)


def left_sites(loop: FixLoop, scope: Scope) -> tuple[Left, ...]:
    """Each at its place in the edited files."""
    left: dict[SiteKey, Left] = {}
    clangs_reasons: dict[tuple[str | None, int | None], Reason] = {}
    printed: list[tuple[Compiler, Site]] = []
    has_clang = any(unit.lane.compiler.family == "clang" for unit in loop.latest)
    # clang's trials come first, since our writers learn more from its warnings than from gcc's.
    for trial in sorted(loop.latest.values(), key=lambda trial: trial.unit.lane.compiler.family != "clang"):
        lane = trial.unit.lane
        for site in (site for site in trial.sites if scope.holds(site, lane)):
            answer = loop.answer(trial, site)
            reason = answer if isinstance(answer, Reason) else NO_FIX
            if has_writer(site) and lane.compiler.family == "clang":
                clangs_reasons.setdefault((site.path, site.line), reason)
            elif has_clang and reason.sentence == NEEDS_CLANG:
                reason = clangs_reasons.get((site.path, site.line), _ONLY_GCC)
            if earlier := left.get(site.key):
                site = site.joined(earlier.site)
                reason = reason if earlier.reason.kind is Why.NO_FIX else earlier.reason
            left[site.key] = Left(site, reason)
            printed.append((lane.compiler, site))
    names = demangled(reason.symbol for _, reason in left.values() if reason.symbol)
    return tuple(
        Left(site, reason._replace(symbol=names[reason.symbol]) if reason.symbol else reason)
        for site, reason in (left[site.key] for site in _once_for_all_compilers(printed))
    )


def rejected_elsewhere(loop: FixLoop) -> Iterator[Change]:
    """The changes that one compiler offered, and that another cannot parse or says that it ignores."""
    for change, proposal in loop.proposals.items():
        reason = loop.refused.get(change)
        is_elsewhere = reason and reason.compiler not in (None, proposal.unit.lane.compiler)
        if reason and is_elsewhere and (reason.is_unknown_syntax or reason.kind is Why.DOES_NOT_COMPILE):
            yield change


def _once_for_all_compilers(sites: Iterable[tuple[Compiler, Site]]) -> tuple[Site, ...]:
    """clang and gcc give one warning different columns. So on each line, only one compiler's sites count.

    That is the compiler with the most sites of the flag there, and clang if they have equally many.
    """
    by_line: dict[tuple[str, str | None, int | None], dict[Compiler, list[Site]]] = {}
    for compiler, site in sorted(sites, key=lambda pair: pair[0].family != "clang"):
        by_line.setdefault((site.label, site.path, site.line), {}).setdefault(compiler, []).append(site)
    fullest = (max(map(distinct_sites, by_compiler.values()), key=len) for by_compiler in by_line.values())
    return distinct_sites(site for on_line in fullest for site in on_line)


def _on_disk(site: Site, identity: SiteIdentity, runner: TrialRunner) -> Site:
    if not isinstance(identity.place, Origin):
        return site
    line, column = runner.untouched.position_of(identity.place)
    return replace(site, line=line, column=column, fixits=())
