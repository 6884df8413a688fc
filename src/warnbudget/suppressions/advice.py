"""What to tell the user about a proposal."""

import re
from collections.abc import Iterator, Mapping, Sequence

from warnbudget.budget.model import DEMOTE, Allowance, Budget, Suppression
from warnbudget.model import flags
from warnbudget.model.site import Site
from warnbudget.support.paths import is_file
from warnbudget.support.words import count, listing
from warnbudget.suppressions.plan import about_numbers
from warnbudget.suppressions.propose import Proposal, Proposer

_LIKELY_BUG = re.compile(
    r"dangling(?!-else)|use-after|stack-addr|return-local|invalidation|uninitialized|-Wformat(?!-pedantic)"
    r"|return-type$|return-mismatch|array-bounds|null-dereference|nonnull$|infinite-recursion|division-by-zero"
    r"|delete-(?:non|abstract|incomplete)|mismatched-new|free-nonheap|memaccess|memcall|fortify|overflow"
    r"|unsequenced|thread-safety|sizeof-|implicit-function|-Wint-conversion|incompatible-(?:function-)?pointer"
)


def advice(proposal: Proposal, demotes_budgeted: bool) -> Iterator[str]:
    verdict, chosen, entries = proposal.verdict, proposal.chosen, proposal.budget.suppress
    sites = verdict.snapshot.by_flag()
    if numbers := list(filter(flags.is_number, chosen)):
        yield about_numbers(numbers)
    for flag in chosen:
        if flag in entries:
            yield from _about(flag, sites[flag], entries, verdict.budget, proposal.proposer)
        elif flag not in numbers:
            yield (
                f"{count(len(sites[flag]), 'site')} with no flag of its own cannot be suppressed, such as "
                f"{sites[flag][0].location or sites[flag][0].message}; fix the code"
            )
    yield from verdict.regroupings
    if skipped := [each.flag for each in verdict.over if each.flag not in chosen]:
        yield (
            f"not proposed, as nothing shows that the compiler caused the excess: {listing(skipped)}. "
            "Fix the code, or choose with --flag"
        )
    if (debt := [flag for flag in verdict.fatal_debt if flag not in chosen]) and not demotes_budgeted:
        yield f"{listing(debt)} has a budget and is fatal; --demote-budgeted lets it compile"
    elif not chosen and not verdict.over:
        yield "nothing to propose: no flag is over budget. --flag or --all chooses others"


def about_bugs(flag: str) -> Iterator[str]:
    if _LIKELY_BUG.search(flag):
        yield f"{flag} points at likely bugs. Better fix them, or use --mode demote, than silence it"


def _about(
    flag: str, sites: Sequence[Site], entries: Mapping[str, Suppression], budget: Budget, proposer: Proposer
) -> Iterator[str]:
    entry, catalogue, in_debt = entries[flag], proposer.catalogue, listing(proposer.in_debt(flag))
    others = [each for each in catalogue.printing_descendants(flag) if each not in entries]
    if entry.mode == DEMOTE:
        if proposer.request.mode != DEMOTE:
            yield f"{flag} is demoted, as silencing it would hide the sites that {in_debt} has a budget for"
        if others:
            yield f"{flags.demoting(flag)} also keeps {listing(others)} from being errors"
        return
    yield from about_bugs(flag)
    if (in_debt or budget.flags.get(flag, Allowance()).total) and not entry.paths:
        where = f" in {in_debt}" * bool(in_debt)
        yield f"silencing {flag} also hides its budgeted sites{where}; --mode demote keeps them counted"
    if entry.paths and not all(is_file(site.path) for site in sites):
        yield f"{flag} also warns outside any file, where no path can silence it; use --scope project"
    restored = {each for child in entry.children or () for each in (child, *catalogue.descendants(child))}
    if back := [each for each in others if each in restored]:
        yield f"{flags.silencing(flag)} would also hide {listing(back)}; turned back on where the format can"
    if not entry.paths and (hidden := [each for each in others if each not in restored]):
        who = "not every lane is" if proposer.others else "the build is not"
        yield f"{flags.silencing(flag)} also hides {listing(hidden)}, which {who} known to enable"
