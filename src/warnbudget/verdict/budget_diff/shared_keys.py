"""How the keys that all configs share can be loosened: `ignore`, `suppress`, `avalanche` and `generate`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from warnbudget.budget.model import KEEP, SILENCE, Avalanche, Budget, Suppression
from warnbudget.verdict.budget_diff.change import (
    IGNORED,
    OTHER,
    SUPPRESSED,
    BudgetChange,
    changed_value,
    later_date,
)


def loosened_shared_keys(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    for pattern in _widening_patterns(before.ignore, after.ignore):
        if pattern.startswith("!"):
            yield BudgetChange(IGNORED, f"warnings in {pattern[1:]} are ignored", old=pattern)
        else:
            yield BudgetChange(IGNORED, f"warnings in {pattern} are ignored", new=pattern)
    for flag, entry in after.suppress.items():
        changes = _suppression_changes(flag, before.suppress.get(flag), entry)
        yield from (replace(change, flag=flag, reason=entry.reason) for change in changes)
    yield from _avalanche_changes(before.avalanche, after.avalanche)
    yield from _generated_file_changes(before, after)


def covers_more(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether the new patterns may match a path that the old do not. An empty list matches every path."""
    return bool(old) and (not new or bool(_widening_patterns(old, new)))


def _widening_patterns(old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """The patterns that were added or moved behind a `!` exception, and the exceptions that were removed."""
    known = set(old)
    widening = [pattern for pattern in new if pattern not in known and not pattern.startswith("!")]
    for exception in (pattern for pattern in old if pattern.startswith("!")):
        if exception in new:
            widening += sorted(_overriding(exception, new) - _overriding(exception, old))
        else:
            widening.append(exception)
    return list(dict.fromkeys(widening))


def _overriding(exception: str, patterns: tuple[str, ...]) -> set[str]:
    """The patterns that come after the exception. The last match wins, so they can undo it."""
    later = patterns[len(patterns) - patterns[::-1].index(exception) :]
    return {pattern for pattern in later if not pattern.startswith("!")}


def _suppression_changes(flag: str, was: Suppression | None, now: Suppression) -> Iterator[BudgetChange]:
    suppressed = f"{flag} {'silenced' if now.mode == SILENCE else 'demoted'}"
    if was is None or (now.mode == SILENCE and was.mode != SILENCE):
        where = f" in {', '.join(now.paths)}" if now.paths else ""
        yield BudgetChange(SUPPRESSED, suppressed + where, was.mode if was else None, now.mode)
    if was is None:
        return
    if covers_more(was.paths, now.paths):
        yield changed_value(SUPPRESSED, f"{suppressed} in more paths", was.paths, now.paths or "everywhere")
    elif not set(now.spellings) <= set(was.spellings):
        yield changed_value(SUPPRESSED, f"{suppressed} under more spellings", was.spellings, now.spellings)
    if _may_hide_more_children(was.children, now.children):
        yield changed_value(SUPPRESSED, f"the children of {flag} that stay on", was.children, now.children)
    yield from later_date(f"the suppression of {flag}", was.expires, now.expires)


def _may_hide_more_children(was: Mapping[str, str] | None, now: Mapping[str, str] | None) -> bool:
    """None leaves the choice to the catalogue, which may turn any child back on, or none."""
    if was is None:
        return now is not None
    return any((now or {}).get(child) not in (how, KEEP) for child, how in was.items())


def _avalanche_changes(old: Avalanche, new: Avalanche) -> Iterator[BudgetChange]:
    if new.lets_new_flags_pass and not old.lets_new_flags_pass:
        yield changed_value(OTHER, "avalanche action", old.action, new.action)
    if new.sites > old.sites:
        yield changed_value(OTHER, "avalanche sites", old.sites, new.sites)
    if new.occurrences > old.occurrences:
        yield changed_value(OTHER, "avalanche occurrences", old.occurrences, new.occurrences)


def _generated_file_changes(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    old, new = ({entry.path: entry for entry in side.generate} for side in (before, after))
    for path, entry in new.items():
        if entry.demote_budgeted and not (path in old and old[path].demote_budgeted):
            yield BudgetChange(OTHER, f"{path} keeps -Werror from failing on the budgeted flags", new=path)
    for path, entry in old.items():
        if path not in new:
            yield BudgetChange(OTHER, f"{path} is no longer generated or checked", old=path)
        elif new[path].format != entry.format:  # Not every format can limit a suppression to its paths.
            yield changed_value(OTHER, f"the format of {path}", entry.format, new[path].format)
