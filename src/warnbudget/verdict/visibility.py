"""What a snapshot cannot vouch for, although it is complete."""

from warnbudget.budget.model import SILENCE, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import count


def unseen_flags(snapshot: Snapshot, budget: Budget, catalogue: Catalogue) -> dict[str, str]:
    """The budgeted flags whose missing warnings are no sign of a fix, and why."""
    unseen = {}
    if snapshot.syntax_only:
        why = "a syntax-only survey may not see it (survey --codegen does)"
        unseen = {flag: why for flag in budget.flags if catalogue.needs_codegen(flag)}
    for flag, entry in budget.suppress.items():
        if entry.mode == SILENCE:
            hidden = catalogue.descendants(flag) - set(entry.children or ())
            unseen |= dict.fromkeys(hidden, f"silencing {flag} hides it") | {flag: "it is silenced"}
    return {flag: why for flag, why in unseen.items() if flag in budget.flags}


def blindness(snapshot: Snapshot) -> list[str]:
    """Why the snapshot's counts say nothing about the code."""
    options = snapshot.warning_options
    all_off = options and all("-w" in each.split() for each in options)
    return [
        *snapshot.incomplete_because,
        *(["every command has -w, which turns all warnings off"] if all_off else []),
    ]


def too_few_units(snapshot: Snapshot, budget: Budget, percent: int) -> str | None:
    compiled = len(snapshot.units)
    if budget.units is None or compiled * 100 >= budget.units * percent:
        return None
    hint = "" if compiled else " (a quiet build, such as make -s, shows none)"
    return f"the log shows {count(compiled, 'file')} compiled{hint}, and a full build has {budget.units:,}"
