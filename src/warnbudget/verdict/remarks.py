"""The remarks that go with a verdict, such as that an entry will soon expire."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from warnbudget.budget.model import Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import UNFLAGGED, canonical, demoting, silencing
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, group_by_flag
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


def about_silenced(
    budget: Budget, snapshot: Snapshot, sites: Mapping[str, Sequence[Site]], catalogue: Catalogue
) -> Iterator[str]:
    showing = budget.silenced(site for flag in budget.suppress for site in sites.get(flag, ()))
    undone = {
        flag: option_that_undoes(silencing(flag), snapshot, catalogue) for flag in group_by_flag(showing)
    }
    for flag, later in undone.items():
        if later:
            yield f"{flag} is silenced in the budget and still appears: {_undoing(silencing(flag), later)}"
    if showing := [site for site in showing if not undone[site.label]]:
        flags = list(dict.fromkeys(site.label for site in showing))
        are, appear = ("is", "appears") if len(flags) == 1 else ("are", "appear")
        yield (
            f"{listing(flags)} {are} silenced in the budget and still {appear} at "
            f"{count(len(showing), 'site')}, so the build is not using the list; generate it again with "
            "`warnbudget suppress`"
        )


def about_demoted(
    budget: Budget, snapshot: Snapshot, sites: Mapping[str, Sequence[Site]], catalogue: Catalogue
) -> Iterator[str]:
    for flag in sorted(sites.keys() & {*budget.flags, *budget.suppress}):
        if later := option_that_undoes(demoting(flag), snapshot, catalogue):
            yield f"{flag} can still fail the build: {_undoing(demoting(flag), later)}"


def option_that_undoes(option: str, snapshot: Snapshot, catalogue: Catalogue) -> str | None:
    """What undoes a -Wno-x or -Wno-error=x later in some command, such as -Wx or -Werror=x.

    In clang a later group, such as -Wall, does so too. gcc never lets a group undo a single flag.
    """
    flag, compiler = canonical(option), snapshot.main_compiler
    for command in sorted(command for command in snapshot.warning_options or () if option in command):
        is_clang = compiler is not None and compiler.family == "clang"
        names = {flag, *(catalogue.ancestors(flag, catalogue.version_of(compiler)) if is_clang else ())}
        settings = [word for word in command.split() if canonical(word) in names]
        if option == demoting(flag):
            settings = [word for word in settings if word.startswith(("-Werror=", "-Wno-error="))]
        else:
            settings = [word for word in settings if not word.startswith("-Wno-error=")]
        # gcc writes a flag that takes a value as -Wno-error=x=.
        if {option, f"{option}="}.intersection(settings) and not settings[-1].startswith("-Wno-"):
            return settings[-1]
    return None


def _undoing(option: str, later: str) -> str:
    return (
        f"the build has {later} after {option}, and the last one wins. Put the suppressions last: with make "
        "$(WARNBUDGET_CFLAGS) or $(WARNBUDGET_CXXFLAGS), and with meson warnbudget_args['c'] or ['cpp']"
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
