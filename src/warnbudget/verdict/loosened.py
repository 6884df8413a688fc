"""Comparing two versions of a budget: how the new one allows more, and which numbers fell."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import KEEP, SILENCE, Allowance, Budget, Suppression
from warnbudget.support.patterns import exact_name, exactly
from warnbudget.verdict.limits import Limit, changed_limits, loses_path_limits
from warnbudget.verdict.proof import FULL_BUILD_PERCENT

RAISED, SUPPRESSED, IGNORED, POSTPONED = "raised", "suppressed", "ignored", "postponed"
DROPPED, OTHER, LOWERED = "dropped", "other", "lowered"


@dataclass(frozen=True)
class BudgetChange:
    kind: str
    # The change in words, such as "-Wshadow in src/**: 2 -> 4". It names neither the config nor the reason.
    text: str
    # A number or text. None for a value that is absent.
    old: int | str | None = None
    new: int | str | None = None
    flag: str | None = None
    reason: str | None = None
    # None for a key that all configs share.
    config: str | None = None
    # What went from `old` to `new`, such as "-Wshadow in src/**" or "build".
    subject: str | None = None


def loosened(
    old: BudgetConfigs, new: BudgetConfigs, renames: Mapping[str, str] | None = None
) -> tuple[BudgetChange, ...]:
    """`renames` has the new path of each source that moved. A number that moves with its file is no raise."""
    changes = list(_shared_changes(old.shared, new.shared))
    for after in new:
        before = _same_lane(after, old, new)
        found = _config_changes(before, after, renames or {}) if before else _new_debt(after, old)
        changes += [replace(change, config=after.config) for change in found]
    kept = {before.config for after in new if (before := _same_lane(after, old, new))}
    dropped = (name for name in old.configs if name not in kept)
    changes += [BudgetChange(DROPPED, "the config is dropped", old=name, config=name) for name in dropped]
    return tuple(changes)


def lowered(
    old: BudgetConfigs, new: BudgetConfigs, renames: Mapping[str, str] | None = None
) -> tuple[BudgetChange, ...]:
    """For each flag its total if that fell, and otherwise its paths and targets that did."""
    changes = []
    for after in new:
        before = _same_lane(after, old, new)
        for flag, was in before.flags.items() if before else ():
            now = after.flags.get(flag, Allowance())
            limits = changed_limits(flag, _with_renamed_paths(was, renames or {}), now)
            if now.total < was.total:
                limits = [Limit(flag, was.total, now.total)]
            fallen = (limit for limit in limits if limit.new < limit.old)
            changes += [replace(_number(LOWERED, flag, limit), config=after.config) for limit in fallen]
    return tuple(changes)


def _same_lane(after: Budget, old: BudgetConfigs, new: BudgetConfigs) -> Budget | None:
    """The old config of this name, or the one that was renamed to it."""
    if after.config in old.configs:
        return old.configs[after.config]
    for before in (budget for budget in old if budget.config not in new.configs):
        has_same_numbers = (before.compiler, before.flags) == (after.compiler, after.flags)
        if before.build == after.build and (after.build or has_same_numbers):
            return before
    return None


def _new_debt(added: Budget, old: BudgetConfigs) -> list[BudgetChange]:
    """What an added config accepts.

    One for a newer compiler takes over from the config of the older one, so it is compared with that. One for
    a lane that was not checked before loosens nothing, apart from what its author gave a reason for.
    """
    older = [budget for budget in old.fitting(added.compiler) if _is_upgrade(budget, added)]
    same_folder = [budget for budget in older if budget.build == added.build]
    if rises := [list(_raised_numbers(before, added, {})) for before in same_folder or older]:
        return min(rises, key=len)
    return [change for change in _raised_numbers(Budget(), added, {}) if change.reason]


def _is_upgrade(before: Budget, after: Budget) -> bool:
    old, new = before.compiler, after.compiler
    return bool(old and new and new.differs_from(old) and new.is_same_or_newer_than(old))


def _config_changes(before: Budget, after: Budget, renames: Mapping[str, str]) -> Iterator[BudgetChange]:
    yield from _raised_numbers(before, after, renames)
    for flag, now in after.flags.items():
        if (was := before.flags.get(flag)) and now.total:
            changes = _allowance_changes(flag, was, now)
            yield from (replace(change, flag=flag, reason=now.reason) for change in changes)
    for target in before.gpu_targets:
        if target not in after.gpu_targets:
            yield BudgetChange(DROPPED, f"the GPU target {target} is dropped", old=target)
    yield from _lane_changes(before, after)


def _raised_numbers(before: Budget, after: Budget, renames: Mapping[str, str]) -> Iterator[BudgetChange]:
    for flag, now in after.flags.items():
        was = _with_renamed_paths(before.flags.get(flag, Allowance()), renames)
        for limit in changed_limits(flag, was, now):
            if limit.new > limit.old:
                yield replace(_number(RAISED, flag, limit), reason=now.reason)


def _with_renamed_paths(allowance: Allowance, renames: Mapping[str, str]) -> Allowance:
    if not (allowance.paths and renames):
        return allowance
    new_keys = {old: exactly(new) for old, new in renames.items()}
    paths = {new_keys.get(exact_name(key) or "", key): number for key, number in allowance.paths.items()}
    return replace(allowance, paths=paths)


def _allowance_changes(flag: str, was: Allowance, now: Allowance) -> Iterator[BudgetChange]:
    if was.total:
        yield from _later_date(flag, was.expires, now.expires)
    if loses_path_limits(was, now):
        how = "is no longer limited by path" if now.paths is None else "has its paths in another order"
        yield BudgetChange(OTHER, f"{flag} {how}")
    if was.targets is not None and now.targets is None:
        yield BudgetChange(OTHER, f"{flag} is no longer limited for each GPU target")
    if now.off_in > was.off_in:
        yield _value(OTHER, f"units with {flag} turned off", was.off_in, now.off_in)


def _lane_changes(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    """The keys that decide what is compiled and how. Any change to them can hide warnings."""
    if before.build and after.build != before.build:
        yield _value(OTHER, "build", before.build, after.build)
    if after.executable != before.executable:
        yield _value(OTHER, "executable", before.executable, after.executable)
    for name in {**before.env, **after.env}:
        if after.env.get(name) != before.env.get(name):
            yield _value(OTHER, f"env {name}", before.env.get(name), after.env.get(name))
    if _covers_more(after.codegen_for, before.codegen_for):
        yield _value(OTHER, "codegen_for", before.codegen_for, after.codegen_for)
    is_counted_anew = after.units_exact and not before.units_exact
    # Deleting a source lowers `units` a little. A larger fall would let the log of a partial build pass.
    if (after.units or 0) * 100 < (before.units or 0) * FULL_BUILD_PERCENT and not is_counted_anew:
        yield _value(OTHER, "units", before.units, after.units)
    # A flag that the recorded compiler lacks is blamed on a new compiler, and may then be let through.
    old, new = before.compiler, after.compiler
    if old and (new is None or (new.differs_from(old) and not new.is_same_or_newer_than(old))):
        yield _value(OTHER, "compiler", old.name, new and new.name)
    if after.bumped_from and after.bumped_from != before.bumped_from and after.avalanche.action != "fail":
        old = before.bumped_from
        yield _value(OTHER, "bumped_from", old and old.name, after.bumped_from.name)


def _shared_changes(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    for pattern in _widening_patterns(before.ignore, after.ignore):
        if pattern in after.ignore:
            yield BudgetChange(IGNORED, f"warnings in {pattern} are ignored", new=pattern)
        else:
            yield BudgetChange(IGNORED, f"warnings in {pattern[1:]} are ignored", old=pattern)
    for flag, entry in after.suppress.items():
        changes = _suppression_changes(flag, before.suppress.get(flag), entry)
        yield from (replace(change, flag=flag, reason=entry.reason) for change in changes)
    old, new = before.avalanche, after.avalanche
    if (old.action, new.action) == ("fail", "propose"):
        yield _value(OTHER, "avalanche action", old.action, new.action)
    if new.sites > old.sites:
        yield _value(OTHER, "avalanche sites", old.sites, new.sites)
    if new.occurrences > old.occurrences:
        yield _value(OTHER, "avalanche occurrences", old.occurrences, new.occurrences)
    yield from _generated_file_changes(before, after)


def _suppression_changes(flag: str, was: Suppression | None, now: Suppression) -> Iterator[BudgetChange]:
    if was is None or (was.mode != now.mode == SILENCE):
        where = f" in {', '.join(now.paths)}" if now.paths else ""
        yield BudgetChange(SUPPRESSED, f"{flag} {now.mode}d{where}", was.mode if was else None, now.mode)
    if was is None:
        return
    if _covers_more(was.paths, now.paths):
        yield _value(SUPPRESSED, f"{flag} {now.mode}d in more paths", was.paths, now.paths or "everywhere")
    elif not set(now.spellings) <= set(was.spellings):
        yield _value(SUPPRESSED, f"{flag} {now.mode}d under more spellings", was.spellings, now.spellings)
    if _hides_more_children(was.children, now.children):
        yield _value(SUPPRESSED, f"the children of {flag} that stay on", was.children, now.children)
    yield from _later_date(f"the suppression of {flag}", was.expires, now.expires)


def _hides_more_children(was: Mapping[str, str] | None, now: Mapping[str, str] | None) -> bool:
    """None leaves the choice to the catalogue, which keeps the children on."""
    if was is None or now is None:
        return now is not None
    return any(now.get(child) not in (how, KEEP) for child, how in was.items())


def _generated_file_changes(before: Budget, after: Budget) -> Iterator[BudgetChange]:
    old, new = ({entry.path: entry.demote_budgeted for entry in side.generate} for side in (before, after))
    for path, demotes in new.items():
        if demotes and not old.get(path):
            yield BudgetChange(OTHER, f"{path} keeps -Werror from failing on the budgeted flags", new=path)
    for path in old:
        if path not in new:
            yield BudgetChange(OTHER, f"{path} is no longer generated or checked", old=path)


def _covers_more(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether the new patterns may match a path that the old do not. An empty list matches every path."""
    return bool(old) and (not new or bool(_widening_patterns(old, new)))


def _widening_patterns(old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """The patterns that were added, and the `!` exceptions that were removed or may now be overridden."""

    def after(patterns: tuple[str, ...], exception: str) -> set[str]:
        later = patterns[len(patterns) - patterns[::-1].index(exception) :]
        return {pattern for pattern in later if not pattern.startswith("!")}

    known = set(old)
    widening = [pattern for pattern in new if pattern not in known and not pattern.startswith("!")]
    for exception in (pattern for pattern in old if pattern.startswith("!")):
        if exception not in new:
            widening.append(exception)
        else:
            widening += sorted(after(new, exception) - after(old, exception))
    return list(dict.fromkeys(widening))


def _later_date(what: str, old: date | None, new: date | None) -> Iterator[BudgetChange]:
    if old and (new is None or new > old):
        text = f"{what} expires: {old} -> {new or 'never'}"
        yield BudgetChange(POSTPONED, text, old.isoformat(), new.isoformat() if new else None)


def _number(kind: str, flag: str, limit: Limit) -> BudgetChange:
    return replace(_value(kind, limit.subject, limit.old, limit.new), flag=flag)


def _value(kind: str, what: str, *values: Any) -> BudgetChange:
    """A key that went from one value to another. Lists and mappings become text."""
    old, new = (_as_text(value) if isinstance(value, tuple | Mapping) else value for value in values)
    shown = (
        "(none)" if value is None else f"{value:,}" if isinstance(value, int) else value or '""'
        for value in (old, new)
    )
    return BudgetChange(kind, f"{what}: {' -> '.join(shown)}", old, new, subject=what)


def _as_text(items: tuple[str, ...] | Mapping[str, str]) -> str | None:
    words = (f"{key} ({items[key]})" for key in items) if isinstance(items, Mapping) else items
    return ", ".join(words) or None
