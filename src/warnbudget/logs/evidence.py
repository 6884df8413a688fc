"""What a log shows about the build itself: its units, its compiler, and how it went."""

import posixpath
from typing import NamedTuple

from warnbudget.logs.directories import Directories
from warnbudget.logs.framing import Window
from warnbudget.logs.grammar import Summary
from warnbudget.logs.progress import Progress
from warnbudget.logs.tools import Command, ToolLine
from warnbudget.model import options
from warnbudget.model.compiler import Compiler, most_exact, versioned
from warnbudget.model.site import Diagnostic
from warnbudget.model.snapshot import MOST_ERRORS

MOST_OPTION_SETS = 200
_WEIGHT_OF_A_NAME = 1


class LastCommand(NamedTuple):
    was_clang: bool
    targets: tuple[str, ...]


NO_COMMAND = LastCommand(False, ())


class Evidence:
    def __init__(self, directories: Directories, last_command: LastCommand = NO_COMMAND) -> None:
        self.directories = directories
        self.progress = Progress()
        self.errors: list[Diagnostic] = []
        self.failure: str | None = None
        self.job_died: str | None = None
        self.counted_errors = False
        self.hit_error_limit = False
        self.skipped_targets: set[str] = set()
        self.failed_targets: set[str] = set()
        self.targets: set[str] = set()
        self.saw_tool = False
        self.saw_gcc = False
        self.saw_gcc_wording = False
        self.last_command = last_command
        self.flags_hidden = False
        self.torn_lines = 0
        # Where the first located header since the last summary ends.
        self.open_pass: tuple[Window, int] | None = None
        # The same for the last pass of clang's that was still open when another command began.
        self.abandoned_pass: tuple[Window, int] | None = None
        self._announced: set[str] = set()
        self._commanded: set[str] = set()
        self._option_sets: set[str] = set()
        self._compilers: dict[int, set[Compiler]] = {}

    @property
    def units(self) -> frozenset[str]:
        """A verbose build shows each unit both ways, under two names."""
        return frozenset(self._commanded if len(self._commanded) > len(self._announced) else self._announced)

    @property
    def warning_options(self) -> frozenset[str] | None:
        every_command = len(self._commanded) >= max(1, len(self._announced))
        known = every_command and len(self._option_sets) <= MOST_OPTION_SETS
        return frozenset(self._option_sets) if known else None

    def compilers(self, saw_summary: bool) -> tuple[Compiler, ...]:
        if self._compilers:
            return most_exact(self._compilers[max(self._compilers)])
        return () if saw_summary == self.saw_gcc_wording else (Compiler("clang" if saw_summary else "gcc"),)

    def follow(self, earlier: "Evidence") -> None:
        """Add the evidence of the lines before these."""
        self.progress.follow(earlier.progress)
        self.errors = list(dict.fromkeys([*earlier.errors, *self.errors]))[:MOST_ERRORS]
        self.failure = earlier.failure or self.failure
        self.job_died = earlier.job_died or self.job_died
        self.abandoned_pass = self.abandoned_pass or earlier.abandoned_pass
        self.torn_lines += earlier.torn_lines
        for weight, compilers in earlier._compilers.items():
            self._compilers.setdefault(weight, set()).update(compilers)
        # Every flag says that something was seen, and every set says what.
        for name, seen in vars(earlier).items():
            if isinstance(seen, bool | set):
                vars(self)[name] |= seen

    def add(self, line: ToolLine) -> None:
        self.saw_tool = True
        if line.status:
            self.progress.ninja_status(*line.status, line.description)
        elif line.percent is not None:
            self.progress.make_status(line.percent, line.description)
        if line.unit:
            # CMake's and meson's object names are unique; automake's `CC util.o` is only so in its directory.
            is_unique = line.status or line.percent is not None
            self._announced.add(line.unit if is_unique else self.directories.resolve(line.unit))
        if line.command:
            self._add_command(line.command)
        if line.identified:
            self._identify(*line.identified)
        if line.succeeded:
            self.open_pass = None
        self.failure = self.failure or line.failure
        self.job_died = self.job_died or line.job_died

    def took_step(self, done: int, total: int, unit: str) -> bool:
        """Take ninja's status for this unit, if it is the one that was due."""
        if took := self.progress.took_step(done, total):
            self._announced.add(unit)
        return took

    def add_error(self, error: Diagnostic) -> None:
        if len(self.errors) < MOST_ERRORS and error not in self.errors:
            self.errors.append(error)

    def add_failed_pass(self, summary: Summary) -> None:
        self.counted_errors = True
        if summary.target and summary.target != "host":
            self.failed_targets.add(summary.target)
        if summary.target in (planned := self.last_command.targets):
            self.skipped_targets.update(planned[planned.index(summary.target) + 1 :])

    def add_driver(self, spelled: str) -> None:
        name = posixpath.basename(spelled.replace("\\", "/")).removesuffix(".exe")
        self.saw_gcc |= "clang" not in name and any(word in name for word in ("gcc", "g++", "cc1"))
        if compiler := versioned(name) or versioned("-".join(name.split("-")[-2:])):
            self._identify(_WEIGHT_OF_A_NAME, compiler)

    def _identify(self, weight: int, compiler: Compiler) -> None:
        self.saw_gcc |= compiler.family == "gcc"
        self._compilers.setdefault(weight, set()).add(compiler)

    def _add_command(self, command: Command) -> None:
        self.add_driver(command.compiler)
        if self.open_pass and self.last_command.was_clang:
            self.abandoned_pass = self.open_pass
        is_clang = "clang" in command.compiler or "hipcc" in command.compiler
        self.last_command = LastCommand(is_clang, tuple(options.targets(command.options)))
        self.flags_hidden |= "-fno-diagnostics-show-option" in command.options
        has_object = command.output and command.output.endswith((".o", ".obj", ".lo"))
        names = [command.output] if command.output and has_object else command.sources
        self._commanded.update(map(self.directories.resolve, names))
        if len(self._option_sets) <= MOST_OPTION_SETS:
            self._option_sets.add(options.about_warnings(command.options))
        self.targets.update(self.last_command.targets)
