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
    # Each has the same `ignore`, `avalanche` and `suppress`.
    configs: Mapping[str, Budget]
    # The file's format. Version 1 holds one config, named `default`, with no `targets`.
    version: int = 1

    @classmethod
    def of(cls, budget: Budget) -> "BudgetConfigs":
        return cls({}).having(budget)

    def __iter__(self) -> Iterator[Budget]:
        return iter(self.configs.values())

    def __len__(self) -> int:
        return len(self.configs)

    @property
    def shared(self) -> Budget:
        """A budget with only what all configs have in common."""
        return Budget().with_shared_keys_of(next(iter(self)))

    @property
    def debt(self) -> dict[str, Allowance]:
        """The flags with a number above 0 in any config, each with its allowance in the last such config."""
        return {flag: each for lane in self for flag, each in lane.flags.items() if each.total}

    def having(self, budget: Budget) -> "BudgetConfigs":
        """With this config added or replaced, and its shared keys given to the others."""
        configs = {config.config: config.with_shared_keys_of(budget) for config in self}
        configs[budget.config] = budget
        return BudgetConfigs(
            configs, 2 if budget.is_per_target or list(configs) != [DEFAULT_CONFIG] else self.version
        )

    def without(self, name: str) -> "BudgetConfigs":
        self.choose(name)
        if len(self) == 1:
            raise WarnbudgetError(f"{name} is the budget's only config, and a budget needs one.")
        return replace(self, configs={each.config: each for each in self if each.config != name})

    def choose(self, name: str | None = None, compiler: Compiler | None = None) -> Budget:
        """The named config; else the only one; else the only one that fits the input's compiler."""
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
            why = f"{compiler.name} fits the configs {listing(each.config for each in fitting)}"
        else:
            why = f"no config is for {compiler.name} or an older release of it (`init --config` adds one)"
        raise WarnbudgetError(f"{why}. Pass --config NAME. {self.choices}")

    def name_for(self, compiler: Compiler, after: Budget | None = None) -> str:
        """A free name for this compiler's config, such as clang-23-debug after clang-22-debug."""
        name = compiler.name.replace(" ", "-")
        if after and after.compiler and after.compiler.name in after.config:
            name = after.config.replace(after.compiler.name, name)
        elif after and any(each.compiler and each.compiler.name == compiler.name for each in self):
            name = f"{after.config}-{name}"
        return next(
            free for free in chain([name], (f"{name}-{n}" for n in count(2))) if free not in self.configs
        )

    def fitting(self, compiler: Compiler | None) -> list[Budget]:
        """Those with this compiler, or else those with the newest older one of its kind."""
        named = [(each, each.compiler) for each in self if each.compiler]
        if compiler is None:
            return []
        if same := [each for each, ours in named if not ours.differs_from(compiler)]:
            return [each for each in same if each.compiler and each.compiler.family == compiler.family]
        older = [(each, ours.version or 0) for each, ours in named if compiler.may_succeed(ours)]
        newest = max((version for _, version in older), default=0)
        return [each for each, version in older if version == newest]

    @property
    def choices(self) -> str:
        names = (each.config + (f" ({each.compiler.name})" if each.compiler else "") for each in self)
        return f"Its configs: {listing(names, most=50)}."
