"""The remarks that go with a verdict, such as that an entry will soon expire."""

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


def about_dates(budget: Budget, sites: Mapping[str, Sequence[Site]], today: date) -> Iterator[str]:
    for _, what, day, _ in _dated(budget, sites):
        if 0 <= (day - today).days <= NOTICE_DAYS:
            yield f"{what} expires on {day}"


def about_silenced(budget: Budget, sites: Mapping[str, Sequence[Site]]) -> Iterator[str]:
    if showing := budget.silenced(site for flag in budget.suppress for site in sites.get(flag, ())):
        flags = list(dict.fromkeys(site.label for site in showing))
        are, appear = ("is", "appears") if len(flags) == 1 else ("are", "appear")
        yield (
            f"{listing(flags)} {are} silenced in the budget and still {appear} at "
            f"{count(len(showing), 'site')}, so the build is not using the list; generate it again with "
            "`warnbudget suppress`"
        )


def about_typos(budget: Budget, sites: Mapping[str, Sequence[Site]], catalogue: Catalogue) -> Iterator[str]:
    known = {*catalogue.names, *catalogue.gcc_flags, *(budget.compiler.added if budget.compiler else ())}
    unknown = sorted({*budget.flags, *budget.suppress} - known - {UNFLAGGED, *sites})
    for flag in unknown[:_MOST_TYPOS]:
        for near in nearest(flag, known, cutoff=0.85):
            yield f"the budget lists {flag}, which is not in the log or the catalogue. Did you mean {near}?"


def about_ignored(proof: Proof) -> Iterator[str]:
    """A failed build needs no such remark, because its errors already show this."""
    if not proof.snapshot.failed and (flags := proof.fatal_though_ignored):
        yield (
            f"{listing(flags)}: only in ignored paths, but new, and fatal under -Werror. "
            "`warnbudget suppress` on the same input proposes a suppression"
        )


def about_regrouping(new_flag: str, old: FlagResult) -> str:
    return (
        f"{old.flag} fell by {old.slack:,} as {new_flag} grew, so these may be the same "
        "warnings under a new name. Accept or demote them, and do not silence them"
    )


def about_gpu_targets(proof: Proof) -> Iterator[str]:
    if proof.knows_targets and proof.missing_gpu_targets and not proof.of_the_input:
        yield (
            f"this build has no {listing(proof.missing_gpu_targets, last='or')}, which the budget's numbers "
            "were taken on, so it says nothing about warnings there"
        )


def about_target(snapshot: Snapshot, target: str | None) -> Iterator[str]:
    """In a log that shows no commands, a target with no warning looks like one that was not compiled."""
    seen = snapshot.targets_seen if target and not snapshot.targets else ()
    if seen and target not in seen:
        yield f"the log never names {target}, only {listing(sorted(seen))}: it was either clean or not built"


def _dated(
    budget: Budget, sites: Mapping[str, Sequence[Site]]
) -> Iterator[tuple[str, str, date, str | None]]:
    """(flag, the entry in words, its date, its reason) for each entry that can expire."""
    for flag, allowance in budget.flags.items():
        if allowance.expires and (allowance.total or flag in sites):  # An entry that is down to 0 cannot.
            yield flag, f"the budget of {flag}", allowance.expires, allowance.reason
    for flag, entry in budget.suppress.items():
        if entry.expires:
            yield flag, f"the suppression of {flag}", entry.expires, entry.reason
