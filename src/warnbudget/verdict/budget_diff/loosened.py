"""Every way in which a new version of a budget allows more than the old one, and the numbers that fell."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.verdict.budget_diff import config_keys
from warnbudget.verdict.budget_diff.change import DROPPED, LOWERED, OTHER, BudgetChange, changed_value
from warnbudget.verdict.budget_diff.limits import Limit, changed_limits
from warnbudget.verdict.budget_diff.shared_keys import loosened_shared_keys


def loosened(
    old: BudgetConfigs,
    new: BudgetConfigs,
    catalogue: Catalogue,
    renames: Mapping[str, str],
    count_deleted_sources: Callable[[], int],
) -> tuple[BudgetChange, ...]:
    """The last two arguments say what happened to the sources between the two versions.

    A number that moves with its renamed file is no raise, and a deleted source may lower `units`. Asking git
    is slow, so the deleted sources are counted only if `units` fell.
    """
    old, new = _with_new_paths(old, renames), _with_new_paths(new, renames)
    changes = list(loosened_shared_keys(old.shared, new.shared))
    dropped = dict(old.configs)
    for after in new:
        if before := _old_version_of(after, old, new):
            dropped.pop(before.config, None)
            found = [
                *config_keys.loosened_flags(before, after),
                *config_keys.loosened_build(before, after),
                *config_keys.loosened_units(before, after, count_deleted_sources),
                *(
                    _changed_compiler(before, after, old, new)
                    or config_keys.newly_excused_flags(before, after, catalogue)
                ),
            ]
        else:
            found = _loosened_by_adding(after, old, new, count_deleted_sources)
        changes += [replace(change, config=after.config) for change in found]
    changes += [BudgetChange(DROPPED, "the config is dropped", old=name, config=name) for name in dropped]
    return tuple(changes)


def lowered(old: BudgetConfigs, new: BudgetConfigs, renames: Mapping[str, str]) -> tuple[BudgetChange, ...]:
    old, new = _with_new_paths(old, renames), _with_new_paths(new, renames)
    return tuple(
        replace(changed_value(LOWERED, *limit), flag=flag, config=after.config)
        for after in new
        if (before := _old_version_of(after, old, new))
        for flag, was in before.flags.items()
        for limit in _fallen_limits(flag, was, after.flags.get(flag, Allowance()))
    )


def _fallen_limits(flag: str, was: Allowance, now: Allowance) -> list[Limit]:
    """The flag's total if that fell, and otherwise its paths and targets that did."""
    if now.total < was.total:
        return [Limit(flag, was.total, now.total)]
    return [limit for limit in changed_limits(flag, was, now) if limit.new < limit.old]


def _with_new_paths(configs: BudgetConfigs, renames: Mapping[str, str]) -> BudgetConfigs:
    return replace(configs, configs={budget.config: budget.with_renamed_files(renames) for budget in configs})


def _old_version_of(after: Budget, old: BudgetConfigs, new: BudgetConfigs) -> Budget | None:
    """The old config of this name, or the one that was renamed to it."""
    if after.config in old.configs:
        return old.configs[after.config]
    for before in (budget for budget in old if budget.config not in new.configs):
        has_same_numbers = (before.compiler, before.flags) == (after.compiler, after.flags)
        if before.build == after.build and (after.build or has_same_numbers):
            return before
    return None


def _changed_compiler(
    before: Budget, after: Budget, old: BudgetConfigs, new: BudgetConfigs
) -> list[BudgetChange]:
    """A plain upgrade loosens nothing. Any other change may have a log judged by other numbers."""
    was, now = (config.compiler.name if config.compiler else None for config in (before, after))
    is_downgrade = was is not None and not config_keys.is_upgrade(before, after)
    if was == now or not (is_downgrade or any(_configs_that_gave_up(after, old, new))):
        return []
    return [changed_value(OTHER, "compiler", was, now)]


def _configs_that_gave_up(after: Budget, old: BudgetConfigs, new: BudgetConfigs) -> Iterator[Budget]:
    """The old configs that had this config's compiler, and now have another."""
    for before in old:
        kept = new.configs.get(before.config)
        if kept and _has_same_compiler(before, after) and not _has_same_compiler(before, kept):
            yield before


def _has_same_compiler(one: Budget, other: Budget) -> bool:
    return bool(one.compiler and other.compiler and one.compiler.name == other.compiler.name)


def _loosened_by_adding(
    added: Budget, old: BudgetConfigs, new: BudgetConfigs, count_deleted_sources: Callable[[], int]
) -> list[BudgetChange]:
    """An added config is compared with the old one that judged its builds until now, if there is one.

    Otherwise it is for a lane that was not checked before. That loosens nothing, but debt that its author
    gave a reason for is still shown.
    """
    comparisons = [
        [
            *config_keys.loosened_flags(before, added),
            *config_keys.loosened_units(before, added, count_deleted_sources),
        ]
        for before in _configs_replaced_by(added, old, new)
    ]
    if comparisons:
        return min(comparisons, key=len)
    return [change for change in config_keys.loosened_flags(Budget(), added) if change.reason]


def _configs_replaced_by(added: Budget, old: BudgetConfigs, new: BudgetConfigs) -> list[Budget]:
    """The old configs that were chosen for an input which the added config may now be chosen for."""
    same_family = [
        before
        for before in old
        if not (before.compiler and added.compiler) or before.compiler.family == added.compiler.family
    ]
    if added.build and (same_folder := [before for before in same_family if before.build == added.build]):
        return same_folder
    if len(old) == 1 and same_family and same_family[0].compiler is None:
        return same_family
    # A config that names a folder is chosen for that folder before one that names none.
    replaced = [
        before
        for before in old.fitting(added.compiler)
        if config_keys.is_upgrade(before, added) or (added.build and not before.build)
    ]
    return [*replaced, *_configs_that_gave_up(added, old, new)]
