"""How the user ran warnbudget, so that a suggested command works when it is pasted."""

import math
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from warnbudget.commands.check import CheckOptions
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes.for_advice import SuggestedBuild
from warnbudget.project.project import Project
from warnbudget.project.suppressing.find_generated import GeneratedFile
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.paths import PathLike

# What to call a log that came from a pipe.
SAVED_LOG = "build.log"
# These commands always need -p, even for a folder that the budget names.
_NEED_A_FOLDER = ("parse", "survey", "suppress", "init")
# These keep the user's --config. The others, such as `fix`, should work on every lane.
_TAKE_A_CONFIG = ("check", "update", "suppress")


class Step(NamedTuple):
    purpose: str
    command: str


@dataclass(frozen=True)
class Invocation:
    given: Input
    project: Project
    # The value of -b, if the user gave one.
    budget_option: str | None = None
    # Any source file of the project, which shows where its build files are.
    source: str | None = None
    # The compiler that the input came from.
    compiler: Compiler | None = None
    # A suggested `check` repeats these.
    check_options: CheckOptions = field(default_factory=CheckOptions)

    @property
    def inputs(self) -> list[str]:
        """What was read, for a report's heading."""
        return [*self.given.names, *([f"-p {self.build.folder}"] if self.given.has_folder else [])]

    @cached_property
    def build(self) -> SuggestedBuild:
        return SuggestedBuild(self.project, self.given, self.compiler)

    @cached_property
    def generated(self) -> GeneratedFile:
        return self.project.generated_file(self.source)

    @property
    def read_a_pipe(self) -> bool:
        is_pipe = (log == "-" or log.startswith(("/dev/", "/proc/")) for log in self.given.names)
        return not self.given.has_folder and any(is_pipe)

    def on_input(self, verb: str, *options: str) -> str:
        """The command on the same input. With a build folder, the logs are left out."""
        if self.given.has_folder:
            return self.on_build(verb, *options)
        config = self._config_option(verb, options, self.given.config)
        return command(verb, *self._logs, *options, *config, *self._common(verb), *self._log_options)

    def on_build(self, verb: str, *options: str) -> str:
        """The command on the build folder."""
        # `bump` takes the new compiler as its argument. For the others, --compiler goes with one folder.
        compiler = _option("--compiler", None if verb == "bump" else self.build.executable)
        folder, config = ["-p", self.build.folder or "build"], self.given.config
        if self.given.build and self.given.is_empty:  # The user ran a bare command.
            folder = []
        elif self.build.config and not compiler and verb not in _NEED_A_FOLDER:
            folder, config = [], self.build.config if len(self.project.configs) > 1 else None
        named = self._config_option(verb, options, config)
        return command(verb, *folder, *options, *named, *self._common(verb), *compiler, *self._build_options)

    def on_lanes(self, verb: str, lanes: "Sequence[tuple[str, Invocation]]", *options: str) -> str:
        """One `check` or `update` for several (config, invocation) pairs, or with none for every lane."""
        if all(
            lane.given.has_folder and lane.build.config and not lane.build.executable for _, lane in lanes
        ):
            inputs = repeated("--config", (config for config, _ in lanes))
        else:
            inputs = repeated(
                "--lane", (f"{config}={name}" for config, lane in lanes for name in lane._inputs)
            )
        return command(verb, *inputs, *options, *self._common(verb), *self._log_options, *self._build_options)

    def on_budget(self, verb: str, *options: str) -> str:
        """A command that reads only the budget."""
        return command(verb, *options, *_option("-b", self.budget_option))

    def fixing(self, flags: Collection[str], found: Snapshot) -> Iterator[Step]:
        """The `fix` for these flags. None if a file fails even in a survey, since `fix` would refuse."""
        if flags and self.build.folder and not (found.failed and found.lists_every_unit):
            fix = self.on_build("fix", *repeated("--flag", sorted(flags)))
            yield Step("Apply the compiler's fixes, with proof that the code stays the same", fix)

    def generating(self, demotes: bool = False, remember: bool = False) -> list[str]:
        """The options that make `suppress` write the project's generated file."""
        file = self.generated
        demotes = demotes or file.demotes_budgeted
        is_as_recorded = file.is_remembered and demotes == file.demotes_budgeted
        return [
            *(["--demote-budgeted"] if demotes else []),
            *("--format", file.format, "-o", file.path),
            *(["--remember"] if remember and not is_as_recorded else []),
        ]

    def generate(self, demotes: bool = False, remember: bool = False) -> str:
        """The `suppress` command that writes the project's generated file."""
        options = self.generating(demotes, remember)
        return self.on_budget("suppress", *options, *(self._roots if "--remember" in options else ()))

    @property
    def hook(self) -> str:
        """The end of a step's purpose, if the build does not include the generated file yet."""
        return f" (and add `{self.generated.line_to_add}` to the build)" if self.generated.line_to_add else ""

    def full_count(self, another_compiler: bool = False) -> Step:
        """After the log of a build that stopped early."""
        purpose = "For a full count, survey the build with -Werror off"
        if self.build.folder is None:
            purpose += " (-p is the directory with compile_commands.json)"
        elif another_compiler and not self.build.has_compiler:
            purpose += f" (add --compiler EXE if {self.build.folder} still has the old compiler)"
        words = ("check",) if self.project.budget_path else ("survey", "-o", "survey.json")
        return Step(purpose, self.on_build(*words))

    @property
    def _logs(self) -> list[str]:
        if self.read_a_pipe:
            return [SAVED_LOG]
        return [f"./{log}" if log.startswith("-") else log for log in self.given.names]

    @property
    def _inputs(self) -> list[str]:
        return [self.build.folder or "build"] if self.given.has_folder else self._logs

    @property
    def _roots(self) -> list[str]:
        return repeated("--root", (map(str, self.given.roots)))

    @property
    def _log_options(self) -> list[str]:
        if self.given.has_folder:
            return []
        return _option("--build-dir", self.given.build_dir) + _option("--compiler", self.given.compiler)

    @property
    def _build_options(self) -> list[str]:
        """The options that decide which warnings are found, and how the compiles are run and cached."""
        build = self.given.build
        if build is None or (self.given.logs and not self.given.has_folder):
            return []
        words = ["--codegen"] if build.codegen else []
        words += repeated("--codegen-for", build.codegen_paths) + _option("--scheduler", build.scheduler)
        words += [f"--extra-arg={argument}" for argument in build.extra]
        if build.memory_per_job:
            words += ["--memory-per-job", f"{math.ceil(build.memory_per_job / 2**20)}M"]
        if build.timeout != type(build).timeout:
            words += ["--timeout", f"{build.timeout:g}"]
        if not isinstance(build.cache, bool):
            return words + _option("--cache", build.cache)
        return words if build.cache else [*words, "--no-cache"]

    def _config_option(self, verb: str, options: Sequence[str], config: str | None) -> list[str]:
        return _option("--config", config) if verb in _TAKE_A_CONFIG and "--config" not in options else []

    def _common(self, verb: str) -> list[str]:
        budget = [] if verb in ("parse", "survey") else _option("-b", self.budget_option)
        return [*(_verdict_options(self.check_options) if verb == "check" else ()), *budget, *self._roots]


def command(*words: str) -> str:
    """Quoted for a shell. Plain sentences get double quotes, which every shell takes."""
    quoted = (f'"{word}"' if re.fullmatch(r"\w+( [\w.-]+)+", word) else shlex.quote(word) for word in words)
    return " ".join(["warnbudget", *quoted])


def repeated(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _option(name: str, value: PathLike | None) -> list[str]:
    return [name, str(value)] if value else []


def _verdict_options(options: CheckOptions) -> list[str]:
    """All but --all-lanes, since a suggested `check` is of one lane."""
    switches = {
        "--fail-on-new": options.fail_on_new,
        "--fail-on-raise": options.fail_on_raise,
        "--strict": options.strict,
        "--allow-incomplete": options.allow_incomplete,
    }
    return [
        *_option("--since", options.since),
        *repeated("--baseline", (str(log) for log in options.baseline if not isinstance(log, Snapshot))),
        *_option("--target", options.target),
        *(name for name, is_on in switches.items() if is_on),
    ]
