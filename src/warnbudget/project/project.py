"""The project that a command works on. Each command opens it once, and hands it down."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import Document
from warnbudget.budget.model import DEFAULT_CONFIG, Budget
from warnbudget.compile.command.build_folder import database_of
from warnbudget.project.root import find_budget, find_roots, missing_budget, require_budget_path
from warnbudget.project.suppressing.find_generated import (
    BUILD_SYSTEM_FORMATS,
    GeneratedFile,
    find_generated_file,
)
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, Roots

if TYPE_CHECKING:
    from warnbudget.vcs.repository import Repository


@dataclass(frozen=True, eq=False)
class Project:
    roots: Roots
    # None for a project that has no budget yet.
    budget: Document | None = None
    # The budget's configs. A project with no budget has one, which allows no warning.
    configs: BudgetConfigs = field(default_factory=lambda: BudgetConfigs.of(Budget()))

    @classmethod
    def open(cls, budget: PathLike | None = None, roots: Iterable[PathLike] = ()) -> "Project":
        """`budget` and `roots` are the options -b and --root. Both have defaults."""
        if (path := find_budget(budget)) is None:
            return cls(find_roots(roots))
        loaded = document.load(path)
        builds = [config.build for config in loaded.configs if config.build]
        return cls(find_roots(roots, path, builds), loaded, loaded.configs)

    @classmethod
    def open_if_readable(
        cls, budget: PathLike | None, roots: Iterable[PathLike], required: bool
    ) -> "Project":
        """`parse` and `survey` need no budget, so a broken one stops them only if it is `required`."""
        try:
            return cls.open(budget, roots)
        except WarnbudgetError:
            if required:
                raise
            return cls.without_budget(budget, roots)

    @classmethod
    def without_budget(cls, budget: PathLike | None = None, roots: Iterable[PathLike] = ()) -> "Project":
        """For a command that needs only the root. The budget file shows where that is, and is not read."""
        return cls(find_roots(roots, find_budget(budget)))

    @property
    def root(self) -> Path:
        return self.roots.top

    @property
    def budget_path(self) -> Path | None:
        return self.budget.path if self.budget else None

    @cached_property
    def repository(self) -> "Repository":
        from warnbudget.vcs.repository import Repository

        return Repository(self.roots)

    def require_budget(self) -> Document:
        if self.budget is None:
            raise missing_budget()
        return self.budget

    def exists(self, path: str) -> bool:
        """Whether the checkout has this file. `path` is named as a site's is."""
        return os.path.exists(os.path.join(self.root, path))

    def build_folder(self, config: Budget) -> Path | None:
        """The folder that the config names, if it is configured on this machine."""
        if config.build is None:
            return None
        folder = self.root / config.build
        return folder if os.path.isfile(database_of(folder)) else None

    def generated_file(self, source: str | None = None) -> GeneratedFile:
        """The file of suppressions that the build uses, or should use. `source` is any file of the build."""
        for entry in self.configs.shared.generate:
            if entry.format in BUILD_SYSTEM_FORMATS:
                return GeneratedFile(
                    self.as_typed(entry.path), entry.format, entry.demote_budgeted, None, True
                )
        folders = [folder for config in self.configs if (folder := self.build_folder(config))]
        found = find_generated_file(self.root, source, folders)
        return replace(found, path=self.as_typed(found.path))

    @staticmethod
    def installed(compiler: str | None) -> str | None:
        """The value of --compiler if it is an executable here. None for a mere name, such as clang-22."""
        return compiler if compiler and shutil.which(compiler) else None

    def from_root(self, path: PathLike) -> str | None:
        """The path as the budget records it, such as `build/debug`. None if it is outside the root."""
        absolute = Path(os.path.abspath(path))
        # The last name stays as it is, since `build` is often a link to a folder on another disk.
        for spelling in (absolute, absolute.parent.resolve() / absolute.name, absolute.resolve()):
            for root in filter(spelling.is_relative_to, self.roots.names):
                if Path(root).resolve() == self.root:
                    return spelling.relative_to(root).as_posix()
        return None

    def as_typed(self, path: PathLike) -> str:
        """A path from the root, as the user would type it in the working directory."""
        return os.path.relpath(self.root / path)


def load_budget(path: PathLike, config: str | None = None) -> Budget:
    """Read and validate a budget file. Of several configs, it gives `config` or the one named `default`."""
    configs = document.load(require_budget_path(path)).configs
    return configs.choose(config or (DEFAULT_CONFIG if DEFAULT_CONFIG in configs.configs else None))


def load_configs(path: PathLike) -> dict[str, Budget]:
    """Every config of a budget file, by name."""
    return dict(document.load(require_budget_path(path)).configs.configs)
