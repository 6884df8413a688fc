"""What a log shows about the build itself: its compilers, and how it went."""

from enum import Enum, auto
from typing import NamedTuple

from warnbudget.logs.build.commands import CommandLine, compiler_named, family_named
from warnbudget.logs.build.failures import FailureKind
from warnbudget.logs.build.progress import BuildProgress
from warnbudget.logs.build.tools import ToolLine
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax.grammar import PassSummary
from warnbudget.model import options
from warnbudget.model.compiler import Compiler, most_specific
from warnbudget.model.site import Diagnostic
from warnbudget.model.snapshot import MOST_ERRORS

_TO_A_FILE = ("-fdiagnostics-format=json-file", "-fdiagnostics-format=sarif-file")


class Seen(Enum):
    """Kinds of line that have occurred in the log."""

    BUILD_TOOL = auto()
    MSBUILD = auto()
    # A gcc command, gcc's name, or a line such as `In function 'f':`.
    GCC = auto()
    DOCUMENT = auto()
    CLANGS_SARIF = auto()
    COUNTED_ERRORS = auto()
    ERROR_LIMIT = auto()
    FLAGS_HIDDEN = auto()
    DIAGNOSTICS_IN_FILES = auto()
    # A line such as `Building CXX object a.o`.
    ANNOUNCEMENT = auto()
    # The command that would print such a line, as `make -n` shows it.
    ECHO = auto()


class LastCommand(NamedTuple):
    was_clang: bool = False
    targets: tuple[str, ...] = ()


class Evidence:
    def __init__(self, last_command: LastCommand) -> None:
        self.progress = BuildProgress()
        self.last_command = last_command
        self.seen: set[Seen] = set()
        self.errors: list[Diagnostic] = []
        # The first line of each kind.
        self.failures: dict[FailureKind, str] = {}
        self.not_understood: str | None = None
        self.torn_lines = 0
        self.failed_outputs: set[str] = set()
        self.failed_targets: set[str] = set()
        self.skipped_targets: set[str] = set()
        self.targets: set[str] = set()
        self.bare_sources: set[str] = set()
        # The compilers that the configure step names for each language. A `--version` is under "".
        self.identified: dict[str, set[Compiler]] = {}
        self._drivers: set[Compiler] = set()
        # The compiler families that the wording of some warning shows. clang's wording never does.
        self.families: set[str] = set()
        # A pass is open from its first warning to its `N warnings generated`. This is that warning's end.
        self.open_pass: tuple[Window, int] | None = None
        # The same for the last pass that was still open when another command began.
        self.abandoned_pass: tuple[Window, int] | None = None

    @property
    def saw_gcc(self) -> bool:
        return Seen.GCC in self.seen or "gcc" in self.families

    def compilers(self, saw_summary: bool) -> tuple[Compiler, ...]:
        """If the languages have different compilers, HIP's is taken first, then that of C++, C and CUDA."""
        by_language = (self.identified.get(language) for language in ("HIP", "CXX", "C", "CUDA"))
        if named := next(filter(None, by_language), None) or self._drivers or self.identified.get(""):
            return most_specific(named)
        by_output = self.families | ({"clang"} if saw_summary else set())
        # nvcc runs a host compiler too, and that is the one with flags.
        by_output = by_output - {"nvcc"} or by_output
        return tuple(map(Compiler, by_output)) if len(by_output) == 1 else ()

    def merge(self, later: "Evidence") -> None:
        self.progress.merge(later.progress)
        self.last_command, self.open_pass = later.last_command, later.open_pass
        self.abandoned_pass = later.abandoned_pass or self.abandoned_pass
        self.errors = list(dict.fromkeys([*self.errors, *later.errors]))[:MOST_ERRORS]
        self.failures = later.failures | self.failures
        self.not_understood = self.not_understood or later.not_understood
        self.torn_lines += later.torn_lines
        self.seen |= later.seen
        self.failed_outputs |= later.failed_outputs
        self.failed_targets |= later.failed_targets
        self.skipped_targets |= later.skipped_targets
        self.targets |= later.targets
        self.bare_sources |= later.bare_sources
        self._drivers |= later._drivers
        self.families |= later.families
        for language, compilers in later.identified.items():
            self.identified.setdefault(language, set()).update(compilers)

    def add(self, line: ToolLine) -> None:
        if line.bare_source:
            self.bare_sources.add(line.bare_source)
        elif not line.links:
            self.seen.add(Seen.MSBUILD if line.is_from_msbuild else Seen.BUILD_TOOL)
        if line.unit or line.echoes:
            self.seen.add(Seen.ECHO if line.echoes else Seen.ANNOUNCEMENT)
        if line.status:
            self.progress.add_ninja_status(*line.status, line.description)
        elif line.percent is not None:
            self.progress.add_make_status(line.percent, line.description)
        if line.is_numbered or line.command or line.unit:
            self.progress.compiled_after_status = not line.is_numbered
        if line.command:
            self._add_command(line.command)
        if line.identified:
            language, compiler = line.identified
            if compiler.family == "gcc":
                self.seen.add(Seen.GCC)
            self.identified.setdefault(language, set()).add(compiler)
        if line.succeeded:
            self.open_pass = None
        if line.failure:
            self.failures.setdefault(line.failure.kind, line.failure.text)
            self.failed_outputs.update(filter(None, [line.failure.output]))

    def add_error(self, error: Diagnostic) -> None:
        if len(self.errors) < MOST_ERRORS and error not in self.errors:
            self.errors.append(error)

    def add_failed_pass(self, summary: PassSummary) -> None:
        self.seen.add(Seen.COUNTED_ERRORS)
        if summary.target and summary.target != "host":
            self.failed_targets.add(summary.target)
        if summary.target in (planned := self.last_command.targets):
            self.skipped_targets.update(planned[planned.index(summary.target) + 1 :])

    def add_driver(self, driver: str) -> None:
        if family_named(driver) == "gcc":
            self.seen.add(Seen.GCC)
        if compiler := compiler_named(driver):
            self._drivers.add(compiler)

    def _add_command(self, command: CommandLine) -> None:
        self.add_driver(command.driver)
        if self.open_pass and self.last_command.was_clang:
            self.abandoned_pass = self.open_pass
        is_clang = family_named(command.driver) == "clang"
        self.last_command = LastCommand(is_clang, tuple(options.targets(command.arguments)))
        self.targets.update(self.last_command.targets)
        if "-fno-diagnostics-show-option" in command.arguments:
            self.seen.add(Seen.FLAGS_HIDDEN)
        if any(option in command.arguments for option in _TO_A_FILE):
            self.seen.add(Seen.DIAGNOSTICS_IN_FILES)
