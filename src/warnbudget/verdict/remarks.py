"""The remarks that go with a verdict, such as that an entry will soon expire."""

from collections.abc import Iterator
from datetime import date

from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import UNFLAGGED, canonical, demoting, silencing
from warnbudget.model.snapshot import Snapshot, group_by_flag
from warnbudget.support.words import count, listing, nearest
from warnbudget.verdict.model import FlagResult
from warnbudget.verdict.proof import Proof

_NOTICE_DAYS = 14
_MOST_TYPOS = 20


def about_the_build(proof: Proof, today: date) -> Iterator[str]:
    yield from _about_target(proof.snapshot, proof.target)
    yield from _about_gpu_targets(proof)
    yield from _about_ignored(proof)
    yield from _about_dates(proof, today)
    yield from _about_silenced(proof)
    yield from _about_demoted(proof)
    yield from _about_typos(proof)


def expired(proof: Proof, today: date) -> list[tuple[str, str]]:
    return [
        (flag, f"{what} expired on {day}" + (f" ({reason})" if reason else ""))
        for flag, what, day, reason in _dated(proof)
        if day < today
    ]


def _about_dates(proof: Proof, today: date) -> Iterator[str]:
    for _, what, day, _ in _dated(proof):
        if 0 <= (day - today).days <= _NOTICE_DAYS:
            yield f"{what} expires on {day}"


def _about_silenced(proof: Proof) -> Iterator[str]:
    budget, snapshot, catalogue = proof.budget, proof.snapshot, proof.catalogue
    showing = budget.silenced(site for flag in budget.suppress for site in proof.sites.get(flag, ()))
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


def _about_demoted(proof: Proof) -> Iterator[str]:
    for flag in sorted(proof.sites.keys() & {*proof.budget.flags, *proof.budget.suppress}):
        if later := option_that_undoes(demoting(flag), proof.snapshot, proof.catalogue):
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


def _about_typos(proof: Proof) -> Iterator[str]:
    budget, catalogue = proof.budget, proof.catalogue
    known = {*catalogue.names, *catalogue.gcc_flags, *(budget.compiler.added if budget.compiler else ())}
    unknown = sorted({*budget.flags, *budget.suppress} - known - {UNFLAGGED, *proof.sites})
    for flag in unknown[:_MOST_TYPOS]:
        for near in nearest(flag, known, cutoff=0.85):
            yield f"the budget lists {flag}, which is not in the log or the catalogue. Did you mean {near}?"


def _about_ignored(proof: Proof) -> Iterator[str]:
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


def _about_gpu_targets(proof: Proof) -> Iterator[str]:
    if proof.knows_targets and proof.missing_gpu_targets and not proof.of_the_input:
        yield (
            f"this build has no {listing(proof.missing_gpu_targets, last='or')}, which the budget's numbers "
            "were taken on, so it says nothing about warnings there"
        )


def _about_target(snapshot: Snapshot, target: str | None) -> Iterator[str]:
    """In a log that shows no commands, a target with no warning looks like one that was not compiled."""
    seen = snapshot.targets_seen if target and not snapshot.targets else ()
    if seen and target not in seen:
        yield f"the log never names {target}, only {listing(sorted(seen))}: it was either clean or not built"


def _dated(proof: Proof) -> Iterator[tuple[str, str, date, str | None]]:
    """(flag, the entry in words, its date, its reason) for each entry that can expire."""
    for flag, allowance in proof.budget.flags.items():
        # An entry with a budget of 0 and no sites allows nothing, so its date does not matter.
        if allowance.expires and (allowance.total or flag in proof.sites):
            yield flag, f"the budget of {flag}", allowance.expires, allowance.reason
    for flag, entry in proof.budget.suppress.items():
        if entry.expires:
            yield flag, f"the suppression of {flag}", entry.expires, entry.reason
