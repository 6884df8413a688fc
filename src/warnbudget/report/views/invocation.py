"""How the user ran us, so that a suggested command works when it is pasted."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.project import surroundings
from warnbudget.project.inputs import Input
from warnbudget.support.paths import is_absolute

SAVED_LOG = "build.log"


@dataclass(frozen=True)
class Invocation:
    given: Input
    # The budget, and -b if that named it.
    path: Path | None = None
    budget_option: str | None = None
    # Any source file of the project.
    source: str | None = None
    # The one that the input came from.
    compiler: Compiler | None = None

    @property
    def roots(self) -> list[str]:
        return [os.fspath(root) for root in self.given.roots]

    @property
    def inputs(self) -> list[str]:
        """What was read, for a report's heading."""
        return [*self.given.names, *([f"-p {self.build}"] if self.given.build else [])]

    @cached_property
    def budget_path(self) -> str:
        """From the top of the project, where a report needs a file to point at."""
        path = self.given.known_roots.resolve(os.path.abspath(self.path)) if self.path else "/"
        return DEFAULT_PATH if is_absolute(path) else path

    @cached_property
    def build(self) -> str | None:
        return surroundings.likeliest_build(self.given, self.compiler)

    @cached_property
    def generated(self) -> surroundings.GeneratedFile:
        return surroundings.generated_file(Path(self.given.top), self.source)

    @property
    def read_a_pipe(self) -> bool:
        is_pipe = (log == "-" or log.startswith(("/dev/", "/proc/")) for log in self.given.names)
        return not self.given.build and any(is_pipe)

    def on_input(self, verb: str, *options: str) -> str:
        """The command on the same input. With -p, the cache now holds all that the logs did."""
        given = self.given
        if given.build:
            return self.on_build(verb, *options)
        logs = (
            [SAVED_LOG] if self.read_a_pipe else [f"./{log}" if log[0] == "-" else log for log in given.names]
        )
        reading = _named("--build-dir", given.build_dir) + _named("--compiler", given.compiler)
        return command(verb, *logs, *options, *self._shared(verb, options), *reading)

    def on_build(self, verb: str, *options: str) -> str:
        build, compiler = self.given.build, self.given.compiler
        words = _named("--compiler", compiler if compiler and shutil.which(compiler) else None)
        if build:
            words += ["--codegen"] * build.codegen + [f"--extra-arg={each}" for each in build.extra]
            words += (
                ["--no-cache"] * (not build.cache)
                if isinstance(build.cache, bool)
                else _named("--cache", build.cache)
            )
        return command(verb, "-p", self.build or "build", *options, *self._shared(verb, options), *words)

    def on_budget(self, verb: str, *options: str) -> str:
        return command(verb, *options, *_named("-b", self.budget_option))

    def fixing(self, flags: Collection[str], found: Snapshot) -> Iterator[tuple[str, str]]:
        """Nothing if a file fails even in a survey, since `fix` would refuse."""
        if flags and self.build and not (found.failed and found.lists_every_unit):
            fix = self.on_build("fix", *repeated("--flag", sorted(flags)))
            yield "Apply the compiler's own fixes, each one proved", fix

    def generating(self, demotes: bool = False) -> list[str]:
        """The options that make `suppress` write the project's generated file."""
        file = self.generated
        demoting = ["--demote-budgeted"] * (demotes or file.demotes_budgeted)
        return [*demoting, "--format", file.syntax, "-o", file.path]

    def generate(self, demotes: bool = False) -> str:
        return self.on_budget("suppress", *self.generating(demotes))

    @property
    def hook(self) -> str:
        """Words to end a purpose with, if the build does not use the generated file yet."""
        return f" (and add `{self.generated.hook}` to the build)" if self.generated.hook else ""

    def full_count(self, another_compiler: bool = False) -> tuple[str, str]:
        hints = ["-p is the directory with compile_commands.json"] if self.build is None else []
        if another_compiler and self.build and not shutil.which(self.given.compiler or ""):
            hints.append(f"add --compiler EXE if {self.build} is configured for the old one")
        purpose = "For a full count, survey the build with -Werror off" + "".join(
            f" ({hint})" for hint in hints
        )
        return purpose, self.on_build("check") if self.path else self.on_build("survey", "-o", "survey.json")

    def _shared(self, verb: str, options: tuple[str, ...]) -> list[str]:
        words = repeated("--root", self.roots)
        if verb in ("parse", "survey"):
            return words
        has_lanes = verb in ("check", "update", "suppress") and "--config" not in options
        return (
            _named("--config", self.given.config if has_lanes else None)
            + _named("-b", self.budget_option)
            + words
        )


def command(*words: str) -> str:
    quoted = (f'"{word}"' if re.fullmatch(r"\w+( [\w-]+)+", word) else shlex.quote(word) for word in words)
    return " ".join(["warnbudget", *quoted])


def repeated(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _named(option: str, value: str | os.PathLike[str] | None) -> list[str]:
    return [option, os.fspath(value)] if value else []
