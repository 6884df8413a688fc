"""The lanes that `prune` compiles on, and the configs that none of them stands for."""

from collections.abc import Sequence
from dataclasses import replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import Trait, look_up
from warnbudget.model.options import defining_options
from warnbudget.model.shipped import catalogue
from warnbudget.project.lanes.choosing import configs_by_size, runnable, speaks_for
from warnbudget.project.lanes.for_proof import OpenLanes


def lanes_with_configs(opened: OpenLanes, configs: BudgetConfigs) -> tuple[list[Lane], list[Budget]]:
    """The lanes, each with the config that it stands for, and the configs that no lane stands for."""
    # A build that uses gcc for C and clang for HIP is two lanes of one name.
    builds: dict[str, list[Lane]] = {}
    for lane in opened.lanes:
        builds.setdefault(lane.name, []).append(lane)

    def fits(name: str, config: Budget) -> bool:
        return any(_finds_all_sites_of(config, lane.compiler, len(configs) == 1) for lane in builds[name])

    chosen = {name: lanes[0].config for name, lanes in builds.items()}
    matched = {name: config for name, config in chosen.items() if config and fits(name, config)}
    # Two folders that are built alike prove no more than one does.
    distinct: dict[frozenset[str | Compiler], str] = {}
    for name in (*matched, *builds):
        distinct.setdefault(_what_is_compiled(builds[name]), name)
    free = (name for name in distinct.values() if name not in matched)
    sizes = {name: sum(len(lane.entries) for lane in builds[name]) for name in free}
    matched |= configs_by_size(sizes, _unproved(configs, matched), fits)
    lanes = [replace(lane, config=matched.get(lane.name), compares_code=False) for lane in opened.lanes]
    return lanes, _unproved(configs, matched)


def _unproved(configs: BudgetConfigs, matched: dict[str, Budget]) -> list[Budget]:
    return [config for config in runnable(configs) if config not in matched.values()]


def _finds_all_sites_of(config: Budget, compiler: Compiler, is_only_config: bool) -> bool:
    """An older nightly has the name of the config's compiler, and may still lack some of its flags."""
    wanted, known = config.compiler, catalogue().flags_of(compiler) or frozenset()
    is_older_nightly = wanted and wanted.name == compiler.name and not known.issuperset(wanted.added)
    return speaks_for(compiler, config, is_only_config) and not is_older_nightly


def _what_is_compiled(lanes: Sequence[Lane]) -> frozenset[str | Compiler]:
    """The compilers, the kind of build, its macros and its targets. A macro with a path is left out."""
    words = {word for lane in lanes for entry in lane.entries for word in entry.arguments if "/" not in word}
    selecting = (
        word
        for word in words
        if word.startswith(("-m", "-U")) or look_up(word).has(Trait.DEFINES_MACRO | Trait.GPU_TARGET)
    )
    return frozenset([*(lane.compiler for lane in lanes), *defining_options(words), *selecting])
