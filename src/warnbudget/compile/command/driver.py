"""What a compiler really is and does, once its wrappers, config files and environment have had their say."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Sequence
from functools import cached_property, lru_cache

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.cache.file_view import Tree
from warnbudget.compile.cache.store import Cache, key_of
from warnbudget.compile.command import shell
from warnbudget.compile.command.arguments import Group, words_of
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import syntax_only
from warnbudget.compile.run.process import find_executable, query
from warnbudget.model.compiler import Compiler

# The driver passes these on untouched, so units that differ only in them can share one question.
_PASSED_ON = re.compile(
    r"-[DUIx]|-W(?![al],)|-i(?:system|quote|dirafter|nclude|macros)|-f(?:\w+-prefix-map|random-seed|module-file)|-cuid"
    r"|--warning-suppression-mappings"
)
# These change a compile without showing in the driver's plan.
_VARIABLES = "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH OBJCPLUS_INCLUDE_PATH"
_GCC_VARIABLES = "LC_ALL LC_CTYPE LANG GCC_EXTRA_DIAGNOSTIC_OUTPUT GCC_COMPARE_DEBUG"
_DIFFERS_EACH_TIME = re.compile(r"-cuid=\w+|/cc\w{6}\.\w+|null-[\w+-]*[0-9a-f]{6}\b")
_SEARCHED = re.compile(r'^ignoring \w+ directory "(.*)"$|^ (\S.*?)(?: \(framework directory\))?$', re.M)
_SMALL_PROGRAM, _SAMPLE = 1 << 20, 1 << 16


class Toolchain:
    """A compiler under the options that choose its target, its library and its passes."""

    def __init__(self, command: Sequence[str], directory: str, known: "Toolchains") -> None:
        self._command, self._directory, self._known = command, directory, known
        self._plan = os.fsdecode(query([*command, *syntax_only(command[0]), "-###"], directory).stderr)
        self._jobs = [_words(line) for line in self._plan.splitlines() if line.startswith(" ")]
        self.is_for_gpu = "-fcuda-is-device" in self._plan or "-aux-triple" in self._plan
        self.driver_warns = "warning: " in self._plan

    @cached_property
    def programs(self) -> list[str]:
        """The executables that run, and their shared libraries."""
        run = {self._command[0], *(shutil.which(job[0]) or job[0] for job in self._jobs if job)}
        return sorted({each for program in run for each in self._known.with_libraries(program)})

    @cached_property
    def option_files(self) -> list[str]:
        """Config files, and what they or a wrapper add, such as a mapping file."""
        named = re.findall(r"^(?:Configuration file:|Reading specs from) (.*)$", self._plan, re.M)
        named += [word.rpartition("=")[2] for job in self._jobs for word in job if "-mappings=" in word]
        return sorted({os.path.join(self._directory, each) for each in named})

    @cached_property
    def fingerprint(self) -> str:
        variables = _VARIABLES if "-cc1" in self._plan else f"{_VARIABLES} {_GCC_VARIABLES}"
        facts = [
            _DIFFERS_EACH_TIME.sub("", self._plan),
            [os.environ.get(name) for name in variables.split()],
            [self._known.sample(program) for program in self.programs],
        ]
        return hashlib.sha256(self._known.checkout.portable_command(ascii(facts)).encode()).hexdigest()

    @cached_property
    def include_folders(self) -> list[str] | None:
        """Those that it searches unasked, or would if they existed. None if it does not say."""
        said = query([*self._command, *syntax_only(self._command[0]), "-v"], self._directory).stderr
        lists = re.findall(r"^(?:ignoring .*|#include .*(?:\n .*)*)", os.fsdecode(said), re.M)
        return sorted({"".join(found) for found in _SEARCHED.findall("\n".join(lists))}) if lists else None


class Toolchains:
    """Asks each question once."""

    def __init__(self, checkout: Checkout, cache: Cache) -> None:
        self._cache = cache
        self.checkout, self.began = checkout, time.time_ns()
        self._toolchains: dict[tuple[str, ...], Toolchain] = {}
        self._compilers: dict[str, tuple[str, Compiler]] = {}
        self._libraries: dict[str, list[str]] = {}
        self._samples: dict[str, str] = {}

    def compiler(self, command: str) -> tuple[str, Compiler]:
        """Its executable, and who it says it is."""
        if command not in self._compilers:
            executable = find_executable(command)
            edition = self._toolchain([executable, "-x", "c", os.devnull], os.sep).fingerprint
            self._compilers[command] = executable, self._identify(executable, edition)
        return self._compilers[command]

    def of(self, executable: str, entry: Entry, options: Sequence[Group]) -> Toolchain:
        words = words_of(each for each in options if _matters(each.option))
        names_a_file = any(os.sep in word or "." in word for word in words)
        directory = entry.directory if names_a_file and os.path.isdir(entry.directory) else os.sep
        return self._toolchain([executable, *words, "-x", entry.spoken_language, os.devnull], directory)

    def with_libraries(self, program: str) -> list[str]:
        program = os.path.realpath(program)
        if program not in self._libraries:
            listed = query([ldd, program]).stdout if (ldd := shutil.which("ldd")) else b""
            # The system's own libraries differ between CI machines, and have no say in a warning.
            found = re.findall(r"(?:clang|LLVM)\S* => (/.*) \(0x", os.fsdecode(listed))
            self._libraries[program] = [program, *found]
        return self._libraries[program]

    def sample(self, program: str) -> str:
        """A script whole. Of a large binary its size, time and both ends, which hold its build ID."""
        if program not in self._samples:
            try:
                with open(program, "rb") as stream:
                    status, data = os.stat(program), stream.read(_SMALL_PROGRAM)
                    if status.st_size > _SMALL_PROGRAM:
                        stream.seek(-_SAMPLE, os.SEEK_END)
                        data += b"%d %d %b" % (status.st_size, status.st_mtime, stream.read())
            except OSError:
                data = os.urandom(16)  # What cannot be read is never known to be the same.
            self._samples[program] = hashlib.sha256(data).hexdigest()
        return self._samples[program]

    def _identify(self, executable: str, fingerprint: str) -> Compiler:
        key, nothing, tree = key_of(fingerprint), Dependencies((), (), ()), Tree(self.checkout, {})
        if kept := self._cache.get(key, tree):
            name, base, added, removed = kept[1].split("\n")
            return Compiler(name, base, tuple(added.split()), tuple(removed.split()))
        found = ask(executable, fingerprint)
        lines = found.name, found.base, " ".join(found.added), " ".join(found.removed)
        self._cache.put(key, nothing, nothing.state(tree), "\n".join(lines), tree)
        return found

    def _toolchain(self, command: list[str], directory: str) -> Toolchain:
        key = (directory, *command)
        if key not in self._toolchains:
            self._toolchains[key] = Toolchain(command, directory, self)
        return self._toolchains[key]


@lru_cache(maxsize=4096)
def _matters(option: str) -> bool:
    return option.startswith("-") and not _PASSED_ON.match(option)


def _words(line: str) -> list[str]:
    """The command on a line of the driver's plan. Remarks such as `(in-process)` are indented too."""
    try:
        words = shell.split(line)
    except ValueError:
        return []
    return words if len(words) > 1 and os.sep in words[0] else []
