"""What to tell the user about a proposal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, Suppression
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.paths import names_a_file
from warnbudget.support.words import count, listing
from warnbudget.suppressions.children import turned_back_on
from warnbudget.suppressions.entries import silenced_everywhere
from warnbudget.suppressions.plan import about_numbers
from warnbudget.suppressions.propose import Proposer, SuppressionProposal
from warnbudget.verdict.likely_bugs import is_likely_bug

if TYPE_CHECKING:
    from warnbudget.suppressions.verify import Verification


def about_proposal(proposal: SuppressionProposal, demotes_budgeted: bool) -> Iterator[str]:
    verdict, chosen = proposal.verdict, proposal.chosen
    sites = verdict.snapshot.by_flag()
    if numbers := list(filter(flags.is_number, chosen)):
        yield about_numbers(numbers)
    for flag in chosen:
        if flags.can_be_suppressed(flag):
            yield from _about_flag(flag, sites[flag], proposal.budget.suppress, proposal.proposer)
        elif flag not in numbers:
            yield (
                f"{count(len(sites[flag]), 'site')} with no flag of its own cannot be suppressed, such as "
                f"{sites[flag][0].location or sites[flag][0].message}; fix the code"
            )
    yield from verdict.regroupings
    if skipped := [result.flag for result in verdict.over if result.flag not in chosen]:
        yield (
            f"not proposed, as nothing shows that the compiler caused the excess: {listing(skipped)}. "
            "Fix the code, or choose with --flag"
        )
    if (debt := [flag for flag in verdict.fatal_debt if flag not in chosen]) and not demotes_budgeted:
        yield f"{listing(debt)} has a budget and is fatal; --demote-budgeted lets it compile"
    elif not chosen and not verdict.over:
        yield "nothing to propose: no flag is over budget. --flag or --all chooses others"


def after_verifying(
    proof: "Verification", log: Snapshot, configs: BudgetConfigs, probes: bool
) -> Iterator[str]:
    """`probes` says that the format asks each compiler which flags it knows."""
    outputs = [attempt.output for attempt in proof.attempts]
    yield from (remark for output in outputs for remark in output.remarks)
    if proof.passed:
        if not log.complete and len(proof.files) < proof.files_in_project:
            yield "the log was cut short, so other files may fail on other flags. Use --verify-all"
        return
    if any(site.is_fatal and site.label in configs.debt for output in outputs for site in output.sites):
        yield "a flag with a budget is fatal under -Werror; --demote-budgeted lets it compile"
    if not probes and len({attempt.compiler.name for attempt in proof.attempts}) > 1:
        yield "--format cmake, meson and make give each compiler only the options that it knows"
    yield "the suppressions are not proved, so nothing was written"


def about_bugs(flag: str) -> Iterator[str]:
    if is_likely_bug(flag):
        yield f"{flag} points at likely bugs. It is better to fix them, or to use --mode demote"


def _about_flag(
    flag: str, sites: Sequence[Site], entries: Mapping[str, Suppression], proposer: Proposer
) -> Iterator[str]:
    is_demoted = flag in entries and entries[flag].mode == DEMOTE
    is_decided = proposer.request.mode == DEMOTE or flag in silenced_everywhere(entries)
    if objection := None if is_decided else proposer.objection(flag):
        to_insist = (
            f"--flag {flag} --mode silence" if proposer.other_lanes_counting(flag) else f"--flag {flag}"
        )
        outcome = "is demoted rather than silenced" if is_demoted else "is left out"
        to_demote = "" if is_demoted else "--mode demote --format cmake keeps it counted, and "
        yield f"{flag} {outcome}, as {objection}. {to_demote}{to_insist} silences it anyway"
    children = [child for child in catalogue().printing_descendants(flag) if child not in entries]
    if is_demoted and children:
        yield f"{flags.demoting(flag)} also keeps {listing(children)} from being errors"
    if not (is_demoted or objection):
        yield from _about_silencing(flag, sites, entries[flag], children, proposer)


def _about_silencing(
    flag: str, sites: Sequence[Site], entry: Suppression, children: Sequence[str], proposer: Proposer
) -> Iterator[str]:
    """`children` are the members of the flag's group that have no entry of their own."""
    yield from about_bugs(flag)
    lanes = proposer.other_lanes_counting(flag)
    if (lanes or flag in proposer.own_budgeted_flags(flag)) and not entry.paths:
        where = f" in {listing(lanes)}" if lanes else ""
        yield f"silencing {flag} also hides its budgeted sites{where}; --mode demote keeps them counted"
    if entry.paths and not all(names_a_file(site.path) for site in sites):
        yield f"{flag} also warns outside any file, where no path can silence it; use --scope project"
    restored = turned_back_on(entry)
    if back := [child for child in children if child in restored]:
        yield f"{flags.silencing(flag)} would also hide {listing(back)}; turned back on where the format can"
    if not entry.paths and (hidden := [child for child in children if child not in restored]):
        who = "not every lane is" if proposer.others else "the build is not"
        yield f"{flags.silencing(flag)} also hides {listing(hidden)}, which {who} known to enable"
