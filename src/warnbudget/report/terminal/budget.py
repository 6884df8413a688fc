"""What an edit changes in a budget."""

from collections.abc import Iterator

from warnbudget.budget.model import Allowance, Budget
from warnbudget.commands.update import Update
from warnbudget.report.terminal.screen import Screen
from warnbudget.support.words import count


def of_update(update: Update, outcome: str) -> str:
    out, old, new = Screen(), update.before or update.after, update.after
    for name in sorted(old.configs.keys() - new.configs.keys()):
        out.line(f"  {name}: dropped")
    for lane in new:
        before = old.configs.get(lane.config)
        changes = [f"a new lane, with {_size(lane)}"] if before is None else _changes(before, lane)
        for change in changes:
            out.line(f"  {f'{lane.config}: ' * (new.version > 1)}{change}")
    for change in _suppression_changes(old.shared, new.shared):
        out.line(f"  {change}")
    out.line(outcome)
    return out.text()


def of_new(made: Update, config: str) -> str:
    out = Screen()
    done = f"Wrote {made.path}" if made.before is None else f"Wrote the config {config} in {made.path}"
    out.line(f"{done}: {_size(made.after.configs[config])}")
    return out.text()


def _size(budget: Budget) -> str:
    sites = sum(each.total for each in budget.flags.values())
    return f"{count(sites, 'site')} of {count(len(budget.flags), 'flag')}"


def _changes(old: Budget, new: Budget) -> Iterator[str]:
    if new.compiler and new.compiler != old.compiler:
        same_name = old.compiler and old.compiler.name == new.compiler.name
        before = old.compiler.name if old.compiler else "none"
        yield (
            f"compiler: {before}, with its flags recorded"
            if same_name
            else f"compiler: {before} -> {new.compiler.name}"
        )
    if new.bumped_from != old.bumped_from:
        yield f"bumped_from: {new.bumped_from.name if new.bumped_from else 'removed'}"
    if new.units != old.units:
        yield f"units: {old.units or 'none'} -> {new.units or 'none'}"
    for flag, allowance in new.flags.items():
        yield from _allowance_changes(flag, old.flags.get(flag, Allowance()), allowance)


def _suppression_changes(old: Budget, new: Budget) -> Iterator[str]:
    for flag in sorted({*old.suppress, *new.suppress}):
        if old.suppress.get(flag) != new.suppress.get(flag):
            yield (
                f"{flag}: {new.suppress[flag].mode}d"
                if flag in new.suppress
                else f"{flag}: no longer suppressed"
            )


def _allowance_changes(flag: str, old: Allowance, new: Allowance) -> Iterator[str]:
    if new.max != old.max:
        yield f"{flag}: {old.max:,} -> {new.max:,}"
    for pattern, limit in (new.paths or {}).items():
        if limit != old.limit(pattern):
            yield f"{flag} {pattern}: {old.limit(pattern):,} -> {limit:,}"
    for target, limit in (new.targets or {}).items():
        if limit != (before := (old.targets or {}).get(target, 0)):
            yield f"{flag} on {target}: {before:,} -> {limit:,}"
    if new.off_in != old.off_in:
        yield f"{flag}: off in {count(new.off_in, 'file')}"
    if old.reason and new.reason != old.reason:
        yield f"{flag}: the reason was: {old.reason}"
    if new.expires != old.expires:
        yield f"{flag}: expires {new.expires}"
