"""The build folder, config and compiler that a suggested command should name.

After a log we only look at the folder, and run nothing in it: the user has not asked us to trust it.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from warnbudget.compile.command.build_folder import DATABASE
from warnbudget.logs.build.commands import compiler_named, family_named
from warnbudget.logs.syntax.grammar import names_compiler
from warnbudget.model.compiler import Compiler
from warnbudget.project.lanes.choosing import configs_naming
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input


@dataclass(frozen=True)
class SuggestedBuild:
    """Most runs suggest nothing, so each answer is worked out when it is first asked for."""

    project: Project
    given: Input
    # The compiler that the input came from.
    compiler: Compiler | None = None

    @cached_property
    def folder(self) -> str | None:
        """The folder that was given, or that belongs to the log, as the user would type it."""
        if self.given.build and self.given.has_folder:
            return os.fspath(self.given.build.folder)
        folder = self._folder_of_the_config() or self._folder_of_the_log() or self._likeliest_folder()
        return self.project.as_typed(folder) if folder else None

    @cached_property
    def config(self) -> str | None:
        """The config whose `build` is this folder. A command can then leave out -p."""
        if self.given.from_budget:
            return self.given.config
        names = [config.config for config in configs_naming(self.project, self.folder)] if self.folder else []
        names = [name for name in names if self.given.config in (None, name)]
        return names[0] if len(names) == 1 else None

    @cached_property
    def executable(self) -> str | None:
        """The program for --compiler or `bump`. A mere name for a log's compiler is none."""
        return self.project.installed(self.given.compiler) or self._newer_than_the_folders()

    @cached_property
    def has_compiler(self) -> bool | None:
        """Whether a command on the folder would use the input's compiler. None if that is not known."""
        if self.folder is None:
            return False
        if self.given.has_folder or self.executable:
            return True
        return _is_built_with(self.folder, self.compiler) if self.compiler else None

    @property
    def may_have_compiler(self) -> bool:
        return self.has_compiler is not False

    def _folder_of_the_config(self) -> Path | None:
        configs = self.project.configs
        if self.given.config in configs.configs or len(configs) == 1:
            fitting = [configs.choose(self.given.config if len(configs) > 1 else None)]
        else:
            fitting = configs.fitting(self.compiler)
        return self.project.build_folder(fitting[0]) if len(fitting) == 1 else None

    def _folder_of_the_log(self) -> Path | None:
        """`build` for `--build-dir build`, for build/ninja.log and for build.log."""
        logs = self.given.names
        beside = [folder for log in logs for folder in (os.path.dirname(log), log.partition(".log")[0])]
        for folder in filter(None, [self.given.build_dir, *beside]):
            if Path(folder, DATABASE).exists():
                return Path(os.path.abspath(folder))
        return None

    def _likeliest_folder(self) -> Path | None:
        """The newest one with the log's compiler."""
        places, patterns = dict.fromkeys([Path.cwd(), self.project.root]), (DATABASE, f"*/{DATABASE}")
        found = (file for place in places for pattern in patterns for file in place.glob(pattern))
        usable = (file for file in found if file.is_file() and os.access(file, os.R_OK))
        best = max(
            usable, key=lambda file: (_likeness(file, self.compiler), file.stat().st_mtime), default=None
        )
        return best and best.parent

    def _newer_than_the_folders(self) -> str | None:
        """Such as clang++-23, if clang 23 wrote the log and the lane's folder still has clang 22."""
        if self.given.has_folder or not (self.folder and self.config and self.compiler):
            return None
        old, new = self.project.configs.choose(self.config).compiler, self.compiler
        is_newer = old and old.name != new.name and new.is_same_or_newer_than(old)
        if not (old and is_newer and _is_built_with(self.folder, old)):
            return None
        return self.project.installed(new.name.replace("clang", "clang++").replace("gcc", "g++"))


def _is_built_with(folder: str, compiler: Compiler) -> bool | None:
    """Whether the first command of the folder's database names this release of the compiler.

    None if the name does not show it, as with hipcc or a wrapper.
    """
    database = Path(folder, DATABASE)
    if not os.access(database, os.R_OK):
        return False
    is_same, may_be_same, _ = _likeness(database, compiler)
    return None if may_be_same and not is_same else is_same


def _likeness(database: Path, wanted: Compiler | None) -> tuple[bool, ...]:
    """Whether the database has the same release, a compiler that may be it, and the same family."""
    if wanted is None:
        return ()
    with database.open(encoding="utf-8", errors="replace") as file:
        command = re.split('"(?:command|arguments)"', file.read(4096), maxsplit=1)[-1]
    driver = next(filter(names_compiler, re.findall(r"[\w+./-]+", command)), "")
    real = os.path.realpath(driver) if os.path.isabs(driver) else driver
    found = compiler_named(driver) or compiler_named(real) or Compiler(family_named(driver) or "")
    return found.name == wanted.name, not found.differs_from(wanted), found.family == wanted.family
