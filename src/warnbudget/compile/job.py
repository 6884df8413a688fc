"""One unit under one set of overrides: the command that will run. It is plain data, which can be pickled."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from warnbudget.compile.command.arguments import Argument, parse_arguments, words_of
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.driver import DriverPlan, DriverQuestion
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import Trait
from warnbudget.support.paths import Roots, joined

_NAMES_NO_INPUT = Trait.PORTABLE | Trait.WARNING | Trait.WRITES_FILE


class Goal(Enum):
    """What the caller wants to learn about a unit."""

    # Only which files it reads, which costs a run of the preprocessor.
    FILES_READ = auto()
    WARNINGS = auto()
    # The warnings and the generated code. The code of a large unit comes as a digest, without its listing.
    CODE = auto()
    CODE_WITH_LISTING = auto()

    @property
    def wants_code(self) -> bool:
        return self in (Goal.CODE, Goal.CODE_WITH_LISTING)


class CompilerPass(NamedTuple):
    # `gfx90a`, `host` or `arm64`. None if the unit has only one pass, for the default target.
    target: str | None
    # The job's options, changed so that the driver runs only this pass.
    options: tuple[Argument, ...]


@dataclass(frozen=True)
class Job:
    entry: Entry
    overrides: CompileOverrides
    goal: Goal
    roots: Roots
    compiler: Compiler
    compiler_version: str
    # They include the source file, but no action (-c) and no output (-o).
    options: tuple[Argument, ...]
    question: DriverQuestion
    plan: DriverPlan

    @property
    def executable(self) -> str:
        return self.question.executable

    @property
    def is_clang(self) -> bool:
        return self.compiler.family == "clang"

    @property
    def is_for_gpu(self) -> bool:
        return bool(self.plan.gpu_targets)

    @property
    def is_syntax_only(self) -> bool:
        """Never with gcc, which finds many warnings, even unused functions, only while it generates code."""
        wants_back_end = self.overrides.codegen or self.entry.file in self.overrides.codegen_sources
        return self.is_clang and not wants_back_end

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.options)

    @cached_property
    def passes(self) -> list[CompilerPass]:
        """For the jobs that need each pass's output: in one run, the driver would write only one."""
        if self.is_for_gpu:
            return list(self._gpu_passes())
        archs = [argument for argument in self.options if argument.option == "-arch"]
        if len(archs) < 2:
            return [CompilerPass(None, self.options)]
        others = [argument for argument in self.options if argument not in archs]
        return [CompilerPass(arch.value, (*others, arch)) for arch in dict.fromkeys(archs)]

    @cached_property
    def all_options(self) -> list[Argument]:
        """The command's own, and those that the driver gives each pass, where a wrapper's show too."""
        return [*self.options, *(argument for options in self.plan.passes for argument in options)]

    @property
    def too_hard_option(self) -> str | None:
        """An option, such as -fmodules, with which the compiler reads files that it does not list."""
        return next((argument.option for argument in self.all_options if argument.has(Trait.TOO_HARD)), None)

    def values_of(self, trait: Trait) -> list[str]:
        return list(dict.fromkeys(argument.value for argument in self.all_options if argument.has(trait)))

    @cached_property
    def possible_option_files(self) -> list[str]:
        """Each word that may name a file which no compiler lists as read: a plugin, an ignore list, ..."""
        names = list(self.plan.config_files)
        for argument in self.all_options:
            if not argument.has(_NAMES_NO_INPUT):
                names += [
                    word.rpartition("=")[2] for word in argument.words if "=" in word or word[:1] != "-"
                ]
        return [self.absolute(name) for name in dict.fromkeys(names) if name]

    def absolute(self, spelled: str) -> str:
        return joined(self.entry.directory, spelled)

    def _gpu_passes(self) -> Iterator[CompilerPass]:
        untargeted = [argument for argument in self.options if not argument.has(Trait.GPU_TARGET)]
        for target in self.plan.gpu_targets:
            # A wrapper or the environment may add the other targets again.
            others = [f"--no-offload-arch={other}" for other in self.plan.gpu_targets if other != target]
            words = [f"--offload-arch={target}", *others, "--cuda-device-only"]
            yield CompilerPass(target, (*untargeted, *parse_arguments(words)))
        if self.plan.has_host_pass:
            yield CompilerPass("host", (*self.options, *parse_arguments(["--cuda-host-only"])))
