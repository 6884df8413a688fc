"""What is worth saying about a budget, beside the verdict."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from warnbudget.budget.model import Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import count, listing, nearest
from warnbudget.verdict.model import FlagResult
from warnbudget.verdict.proof import Proof

NOTICE_DAYS = 14
_MOST_TYPOS = 20


def expired(budget: Budget, sites: Mapping[str, Sequence[Site]], today: date) -> list[tuple[str, str]]:
    return [
        (flag, f"{what} expired on {day}" + (f" ({reason})" if reason else ""))
        for flag, what, day, reason in _dated(budget, sites)
        if day < today
    ]


def remarks(
    budget: Budget, sites: Mapping[str, Sequence[Site]], catalogue: Catalogue, today: date
) -> Iterator[str]:
    for _, what, day, _ in _dated(budget, sites):
        if 0 <= (day - today).days <= NOTICE_DAYS:
            yield f"{what} expires on {day}"
    if showing := budget.silenced(site for flag in budget.suppress for site in sites.get(flag, ())):
        flags = list(dict.fromkeys(site.label for site in showing))
        are, appear = ("is", "appears") if len(flags) == 1 else ("are", "appear")
        yield (
            f"{listing(flags)} {are} silenced in the budget and still {appear} at "
            f"{count(len(showing), 'site')}, so the build is not using the list; generate it again with "
            "`warnbudget suppress`"
        )
    known = {*catalogue.names, *catalogue.gcc_flags, *(budget.compiler.added if budget.compiler else ())}
    strangers = sorted({*budget.flags, *budget.suppress} - known - {UNFLAGGED, *sites})
    for flag in strangers[:_MOST_TYPOS]:
        for near in nearest(flag, known, cutoff=0.85):
            yield f"the budget lists {flag}, which is not in the log or the catalogue. Did you mean {near}?"


def about_regrouping(new_flag: str, old: FlagResult) -> str:
    return (
        f"{old.flag} fell by {old.slack:,} as its relative {new_flag} grew, so these may be the same "
        "warnings under a new name. Accept or demote them, and do not silence them"
    )


def about_gpu_targets(proof: Proof) -> Iterator[str]:
    if proof.knows_targets and proof.missing_gpu_targets and not proof.input_problems:
        yield (
            f"this build has no {listing(proof.missing_gpu_targets, last='or')}, which the budget's numbers "
            "were taken on, so it says nothing about warnings there"
        )


def about_target(snapshot: Snapshot, target: str | None) -> Iterator[str]:
    """A pass with no warning prints nothing, so without the commands it looks like one that never ran."""
    seen = snapshot.targets_seen if target and not snapshot.targets else ()
    if seen and target not in seen:
        yield f"the log never names {target}, only {listing(sorted(seen))}: it was either clean or not built"


def _dated(
    budget: Budget, sites: Mapping[str, Sequence[Site]]
) -> Iterator[tuple[str, str, date, str | None]]:
    for flag, allowance in budget.flags.items():
        if allowance.expires and (allowance.total or flag in sites):  # Paid-off debt cannot fall due.
            yield flag, f"the budget of {flag}", allowance.expires, allowance.reason
    for flag, entry in budget.suppress.items():
        if entry.expires:
            yield flag, f"the suppression of {flag}", entry.expires, entry.reason
