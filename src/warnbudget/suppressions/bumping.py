"""What `bump --silence` adds to the budget."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import SILENCE, Suppression
from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.children import turned_back_on, with_children
from warnbudget.suppressions.entries import flags_meant_by, silenced_everywhere, with_entries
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
    entries = with_children(entries, chosen, found.by_flag(), found.warning_options, others)
    budgeted = configs.debt.keys() - silenced_everywhere(entries)
    for flag in chosen:
        for config in others:
            if counted := hidden_debt(flag, config, new_compiler, catalogue()):
                raise WarnbudgetError(
                    f"--silence {flag} would hide sites that the config {config.config} counts under "
                    f"{listing(counted)}. Without --silence, the flag gets a budget and is no error."
                )
        if lost := sorted(catalogue().descendants(flag) & budgeted - turned_back_on(entries[flag])):
            raise WarnbudgetError(
                f"--silence {flag} would also hide {listing(lost)}, which the budget counts. "
                "Silence those too, or neither."
            )
        if is_likely_bug(flag):
            remarks.append(f"{flag} points at likely bugs, and is silenced only because --silence names it")
    for name in snapshots:
        config = configs.configs[name]
        kept = {flag: allowance for flag, allowance in config.flags.items() if flag not in chosen}
        configs = configs.with_config(replace(config, flags=kept))
    return with_entries(configs, entries), remarks


def _members(named: Sequence[str], printed: set[str], remarks: list[str]) -> Iterator[str]:
    """A group stands for its members that warn, except for those that point at likely bugs."""
    for flag in named:
        members = set(flags_meant_by(flag, printed))
        if not members:
            raise WarnbudgetError(
                f"--silence {flag}: the new compiler prints no such warning.{did_you_mean(flag, printed)}"
            )
        if not all(map(flags.can_be_suppressed, members)):
            raise WarnbudgetError(f"--silence {flag}: no compiler option can silence these warnings.")
        if bugs := sorted(filter(is_likely_bug, members.difference(named))):
            remarks.append(f"--silence {flag} leaves {listing(bugs)} counted, since those are likely bugs")
        yield from members.difference(bugs)
