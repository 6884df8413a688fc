"""Keeping -Werror from failing on warnings that the budget does not count.

The generated file has -Wno-error=x only while the budget of x is above 0. But x can still warn at 0: in
ignored paths, or in a build folder that has the old compiler after a bump. We then add a `demote` entry to
the budget, which keeps the option in the file.
"""

from collections.abc import Iterable, Mapping
from datetime import date

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, Suppression
from warnbudget.model.flags import can_be_suppressed
from warnbudget.model.snapshot import Snapshot
from warnbudget.suppressions.entries import with_entries

IN_IGNORED_PATHS = "it warns in ignored paths"


def only_in_ignored_paths(configs: BudgetConfigs, snapshots: Iterable[Snapshot]) -> set[str]:
    """The flags that have no budget, and of which some snapshot has only sites that are ignored."""
    found: set[str] = set()
    for snapshot in snapshots:
        counted = {site.label for site in configs.shared.counted(snapshot.sites)}
        found |= snapshot.by_flag().keys() - counted
    return found.difference(configs.debt)


def with_demoted(
    configs: BudgetConfigs, reasons: Mapping[str, str], expires: date | None = None
) -> BudgetConfigs:
    """The budget with a `demote` entry for each flag of `reasons` that has no entry yet."""
    entries = dict(configs.shared.suppress)
    for flag in filter(can_be_suppressed, sorted(reasons)):
        entries.setdefault(flag, Suppression(DEMOTE, reasons[flag], expires))
    return with_entries(configs, entries)
