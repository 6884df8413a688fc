"""What one commit did to a budget, as `history` tells it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.support.words import count
from warnbudget.verdict.budget_diff.change import IGNORED, POSTPONED, RAISED, SUPPRESSED, BudgetChange
from warnbudget.verdict.budget_diff.loosened import loosened


@dataclass(frozen=True)
class Event:
    # accepted, suppressed, ignored, postponed, loosened or compiler. For a whole config: added or dropped.
    kind: str
    text: str
    flag: str | None = None
    # The reason that the flag's entry has in this revision.
    reason: str | None = None
    # None for a key that all configs share.
    config: str | None = None


def events_between(
    old: BudgetConfigs,
    new: BudgetConfigs,
    catalogue: Catalogue,
    find_renames: Callable[[], Mapping[str, str]],
    count_deleted_sources: Callable[[], int],
) -> Iterator[Event]:
    changes = loosened(old, new, catalogue, {}, count_deleted_sources)
    # Asking git is slow, and a renamed source can only explain a number that rose for one path.
    if any(change.kind == RAISED and change.subject != change.flag for change in changes):
        changes = loosened(old, new, catalogue, find_renames(), count_deleted_sources)
    for after in new:
        name, before = after.config, old.configs.get(after.config)
        if before is None:
            yield Event("added", f"config {name} added, with {count(after.total, 'site')}", config=name)
        own_changes = [change for change in changes if change.config == name]
        for event in dict.fromkeys(_config_events(before, after, own_changes)):
            yield replace(event, text=f"{name}: {event.text}" if len(new) > 1 else event.text, config=name)
    for name in old.configs:
        if name not in new.configs:
            yield Event("dropped", f"config {name} dropped", config=name)
    yield from (_as_event(change) for change in changes if change.config is None)


def _config_events(before: Budget | None, after: Budget, changes: list[BudgetChange]) -> Iterator[Event]:
    if before and before.compiler and after.compiler and before.compiler.differs_from(after.compiler):
        yield Event("compiler", f"compiler {before.compiler.name} -> {after.compiler.name}")
        changes = [change for change in changes if change.subject != "compiler"]
    for change in changes:
        if before and change.kind == RAISED and change.flag:
            was, now = before.flags.get(change.flag, Allowance()).total, after.flags[change.flag].total
            if now > was:  # One event for the total is enough, however many paths and targets rose.
                change = replace(change, subject=change.flag, old=was, new=now)
        yield _as_event(change)


def _as_event(change: BudgetChange) -> Event:
    if change.kind == RAISED:
        return Event(
            "accepted", f"{change.subject} {change.old:,} -> {change.new:,}", change.flag, change.reason
        )
    kind = change.kind if change.kind in (SUPPRESSED, IGNORED, POSTPONED) else "loosened"
    return Event(kind, change.text, change.flag, change.reason)
