"""Finding and opening the budget that a job works on."""

from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import DEFAULT_PATH, Document
from warnbudget.budget.model import DEFAULT_CONFIG, Budget
from warnbudget.model.shipped import catalogue
from warnbudget.project.root import find_budget
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike


def load_budget(path: PathLike, config: str | None = None) -> Budget:
    """Read and validate a budget file. Of several configs, it gives `config` or the one named `default`."""
    lanes = open_budget(path).configs
    return lanes.choose(config or (DEFAULT_CONFIG if DEFAULT_CONFIG in lanes.configs else None))


def load_configs(path: PathLike) -> dict[str, Budget]:
    """Every config of a budget file, by name."""
    return dict(open_budget(path).configs.configs)


budget_path = find_budget


def required_budget_path(given: PathLike | None) -> Path:
    if (path := budget_path(given)) is None:
        raise WarnbudgetError(
            f"there is no {DEFAULT_PATH} here or in a directory above. Make one with `warnbudget init LOG`, "
            "or name one with -b."
        )
    return path


def open_budget(given: PathLike | None) -> Document:
    return document.load(required_budget_path(given), catalogue())


def optional_budget(given: PathLike | None) -> Document | None:
    return open_budget(given) if budget_path(given) else None


def lanes_of(budget: Document | None) -> BudgetConfigs:
    """A project with no budget has one config, which allows nothing."""
    return budget.lanes if budget else BudgetConfigs.of(Budget())
