"""What a command did to the budget file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs


@dataclass(frozen=True)
class Update:
    """A budget file before and after a command. `before` is None for a new file."""

    path: Path
    before: BudgetConfigs | None
    after: BudgetConfigs
    remarks: tuple[str, ...] = ()
    # The files of `generate` that were written again.
    generated: tuple[Path, ...] = ()
    # The configs that `init` wrote.
    made: tuple[str, ...] = ()
    # For `init`: a budgeted warning fails the build under -Werror, and no generated file lets it through.
    fails_werror: bool = False
    # For `update`: the project has a generated file that `generate` does not list, and it is now out of date.
    is_file_behind: bool = False
    # The new name of each source that git shows was renamed.
    renames: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def changed(self) -> bool:
        return self.after != self.before
