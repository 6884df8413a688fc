"""Making the job for a database entry: choose the compiler, rewrite the command, and ask the driver."""

from warnbudget.compile.command.arguments import parse_arguments
from warnbudget.compile.command.compilers import Compilers
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.rewrite import CompileOverrides, rewritten
from warnbudget.compile.command.translate import Translator
from warnbudget.compile.job import Goal, Job
from warnbudget.compile.run.probes import Probes

_LANGUAGES_THAT_GCC_LACKS = ("hip", "cuda", "cl")


class JobFactory:
    def __init__(self, probes: Probes, compilers: Compilers) -> None:
        self._roots, self._driver = probes.checkout.roots, probes.driver
        self._compilers, self._translator = compilers, Translator(compilers)

    def make(self, entry: Entry, overrides: CompileOverrides, goal: Goal) -> Job | None:
        """None if gcc is borrowing another compiler's commands, and the unit is GPU code."""
        installed = self._compilers.find(overrides.compiler or entry.compiler, (*entry.env, *overrides.env))
        if (
            overrides.foreign
            and not installed.is_clang
            and entry.source_language in _LANGUAGES_THAT_GCC_LACKS
        ):
            return None
        options = rewritten(entry, overrides, installed.is_clang)
        if overrides.compiler or overrides.foreign:
            options = self._translator.translated(options, entry, installed, overrides.foreign)
        options += parse_arguments(overrides.extra)
        question = installed.question_for(entry, options)
        return Job(
            entry=entry,
            overrides=overrides,
            goal=goal,
            roots=self._roots,
            compiler=installed.compiler,
            compiler_version=installed.version,
            options=tuple(options),
            question=question,
            plan=self._driver.plan(question),
        )
