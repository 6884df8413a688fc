"""Choosing the flags to hide in a library's headers, and proving the edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import SILENCE, Suppression
from warnbudget.compile.session import CompileSession
from warnbudget.edits.drafts.patch import as_patch
from warnbudget.edits.sources import Sources
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane
from warnbudget.model.flags import can_be_suppressed
from warnbudget.model.shipped import catalogue
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.in_place.headers import HeaderEdits
from warnbudget.suppressions.propose import Proposer, choose
from warnbudget.suppressions.unsuppressed import silencing_options


@dataclass(frozen=True)
class Wrapping:
    # Each edited header, with the flags that it now ignores.
    headers: Mapping[str, tuple[str, ...]]
    sites: int
    proved_on: tuple[str, ...]
    patch: bytes
    written: bool
    # The headers whose edit failed its proof, and why.
    refused: Mapping[str, str]
    remarks: tuple[str, ...]


def wrap_headers(
    session: CompileSession,
    lanes: Sequence[Lane],
    sources: Sources,
    proposer: Proposer,
    write: bool,
    today: date,
) -> Wrapping:
    entries, remarks = _entries(proposer, lanes, session)
    headers = HeaderEdits(
        sources, {flag: proposer.request.noted_in(entries[flag]) for flag in entries}, today
    )
    proof = headers.proved(session, [_as_users_have_it(lane, entries) for lane in lanes])
    if write:
        files.write_all(sources.updates(proof.draft.contents), session.changed_files)
    return Wrapping(
        {path: headers.flags(path) for path in headers.hidden},
        sum(headers.hidden.values()),
        proof.proved_on,
        as_patch(proof.draft),
        write,
        {change.splices[0].path: why.sentence for change, why in proof.refused.items()},
        (*remarks, *proof.remarks, *headers.remarks()),
    )


def _entries(
    proposer: Proposer, lanes: Sequence[Lane], session: CompileSession
) -> tuple[dict[str, Suppression], list[str]]:
    """The flags to hide, and remarks.

    They are the named flags, or else those that `suppress` would silence and those that the budget does.
    """
    request, budget = proposer.request, proposer.verdict.budget
    recorded = {flag: entry for flag, entry in budget.suppress.items() if entry.mode == SILENCE}
    if request.flags:
        _require_known(request.flags, lanes)
        return {flag: recorded.get(flag, Suppression()) for flag in request.flags}, []
    if request.everything:
        outcomes = Experiment(session, lanes).baseline().values()
        chosen = {site.label for outcome in outcomes for site in outcome.snapshot.sites}
    else:
        chosen = set(choose(proposer.verdict, request))
    objections = {flag: proposer.objection(flag) for flag in sorted(filter(can_be_suppressed, chosen))}
    remarks = [
        f"{flag} is left out, as {why}. --flag {flag} hides it anyway"
        for flag, why in objections.items()
        if why and flag not in recorded
    ]
    return {flag: Suppression() for flag, why in objections.items() if not why} | recorded, remarks


def _require_known(flags: Sequence[str], lanes: Sequence[Lane]) -> None:
    known = set[str]().union(*(catalogue().flags_of(lane.compiler) or () for lane in lanes))
    for flag in flags:
        if flag not in known or not can_be_suppressed(flag):
            names = listing(sorted({lane.compiler.name for lane in lanes}), last="or")
            raise WarnbudgetError(f"--flag {flag} is no warning of {names}.{did_you_mean(flag, known)}")


def _as_users_have_it(lane: Lane, entries: Mapping[str, Suppression]) -> Lane:
    """The lane without the project's own -Wno-x for these flags.

    Its code is not compared, since all that a pragma can change there is __LINE__.
    """
    options = silencing_options(lane.entries)
    hidden = catalogue().switched_by(entries, lane.compiler)
    dropped = (word for flag in hidden for word in options.get(flag, ()))
    overrides = replace(lane.overrides.without_generated_files(), without=frozenset(dropped))
    return replace(lane, overrides=overrides, compares_code=False)
