"""The compilers of one run: who each one is, and which options it takes."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import astuple
from enum import Enum, auto
from typing import NamedTuple

from warnbudget.compile.cache.store import Cache, key_of
from warnbudget.compile.command.arguments import Argument, without_empty_brackets
from warnbudget.compile.command.database import Entry, is_hipcc
from warnbudget.compile.command.driver import SOURCE, Driver, DriverPlan, DriverQuestion, Variables
from warnbudget.compile.command.probe import identify
from warnbudget.compile.run.process import Environment, find_executable
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import Trait, look_up
from warnbudget.support.memo import Memo

# With one of these set, a compiler writes a file, or prints more than its warnings.
_UNSET_VARIABLES = (
    *("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "GCC_DIAGNOSTICS_LOG", "HIPCC_VERBOSE"),
    *(
        "CC_PRINT_OPTIONS",
        "CC_PRINT_HEADERS",
        "CC_PRINT_PROC_STAT",
        "CC_PRINT_INTERNAL_STAT",
        "CC_LOG_DIAGNOSTICS",
    ),
)


class Reaction(Enum):
    QUIET = auto()
    WARNS = auto()
    FAILS = auto()


class InstalledCompiler(NamedTuple):
    executable: str
    env: Variables
    compiler: Compiler
    version: str
    # For a C file and no options.
    plan: DriverPlan
    # It is a script of the user's, which may read files in its working directory.
    is_wrapper: bool

    @property
    def is_clang(self) -> bool:
        return self.compiler.family == "clang"

    def question_for(self, entry: Entry, options: Sequence[Argument]) -> DriverQuestion:
        """The command without the options that differ from unit to unit, which the driver only passes on."""
        source, words = _source_among(options, entry), list[str]()
        for argument in options:
            if argument is source:
                words.append(SOURCE)
            elif not argument.has(Trait.PASSED_ON) or argument.words[0].startswith("-Xarch"):
                words += argument.words
        # Which options are unused depends on the action. With none, the command also links.
        if "-c" in entry.arguments or any(look_up(word).has(Trait.ACTION) for word in entry.arguments):
            words.append("-S" if "-S" in entry.arguments else "-c")
        # Where the folder cannot matter, the units of all folders share the question.
        folder_matters = self.is_wrapper or entry.env or any(os.sep in word or "." in word for word in words)
        directory = entry.directory if folder_matters and os.path.isdir(entry.directory) else os.sep
        suffix = os.path.splitext(source.option if source else entry.file)[1]
        return DriverQuestion(
            self.executable, tuple(without_empty_brackets(words)), suffix, directory, self.env
        )


class Compilers:
    """An answer that depends on the compiler alone is kept in the cache, under the compiler's fingerprint."""

    def __init__(self, driver: Driver, cache: Cache) -> None:
        self._driver, self._cache = driver, cache
        self._installed = Memo(self._identify)
        self._answers: dict[tuple[str, ...], str] = {}

    def find(self, command: str, variables: Environment) -> InstalledCompiler:
        return self._installed[command, tuple(variables)]

    def try_warning_options(
        self, installed: InstalledCompiler, language: str, words: Sequence[str]
    ) -> Reaction:
        """How the compiler takes these -W options. We can cache that, as they name no file."""
        language = "c++" if language in ("hip", "cuda") else language  # That needs no GPU runtime.
        quiet = ["-Qunused-arguments"] if installed.is_clang else []
        command = (*words, *quiet, "-fsyntax-only", "-x", language, SOURCE)

        def ask() -> str:
            works, output = DriverQuestion(installed.executable, command, ".c", os.sep, installed.env).ask()
            if not works:
                return Reaction.FAILS.name
            return (Reaction.WARNS if "warning: " in output else Reaction.QUIET).name

        return Reaction[self._answer(installed.plan, command, ask)]

    def _identify(self, command_and_variables: tuple[str, Environment]) -> InstalledCompiler:
        command, variables = command_and_variables
        values = {name: value or "" for name, value in variables} | dict.fromkeys(_UNSET_VARIABLES, "")
        env = tuple(sorted(values.items()))
        executable = find_executable(command, env)
        plan = self._driver.plan(DriverQuestion(executable, ("-x", "c", SOURCE, "-c"), ".c", os.sep, env))

        def ask() -> str:
            compiler, version = identify(executable, env)
            return json.dumps([*astuple(compiler), version])

        name, base, added, removed, version = json.loads(self._answer(plan, ["identity"], ask))
        compiler = Compiler(name, base, tuple(added), tuple(removed))
        is_wrapper = _is_script(executable) and not is_hipcc(executable)
        return InstalledCompiler(executable, env, compiler, version, plan, is_wrapper)

    def _answer(self, plan: DriverPlan, question: Sequence[str], ask: Callable[[], str]) -> str:
        facts = (plan.fingerprint, *question)
        if facts not in self._answers:
            key = key_of("\0".join(facts))
            answer = self._cache.answer(key)
            if answer is None:
                answer = ask()
                if plan.passes:  # Otherwise the fingerprint does not know what runs behind the wrapper.
                    self._cache.remember(key, answer)
            self._answers[facts] = answer
        return self._answers[facts]


def _is_script(executable: str) -> bool:
    try:
        with open(executable, "rb") as stream:
            return stream.read(2) == b"#!"
    except OSError:  # A binary can run without being readable.
        return False


def _source_among(options: Sequence[Argument], entry: Entry) -> Argument | None:
    """Other words can look like inputs: the value of an option that has no row in the table."""
    inputs = [argument for argument in options if argument.is_input]
    for argument in inputs[:-1]:  # The last one needs no test, since we take it if no other fits.
        if os.path.normpath(os.path.join(entry.directory, argument.option)) == entry.file:
            return argument
    return inputs[-1] if inputs else None
