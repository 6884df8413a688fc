"""Refusing to count the logs of two lanes as one build."""

from collections.abc import Iterable
from typing import NoReturn

from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError


class OneLane:
    def __init__(self) -> None:
        # Each with a log that showed it.
        self._compilers: dict[Compiler, str] = {}
        self._commands: dict[str, tuple[frozenset[str], str]] = {}

    def admit(self, name: str, log: Snapshot) -> None:
        if compiler := log.main_compiler:
            for earlier, first in self._compilers.items():
                if earlier.differs_from(compiler):
                    _refuse(first, name, f"are from {earlier.name} and {compiler.name}")
            self._compilers.setdefault(compiler, name)
        commands = {}
        for result in log.results:
            for key in result.unit.keys if result.options else ():
                commands[key] = _defining(result.options or ()), name
                options, first = self._commands.get(key, commands[key])
                if options != commands[key][0]:
                    _refuse(first, name, f"compile {result.unit.name} with different options")
        self._commands |= commands


def _defining(options: Iterable[str]) -> frozenset[str]:
    """The options that tell Debug from Release, and that hold no path."""
    return frozenset(each for each in options if each.startswith(("-O", "-DNDEBUG", "-std=")))


def _refuse(first: str, second: str, sign: str) -> NoReturn:
    raise WarnbudgetError(
        f"{first} and {second} {sign}, so they are of two lanes. Give each as --lane NAME=LOG."
    )
