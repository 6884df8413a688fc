"""The lanes that `prune` compiles on, and which of the budget's configs each one stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.project.lanes.for_proof import OpenLanes, runnable, speaks_for


def lanes_with_configs(opened: OpenLanes, configs: BudgetConfigs) -> tuple[list[Lane], list[Budget]]:
    """The lanes, each with the config that it stands for, and the configs that no lane stands for."""
    # A build that uses gcc for C and clang for HIP is two lanes of one name.
    builds: dict[str, list[Lane]] = {}
    for lane in opened.lanes:
        builds.setdefault(lane.name, []).append(lane)
    matched = _configs_by_build(builds, configs)
    lanes = [replace(lane, config=matched.get(lane.name), compares_code=False) for lane in opened.lanes]
    unproved = [config for config in runnable(configs) if config not in matched.values()]
    return lanes, unproved


def _configs_by_build(builds: Mapping[str, Sequence[Lane]], configs: BudgetConfigs) -> dict[str, Budget]:
    """A build comes without a config if several have its compiler and none of them names its folder.

    Such builds are matched with those configs by size. Each stands for one config at most, so Debug and
    Release need two builds with different options.
    """

    def can_stand_for(name: str, config: Budget) -> bool:
        return any(_finds_all_sites_of(config, lane.compiler, len(configs) == 1) for lane in builds[name])

    given = {name: lanes[0].config for name, lanes in builds.items()}
    matched = {name: config for name, config in given.items() if config and can_stand_for(name, config)}
    distinct: dict[frozenset[str | Compiler], str] = {}
    for name in (*matched, *builds):
        distinct.setdefault(_compilers_and_options(builds[name]), name)
    free = [name for name in distinct.values() if name not in matched]
    free.sort(key=lambda name: -sum(len(lane.entries) for lane in builds[name]))
    wanted = [config for config in runnable(configs) if config not in matched.values()]
    for config in sorted(wanted, key=lambda config: (config.compiler is None, -(config.units or 0))):
        if found := next((name for name in free if can_stand_for(name, config)), None):
            matched[found] = config
            free.remove(found)
    return matched


def _finds_all_sites_of(config: Budget, compiler: Compiler, is_only_config: bool) -> bool:
    """An older nightly has the name of the config's compiler, and may still lack some of its flags."""
    wanted, known = config.compiler, catalogue().flags_of(compiler) or frozenset()
    is_older_nightly = wanted and wanted.name == compiler.name and not known.issuperset(wanted.added)
    return speaks_for(compiler, config, is_only_config) and not is_older_nightly


def _compilers_and_options(lanes: Sequence[Lane]) -> frozenset[str | Compiler]:
    """What tells one build of a project from another, whatever its folder is called."""
    words = {word for lane in lanes for entry in lane.entries for word in entry.arguments}
    defining = ("-D", "-U", "-O", "-m", "-std=", "--offload-arch")
    options = (word for word in words if word.startswith(defining) and "/" not in word)
    return frozenset([*(lane.compiler for lane in lanes), *options])
