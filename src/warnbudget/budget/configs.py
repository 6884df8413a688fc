"""The configs of one budget file, and which of them an input is for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count

from warnbudget.budget.model import DEFAULT_CONFIG, Allowance, Budget
from warnbudget.model.compiler import Compiler
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip, did_you_mean, listing


@dataclass(frozen=True)
class BudgetConfigs:
    # By name. All have the same `ignore`, `avalanche`, `suppress` and `generate`.
    configs: Mapping[str, Budget]
    # The file's format. Version 1 holds one config, named `default`, with no `targets`.
    version: int = 1

    @classmethod
    def of(cls, budget: Budget) -> "BudgetConfigs":
        return cls({}).with_config(budget)

    def __iter__(self) -> Iterator[Budget]:
        return iter(self.configs.values())

    def __len__(self) -> int:
        return len(self.configs)

    @property
    def shared(self) -> Budget:
        """A budget with only the keys that all configs share."""
        return Budget().with_shared_keys_of(next(iter(self)))

    @property
    def debt(self) -> dict[str, Allowance]:
        """The flags with a number above 0 in any config, each with its allowance in the last such config."""
        return {flag: entry for budget in self for flag, entry in budget.flags.items() if entry.total}

    def with_config(self, budget: Budget) -> "BudgetConfigs":
        """A copy with this config added or replaced, and its shared keys given to the other configs."""
        configs = {other.config: other.with_shared_keys_of(budget) for other in self}
        configs[budget.config] = budget
        needs_version_2 = budget.is_per_target or list(configs) != [DEFAULT_CONFIG]
        return BudgetConfigs(configs, 2 if needs_version_2 else self.version)

    def without(self, name: str) -> "BudgetConfigs":
        self.choose(name)  # Refuses a name that the budget lacks.
        if len(self) == 1:
            raise WarnbudgetError(f"{name} is the budget's only config, and a budget needs one.")
        return replace(self, configs={budget.config: budget for budget in self if budget.config != name})

    def choose(self, name: str | None = None, compiler: Compiler | None = None) -> Budget:
        """The config of that name. With no name, the only config, or the only one that fits the compiler."""
        if name is not None:
            if name not in self.configs:
                hint = did_you_mean(name, self.configs)
                raise WarnbudgetError(f"the budget has no config '{clip(name, 60)}'.{hint} {self.choices}")
            return self.configs[name]
        fitting = list(self) if len(self) == 1 else self.fitting(compiler)
        if len(fitting) == 1:
            return fitting[0]
        if compiler is None:
            why = "the input does not show one compiler to choose a config by"
        elif fitting:
            why = f"{compiler.name} fits the configs {listing(budget.config for budget in fitting)}"
        else:
            why = f"no config is for {compiler.name} or an older release of it (`init --config` adds one)"
        raise WarnbudgetError(f"{why}. Pass --config NAME. {self.choices}")

    def name_for(self, compiler: Compiler, after: Budget | None = None, shares_folder: bool = False) -> str:
        """An unused name for this compiler's config. `after` is the config that it is modelled on.

        clang-23-asan follows clang-22-asan. With `shares_folder`, the new lane runs on the folder of `after`,
        and debug-23 follows debug or debug-22. Any other config is named for its compiler.
        """
        name, old = compiler.name.replace(" ", "-"), after.compiler if after else None
        if after and old and old.name in after.config:
            name = after.config.replace(old.name, name)
        elif after and shares_folder:
            stem = after.config.removesuffix(f"-{old.version}") if old else after.config
            name = f"{stem}-{compiler.version}"
        elif after and any(budget.compiler and budget.compiler.name == compiler.name for budget in self):
            name = f"{after.config}-{name}"
        candidates = chain([name], (f"{name}-{number}" for number in count(2)))
        return next(candidate for candidate in candidates if candidate not in self.configs)

    def fitting(self, compiler: Compiler | None) -> list[Budget]:
        """The configs for this compiler, or else those for the newest older release of it."""
        if compiler is None:
            return []
        recorded = [(budget, budget.compiler) for budget in self if budget.compiler]
        if same := [(budget, own) for budget, own in recorded if not own.differs_from(compiler)]:
            return [budget for budget, own in same if own.family == compiler.family]
        older = [
            (budget, own.version or 0) for budget, own in recorded if compiler.is_same_or_newer_than(own)
        ]
        newest = max((version for _, version in older), default=0)
        return [budget for budget, version in older if version == newest]

    @property
    def choices(self) -> str:
        names = (budget.config + (f" ({budget.compiler.name})" if budget.compiler else "") for budget in self)
        return f"Its configs: {listing(names, most=50)}."
