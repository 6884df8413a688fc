"""Finding on this machine the compilers of a project's other lanes."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.run.process import find_executable
from warnbudget.experiment.lane import Lane, other_lanes, own_lanes
from warnbudget.model.compiler import Compiler
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing

# Each is tried with the version after it, as in clang++-22, and then as it stands.
_COMMANDS = {"clang": ("clang++", "clang", "amdclang++", "hipcc"), "gcc": ("g++", "gcc")}


@dataclass(frozen=True)
class Compilers:
    executables: tuple[str, ...]
    # The configs whose compilers are not on this machine.
    missing: tuple[Budget, ...]
    # The names of configs that share a compiler, and so differ in options that one build does not show.
    alike: tuple[tuple[str, ...], ...] = ()

    @property
    def remarks(self) -> tuple[str, ...]:
        return (
            *(
                f"the config {each.config} was not tried, as {each.compiler.name} is not on PATH. "
                "Name its executable with --with"
                for each in self.missing
                if each.compiler
            ),
            *(
                f"{listing(names)} share a compiler, and only this build's options were tried"
                for names in self.alike
            ),
        )


def find_compilers(
    given: Iterable[str], configs: Iterable[Budget], besides: Iterable[Compiler] = ()
) -> Compilers:
    """The given executables, and one for each config that neither they nor `besides` stand for."""
    executables = list(dict.fromkeys(map(find_executable, given)))
    covered = {compiler.name for compiler in (*besides, *map(ask, executables))}
    missing = []
    by_compiler: dict[str, list[str]] = {}
    for config in configs:
        if config.compiler:
            by_compiler.setdefault(config.compiler.name, []).append(config.config)
        if config.compiler is None or config.compiler.name in covered:
            continue
        if found := executable_for(config.compiler):
            executables.append(found)
            covered.add(config.compiler.name)
        else:
            missing.append(config)
    alike = tuple(tuple(names) for names in by_compiler.values() if len(names) > 1)
    return Compilers(tuple(executables), tuple(missing), alike)


def proving_lanes(
    entries: Sequence[Entry], overrides: CompileOverrides, given: Iterable[str], configs: Iterable[Budget]
) -> tuple[list[Lane], Compilers]:
    """The build's own lanes and then one for each other compiler, with what the search for those found."""
    own = own_lanes(entries, overrides)
    others = find_compilers(given, configs, besides=[lane.compiler for lane in own])
    return [*own, *other_lanes(entries, overrides, others.executables)], others


def executable_for(compiler: Compiler) -> str | None:
    """The one on PATH with exactly this compiler's flags, or else the first of its release."""
    same_release = None
    for executable in _candidates(compiler):
        try:
            found = ask(executable)
        except WarnbudgetError:
            continue
        if not found.differs_from(compiler):
            return executable
        if found.name == compiler.name:
            same_release = same_release or executable
    return same_release


def _candidates(compiler: Compiler) -> Iterator[str]:
    commands = _COMMANDS.get(compiler.family, ())
    versioned = [f"{command}-{compiler.version}" for command in commands if compiler.version]
    for name in (*versioned, *commands):
        for folder in os.get_exec_path():
            if found := shutil.which(name, path=folder):
                yield os.path.abspath(found)
