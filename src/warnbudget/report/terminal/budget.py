"""What an edit changes in a budget."""

from collections.abc import Iterator

from warnbudget.budget.model import Allowance, Budget
from warnbudget.report.terminal.screen import Screen


def render(old: Budget, new: Budget, outcome: str) -> str:
    out = Screen()
    for change in _changes(old, new):
        out.line(f"  {change}")
    out.line(outcome)
    return out.text()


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
    if old.reason and new.reason != old.reason:
        yield f"{flag}: the reason was: {old.reason}"
    if new.expires != old.expires:
        yield f"{flag}: expires {new.expires}"
