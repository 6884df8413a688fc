"""What an edit changes in a budget."""

from collections.abc import Iterable, Iterator, Mapping

from warnbudget.budget.model import Allowance, Budget
from warnbudget.project.budget_update import Update
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.advice.after_saving import after_init
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.patterns import exact_name
from warnbudget.support.words import count


def of_update(update: Update, outcome: str, steps: Iterable[tuple[str, str]] = ()) -> str:
    out, old, new = Screen(), update.before or update.after, update.after
    for name in sorted(old.configs.keys() - new.configs.keys()):
        out.line(f"  {name}: dropped")
    for lane in new:
        before = old.configs.get(lane.config)
        changes = (
            [f"a new lane, with {_size(lane)}"] if before is None else _changes(before, lane, update.renames)
        )
        for change in changes:
            out.line(f"  {f'{lane.config}: ' * (new.version > 1)}{change}")
    for change in _suppression_changes(old.shared, new.shared):
        out.line(f"  {change}")
    out.line(outcome)
    for path in update.generated:
        out.line(f"Wrote {path}")
    out.steps(steps)
    return out.text()


def of_new(result: Update, invocation: Invocation) -> str:
    out, configs = Screen(), [result.after.configs[name] for name in result.made]
    if len(configs) > 1:
        out.line(f"Wrote {count(len(configs), 'lane')} in {result.path}")
        for config in configs:
            out.line(f"  {config.config}: {_size(config)}")
    elif result.before is None:
        out.line(f"Wrote {result.path}: {_size(configs[0])}")
    else:
        out.line(f"Wrote the config {configs[0].config} in {result.path}: {_size(configs[0])}")
    out.gap()
    out.steps(after_init(result, invocation))
    return out.text()


def _size(budget: Budget) -> str:
    sites = budget.total
    return f"{count(sites, 'site')} of {count(len(budget.flags), 'flag')}" if sites else "no warnings"


def _changes(old: Budget, new: Budget, renames: Mapping[str, str]) -> Iterator[str]:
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
    for key in ("build", "executable", "compiler_version"):
        if getattr(new, key) != getattr(old, key):
            yield f"{key}: {getattr(new, key) or 'removed'}"
    if new.gpu_targets != old.gpu_targets:
        yield f"gpu_targets: {', '.join(new.gpu_targets) or 'removed'}"
    if new.codegen_for != old.codegen_for:
        yield f"codegen_for: {', '.join(new.codegen_for) or 'removed'}"
    if new.units != old.units:
        yield f"units: {old.units or 'none'} -> {new.units or 'none'}"
    # A number that moves with its file must not read as a raise from 0.
    gone = _files_with_a_number(old) - _files_with_a_number(new) if renames else set()
    moved = {name: new_name for name, new_name in sorted(renames.items()) if name in gone}
    yield from (f"{name} was renamed to {new_name}" for name, new_name in moved.items())
    old = old.with_renamed_files(moved)
    for flag, allowance in new.flags.items():
        yield from _allowance_changes(flag, old.flags.get(flag, Allowance()), allowance)


def _files_with_a_number(budget: Budget) -> set[str | None]:
    return {exact_name(pattern) for allowance in budget.flags.values() for pattern in allowance.paths or ()}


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
