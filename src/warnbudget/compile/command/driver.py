"""Asking a compiler's driver (`-###`) what it would run.

The answer includes all that wrappers, config files and the environment add, so we need not guess at those.
"""

import hashlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.command import shell
from warnbudget.compile.command.arguments import Argument, parse_arguments
from warnbudget.compile.run.process import environment, query
from warnbudget.model.option_table import Trait
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.memo import Memo

Variables = tuple[tuple[str, str], ...]
# In a question, this word stands for the source file.
SOURCE = "<source>"
INCLUDE_PATH_VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "OBJC_INCLUDE_PATH",
    "OBJCPLUS_INCLUDE_PATH",
)
# These and the include paths change a compile without showing in the plan. CCC_OVERRIDE_OPTIONS can delete
# an option, such as -Wall, that a question leaves out.
_CLANG_VARIABLES = ("CCC_OVERRIDE_OPTIONS",)
_GCC_VARIABLES = ("LC_ALL", "LC_CTYPE", "LANG", "GCC_EXTRA_DIAGNOSTIC_OUTPUT", "GCC_COMPARE_DEBUG")
# We add this option, to tell what a wrapper puts before the command's options from what it puts after them.
_MARKER = "-Wno-error"
_DEVICE_OPTIONS = {"-fcuda-is-device", "-fopenmp-is-device", "-fopenmp-is-target-device"}
_UNUSED_ARGUMENT = lazy_regex(r"^\S+: (?:warning|error): (.*) \[\S*-Wunused-command-line-argument\]$", re.M)
_DIAGNOSTIC = lazy_regex(r"^\S+: ((?:warning|error): .*)$", re.M)
_SMALL_PROGRAM, _SAMPLE = 1 << 20, 1 << 16


class DriverQuestion(NamedTuple):
    """A command whose source is a tiny file of ours. Most units of a project lead to the same question."""

    executable: str
    words: tuple[str, ...]
    # The source's suffix, from which a driver tells the language.
    suffix: str
    directory: str
    env: Variables

    def ask(self, *extra: str) -> tuple[bool, str]:
        """Whether the command worked, and what it printed, with our temporary files' names taken out."""
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
            source = Path(folder, f"probe{self.suffix}")
            source.write_text("typedef int probe;\n")  # An empty C file has a warning under -pedantic.
            words = [str(source) if word == SOURCE else word for word in self.words]
            run = query([self.executable, *words, *extra], self.directory, [*self.env, ("TMPDIR", folder)])
        output = os.fsdecode(run.stdout + run.stderr).replace(str(source), SOURCE)
        return not run.returncode, re.sub(rf'{re.escape(folder)}[^\s"]*|-cuid=\w+', "<temporary>", output)


class DriverPlan(NamedTuple):
    # It is the same for two questions only if the same programs would run in the same way.
    fingerprint: str
    # The driver, the programs that it runs to compile, and their LLVM libraries.
    programs: tuple[str, ...]
    # The options of each pass over the source. Empty if the driver did not answer.
    passes: tuple[tuple[Argument, ...], ...]
    # With their features, as in `gfx90a:xnack+`.
    gpu_targets: tuple[str, ...]
    has_host_pass: bool
    triple: str
    config_files: tuple[str, ...]
    # The messages of the driver's -Wunused-command-line-argument warnings.
    unused_arguments: frozenset[str]
    # The -W and -w options that every pass gets, before and after those of the command.
    warnings_before: tuple[str, ...]
    warnings_after: tuple[str, ...]

    @property
    def targets(self) -> frozenset[str]:
        """The names of a GPU compile's passes, as a snapshot has them. Empty for any other compile."""
        devices = [target.partition(":")[0] for target in self.gpu_targets]
        return frozenset([*devices, "host"] if devices and self.has_host_pass else devices)


class Driver:
    """Asks each question once in a run. The next run asks again, as the compiler may have changed."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._plans, self._lock = Memo(self._ask), threading.Lock()
        self._libraries = Memo(_libraries)
        self._program_digests = Memo(_program_digest)

    def plan(self, question: DriverQuestion) -> DriverPlan:
        with self._lock:  # Or all the threads of a cluster's worker would ask at once.
            return self._plans[question]

    def _ask(self, question: DriverQuestion) -> DriverPlan:
        _, output = question.ask(_MARKER, "-###")
        commands = [_words(line) for line in output.splitlines() if line.startswith(" ")]
        commands = [words for words in commands if SOURCE in words[1:]]
        is_clang = any("-cc1" in words for words in commands)
        devices = [words for words in commands if _DEVICE_OPTIONS.intersection(words)]
        executables = {question.executable, *(shutil.which(words[0]) or words[0] for words in commands)}
        real = {os.path.realpath(os.path.join(question.directory, path)) for path in executables}
        programs = sorted(real.union(*(self._libraries[path, question.env] for path in real)))
        variables = environment(question.env)
        deciding = (*INCLUDE_PATH_VARIABLES, *(_CLANG_VARIABLES if is_clang else _GCC_VARIABLES))
        facts = [
            commands,
            _DIAGNOSTIC.findall(output),
            [variables.get(name) for name in deciding],
            [self._program_digests[program] for program in programs],
        ]
        passes = tuple(tuple(parse_arguments(words[1:])) for words in commands)
        warnings_before, warnings_after = _added_warnings(passes)
        return DriverPlan(
            fingerprint=hashlib.sha256(self._checkout.portable_command(ascii(facts)).encode()).hexdigest(),
            programs=tuple(programs),
            passes=passes,
            gpu_targets=tuple(dict.fromkeys(map(_gpu_target, devices))),
            has_host_pass=len(devices) < len(commands),
            triple="".join(re.findall(r"^Target: (.*)$", output, re.M)[:1]),
            config_files=tuple(
                re.findall(r"^(?:Configuration file:|Reading specs from) (.*)$", output, re.M)
            ),
            unused_arguments=frozenset(_UNUSED_ARGUMENT.findall(output)),
            warnings_before=warnings_before,
            warnings_after=warnings_after,
        )


def _words(line: str) -> list[str]:
    try:
        return shell.split(line)
    except ValueError:
        return []


def _gpu_target(words: Sequence[str]) -> str:
    if "-target-cpu" not in words:
        return "amdgcnspirv"  # The one target that names no processor.
    features = sorted({word for word in words if word[1:] in ("sramecc", "xnack")}, key=lambda word: word[1:])
    return ":".join([words[words.index("-target-cpu") + 1], *(word[1:] + word[0] for word in features)])


def _added_warnings(passes: Sequence[Sequence[Argument]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    by_pass = [
        [argument.option for argument in options if argument.has(Trait.WARNING | Trait.MUTES)]
        for options in passes
    ]
    common = [word for words in by_pass[:1] for word in words if all(word in other for other in by_pass)]
    marker = common.index(_MARKER) if _MARKER in common else len(common)
    return tuple(common[:marker]), tuple(common[marker + 1 :])


def _libraries(program_and_env: tuple[str, Variables]) -> list[str]:
    """Only LLVM's. The system's libraries differ between CI machines, and have no say in a warning."""
    program, env = program_and_env
    listed = query([ldd, program], env=env).stdout if (ldd := shutil.which("ldd")) else b""
    return re.findall(r"(?:clang|LLVM)\S* => (/.*) \(0x", os.fsdecode(listed))


def _program_digest(program: str) -> str:
    """Of all of a small program. Of a large one's size, time, start and end, which hold its build ID."""
    try:
        with open(program, "rb") as stream:
            status, data = os.stat(program), stream.read(_SMALL_PROGRAM)
            if status.st_size > _SMALL_PROGRAM:
                stream.seek(-_SAMPLE, os.SEEK_END)
                data += b"%d %d %b" % (status.st_size, status.st_mtime, stream.read())
    except OSError:
        data = os.urandom(16)  # A program that we cannot read is never known to be the same.
    return hashlib.sha256(data).hexdigest()
