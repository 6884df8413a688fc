"""What several commands ask about the budget's `suppress` entries."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import SILENCE, Suppression
from warnbudget.model.shipped import catalogue
from warnbudget.support.words import printable


def silenced_everywhere(entries: Mapping[str, Suppression]) -> set[str]:
    """The flags that are silenced for the whole project, and not only in some paths."""
    return {flag for flag, entry in entries.items() if entry.mode == SILENCE and not entry.paths}


def with_entries(configs: BudgetConfigs, entries: Mapping[str, Suppression]) -> BudgetConfigs:
    """The budget with these suppressions, which all of its configs share."""
    return configs.with_config(replace(next(iter(configs)), suppress=entries))


def flags_meant_by(flag: str, printed: Collection[str]) -> list[str]:
    """The flags that the user means by naming this one. `printed` are those that the build warned about.

    The compiler never prints a group such as -Wunused, so that means its members, such as -Wunused-variable.
    """
    return [flag] if flag in printed else sorted(catalogue().descendants(flag).intersection(printed))


def comment_on(subject: str, entry: Suppression) -> str:
    """Such as `-Wnrvo: LLVM 23; expires 2027-06-01`."""
    details = filter(None, [entry.reason, f"expires {entry.expires}" if entry.expires else None])
    return printable(": ".join(filter(None, [subject, "; ".join(details)])))
