"""The entries that `bump` adds to `suppress`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, SILENCE, Suppression
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.children import safe_on_lanes, to_restore
from warnbudget.suppressions.plan import silenced_everywhere, with_entries
from warnbudget.verdict.hiding import hidden_debt
from warnbudget.verdict.likely_bugs import is_likely_bug


def with_silenced(
    configs: BudgetConfigs,
    named: Sequence[str],
    snapshots: Mapping[str, Snapshot],
    reason: str,
    expires: date | None,
) -> tuple[BudgetConfigs, list[str]]:
    """The budget with the flags of --silence silenced, and remarks. Their numbers leave the bumped configs.

    `configs` already has the new counts, and `snapshots` has the new compiler's warnings for each bumped
    config. Raises WarnbudgetError rather than hide sites that any other config counts.
    """
    found = merge(replace(snapshot, compilers=()) for snapshot in snapshots.values())
    remarks: list[str] = []
    chosen = sorted(set(_members(named, set(found.by_flag()), remarks)))
    others = [config for config in configs if config.config not in snapshots]
    new_compiler = next((snapshot.main_compiler for snapshot in snapshots.values()), None)
    entries = {**configs.shared.suppress, **dict.fromkeys(chosen, Suppression(SILENCE, reason, expires))}
    silenced = silenced_everywhere(entries)
    for flag in chosen:
        for config in others:
            if counted := hidden_debt(flag, config, new_compiler, catalogue()):
                raise WarnbudgetError(
                    f"--silence {flag} would hide sites that the config {config.config} counts under "
                    f"{listing(counted)}. Without --silence, the flag gets a budget and is no error."
                )
        if set(catalogue().printing_descendants(flag)) - silenced:
            children = to_restore(flag, silenced, found.by_flag(), found.warning_options, catalogue())
            entries[flag] = replace(entries[flag], children=safe_on_lanes(children, others, catalogue()))
            _require_children_counted(flag, entries[flag], configs.debt.keys() - silenced)
        if is_likely_bug(flag):
            remarks.append(f"{flag} points at likely bugs, and is silenced only because --silence names it")
    for name in snapshots:
        config = configs.configs[name]
        kept = {flag: allowance for flag, allowance in config.flags.items() if flag not in chosen}
        configs = configs.with_config(replace(config, flags=kept))
    return with_entries(configs, entries), remarks


def still_building(
    configs: BudgetConfigs,
    old_only: Mapping[str, str],
    snapshots: Iterable[Snapshot],
    reason: str,
    expires: date | None,
) -> BudgetConfigs:
    """The budget with a `demote` entry for each flag that could fail -Werror once its number is 0.

    `old_only` has the flags with sites that only an old compiler prints, each with that compiler's name. The
    other such flags warn only in ignored paths.
    """
    reasons = {flag: f"{reason}: {compiler} still prints it" for flag, compiler in old_only.items()}
    for snapshot in snapshots:
        counted = {site.label for site in configs.shared.counted(snapshot.sites)}
        for flag in snapshot.by_flag().keys() - counted - configs.debt.keys():
            reasons.setdefault(flag, f"{reason}: it warns in ignored paths")
    entries = dict(configs.shared.suppress)
    for flag in filter(flags.can_be_suppressed, sorted(reasons.keys() - entries.keys())):
        entries[flag] = Suppression(DEMOTE, reasons[flag], expires)
    return with_entries(configs, entries)


def _members(named: Sequence[str], printed: set[str], remarks: list[str]) -> Iterator[str]:
    """A group stands for its members that warn, except for those that point at likely bugs."""
    for flag in named:
        members = {flag} if flag in printed else catalogue().descendants(flag) & printed
        if not members:
            raise WarnbudgetError(
                f"--silence {flag}: the new compiler prints no such warning.{did_you_mean(flag, printed)}"
            )
        if not all(map(flags.can_be_suppressed, members)):
            raise WarnbudgetError(f"--silence {flag}: no compiler option can silence these warnings.")
        if bugs := sorted(filter(is_likely_bug, members.difference(named))):
            remarks.append(f"--silence {flag} leaves {listing(bugs)} counted, since those are likely bugs")
        yield from members.difference(bugs)


def _require_children_counted(flag: str, entry: Suppression, budgeted: set[str]) -> None:
    restored = set(entry.children or ()).union(*map(catalogue().descendants, entry.children or ()))
    if lost := sorted(catalogue().descendants(flag) & budgeted - restored):
        raise WarnbudgetError(
            f"--silence {flag} would also hide {listing(lost)}, which the budget counts. "
            "Silence those too, or neither."
        )
