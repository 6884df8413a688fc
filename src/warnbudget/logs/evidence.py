"""What a log shows about the build itself: its units, its compiler, and how it went."""

from typing import NamedTuple

from warnbudget.logs.directories import Directories
from warnbudget.logs.framing import Window
from warnbudget.logs.grammar import Summary
from warnbudget.logs.progress import Progress
from warnbudget.logs.tools import FAILED_OUTPUT, Command, ToolLine, compiler_named, family_named
from warnbudget.model import options
from warnbudget.model.compiler import Compiler, most_exact
from warnbudget.model.site import Diagnostic
from warnbudget.model.snapshot import MOST_ERRORS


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
        self.failed_outputs: set[str] = set()
        # The compilers that the configure step names for each language. A `--version` is under "".
        self.identified: dict[str, set[Compiler]] = {}
        self._drivers: set[Compiler] = set()

    def compilers(self, saw_summary: bool) -> tuple[Compiler, ...]:
        """Where languages have different compilers, the build's is that of the first of these."""
        by_language = (self.identified.get(language) for language in ("HIP", "CXX", "C"))
        if named := next(filter(None, by_language), None) or self._drivers or self.identified.get(""):
            return most_exact(named)
        return () if saw_summary == self.saw_gcc_wording else (Compiler("clang" if saw_summary else "gcc"),)

    def follow(self, earlier: "Evidence") -> None:
        """Add the evidence of the lines before these."""
        self.progress.follow(earlier.progress)
        self.errors = list(dict.fromkeys([*earlier.errors, *self.errors]))[:MOST_ERRORS]
        self.failure = earlier.failure or self.failure
        self.job_died = earlier.job_died or self.job_died
        self.abandoned_pass = self.abandoned_pass or earlier.abandoned_pass
        self.torn_lines += earlier.torn_lines
        for language, compilers in earlier.identified.items():
            self.identified.setdefault(language, set()).update(compilers)
        # Every flag says that something was seen, and every set says what.
        for name, seen in vars(earlier).items():
            if isinstance(seen, bool | set):
                vars(self)[name] |= seen

    def add(self, line: ToolLine) -> None:
        self.saw_tool |= not line.links
        if line.status:
            self.progress.ninja_status(*line.status, line.description)
        elif line.percent is not None:
            self.progress.make_status(line.percent, line.description)
        if line.command:
            self._add_command(line.command)
        if line.identified:
            language, compiler = line.identified
            self.saw_gcc |= compiler.family == "gcc"
            self.identified.setdefault(language, set()).add(compiler)
        if line.succeeded:
            self.open_pass = None
        if line.failure and (output := FAILED_OUTPUT.search(line.failure)):
            self.failed_outputs.add(output[1])
        self.failure = self.failure or line.failure
        self.job_died = self.job_died or line.job_died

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
        self.saw_gcc |= family_named(spelled) == "gcc"
        if compiler := compiler_named(spelled):
            self._drivers.add(compiler)

    def _add_command(self, command: Command) -> None:
        self.add_driver(command.compiler)
        if self.open_pass and self.last_command.was_clang:
            self.abandoned_pass = self.open_pass
        is_clang = "clang" in command.compiler or "hipcc" in command.compiler
        self.last_command = LastCommand(is_clang, tuple(options.targets(command.arguments)))
        self.flags_hidden |= "-fno-diagnostics-show-option" in command.arguments
        self.targets.update(self.last_command.targets)
