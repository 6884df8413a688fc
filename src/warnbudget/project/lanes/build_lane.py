"""A build folder together with its config: the commands, the compiler and the environment to compile with."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from warnbudget.budget.model import Budget
from warnbudget.compile.command import database as databases
from warnbudget.compile.command.database import Database, is_hipcc
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.session import CompileSession
from warnbudget.model.compiler import Compiler
from warnbudget.model.options import defining_options
from warnbudget.model.shipped import catalogue
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.build import Build
from warnbudget.project.project import Project
from warnbudget.project.suppressing.silenced import reconfigured
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing


@dataclass(frozen=True, eq=False)
class BuildLane:
    project: Project
    session: CompileSession
    given: Input
    # The user's options, with the config's `executable` and `env` filled in.
    build: Build
    # As the build tool wrote it.
    recorded: Database
    # None if no config is for this folder, or if several could be.
    config: Budget | None
    # Sources that generate code even without --codegen, because the build's log has a back-end warning there.
    codegen_sources: frozenset[str] = frozenset()

    @cached_property
    def overrides(self) -> CompileOverrides:
        overrides = self.build.overrides()
        return replace(overrides, codegen_sources=overrides.codegen_sources | self.codegen_sources)

    @cached_property
    def database(self) -> Database:
        """The commands, with the options that the generated files give this compiler today."""
        return reconfigured(self.recorded, self.session, self.overrides)

    @cached_property
    def compiler(self) -> Compiler:
        """The compiler that we run."""
        return self.session.main_compiler(self.recorded.entries, self.overrides)

    @cached_property
    def compiler_version(self) -> str:
        """As the compiler says it, such as 23.1.3."""
        return self.session.compiler_version(self.recorded.entries, self.overrides)

    @cached_property
    def folder_compiler(self) -> Compiler | None:
        """The compiler that the folder is configured for. None if that one is not installed."""
        try:
            return self.with_compiler(None).compiler
        except WarnbudgetError:
            return None

    @cached_property
    def kind(self) -> frozenset[str]:
        """Equal for two Debug builds, and different for a Debug and a Release build."""
        return _kind_of(self.recorded)

    @cached_property
    def uses_hipcc(self) -> bool:
        return any(is_hipcc(entry.compiler) for entry in self.recorded.entries)

    @cached_property
    def is_own_folder(self) -> bool:
        """Whether the config names this folder."""
        return self.config in choosing.configs_naming(self.project, self.build.database_file)

    @cached_property
    def is_another_kind(self) -> bool:
        """True for a Release folder that got a Debug folder's config only because the budget has no other."""
        return bool(self.config and not self.given.config and not _is_built_like(self, self.config))

    @cached_property
    def has_old_compiler(self) -> bool:
        """Whether the config has moved to a newer compiler than the one that we can run here."""
        wanted = self.config.compiler if self.config else None
        return not self.given.compiler and self.is_own_folder and is_newer(wanted, self.compiler)

    @cached_property
    def mismatch(self) -> str | None:
        """If the folder is configured differently from what the config says, the words to follow its name."""
        config, found = self.config, self.folder_compiler
        if config and self.is_another_kind:
            return (
                f"built with other options than {config.build}, so it cannot lower that folder's numbers. "
                "`warnbudget init -p BUILD --config NAME` gives it a lane of its own"
            )
        if not (config and config.compiler and found and self.is_own_folder) or self.given.compiler:
            return None
        # Another lane compiles this folder as it is, so the difference is on purpose.
        if len(choosing.configs_naming(self.project, self.build.database_file)) > 1 and self.build.compiler:
            return None
        if is_newer(config.compiler, found):
            meanwhile = (
                f". Until then warnbudget runs {config.executable} itself" if self.build.compiler else ""
            )
            if self.uses_hipcc:
                return f"its hipcc runs {found.name}; install a ROCm with {config.compiler.name}{meanwhile}"
            return f"still configured for {found.name}; reconfigure for {config.compiler.name}{meanwhile}"
        if self.build.compiler and is_newer(found, config.compiler):
            return (
                f"now configured for {found.name}, but the budget's `executable` is {config.executable}. "
                "`warnbudget bump` moves to the folder's compiler"
            )
        return None

    def with_compiler(self, executable: str | None) -> "BuildLane":
        """The same lane on another compiler. None is the one that the database records."""
        return replace(self, build=replace(self.build, compiler=executable))


@contextlib.contextmanager
def open_session(project: Project, options: Build) -> Iterator[CompileSession]:
    """One session serves every lane of a command. `options` has the user's -j, --cache and so on."""
    with replace(options, roots=project.roots.names).session() as session:
        yield session


def open_build(project: Project, session: CompileSession, given: Input, for_budget: bool = True) -> BuildLane:
    """Without `for_budget`, as for `parse`, a config applies only if it is named or names the folder."""
    assert given.build is not None
    build = replace(given.build, roots=project.roots.names)
    lane = BuildLane(project, session, given, build, build.database(), None)
    config = project.configs.configs.get(given.config) if given.config else _config_of(lane, for_budget)
    if config is None:
        return lane
    build = replace(_generating_code(build, config), env=(*config.env.items(), *build.env))
    lane = replace(lane, build=build, config=config)
    return lane.with_compiler(build.compiler or _executable(lane, config))


def mismatches(builds: Iterable[BuildLane]) -> list[str]:
    """A remark for the folders that are configured for another compiler than their configs'."""
    folders: dict[str, list[str]] = {}
    for lane in builds:
        if lane.mismatch:
            folders.setdefault(lane.mismatch, []).append(str(lane.build.path))
    return [f"{listing(names)}: {mismatch}" for mismatch, names in folders.items()]


def is_newer(compiler: Compiler | None, than: Compiler | None) -> bool:
    """Whether it is a later major release of the same compiler."""
    return bool(
        compiler
        and than
        and than.version
        and compiler.is_same_or_newer_than(than)
        and compiler.name != than.name
    )


def _generating_code(build: Build, config: Budget) -> Build:
    """A syntax-only compile misses back-end warnings, such as -Wpass-failed.

    If the config has a number for one, code is generated for the sources that the number was taken on.
    """
    if config.codegen_for:
        return replace(build, codegen_paths=(*config.codegen_for, *build.codegen_paths))
    return replace(build, codegen=build.codegen or any(map(catalogue().needs_codegen, config.flags)))


def _config_of(lane: BuildLane, for_budget: bool) -> Budget | None:
    project, database_file = lane.project, lane.build.database_file
    naming = choosing.configs_naming(project, database_file)
    if not (for_budget or naming):
        return None
    compiler = lane.compiler if lane.given.compiler or not naming else lane.folder_compiler
    if compiler is None:
        return naming[0]
    return choosing.config_for_folder(
        project, database_file, compiler, bool(lane.given.compiler), partial(_is_built_like, lane)
    )


def _is_built_like(lane: BuildLane, config: Budget) -> bool:
    """It is also true if the config's own folder is not here to compare with."""
    folder = lane.project.build_folder(config)
    if folder is None or config in choosing.configs_naming(lane.project, lane.build.database_file):
        return True
    return _kind_of(databases.load(folder)) == lane.kind


def _executable(lane: BuildLane, config: Budget) -> str | None:
    """The config's `executable`, or None to run the compiler that the database records."""
    if config.executable is None:
        return None
    found = lane.folder_compiler
    # Someone who configures a second folder with a newer compiler wants to try that compiler.
    if config.build and not lane.is_own_folder and found and not is_newer(config.compiler, found):
        return None
    if executable := choosing.executable_of(lane.project, config):
        return executable
    # CI may have the lane's compiler under another name. An older one is caught by `has_old_compiler`.
    if found and config.compiler and (found.name == config.compiler.name or is_newer(config.compiler, found)):
        return None
    raise WarnbudgetError(
        f"the config {config.config} has `executable: {config.executable}`, which is not an executable file "
        "and is not on PATH."
    )


def _kind_of(database: Database) -> frozenset[str]:
    return defining_options({word for entry in database.entries for word in entry.arguments})
