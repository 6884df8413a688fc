"""Proving suppressions by compiling with them, under the project's own -Werror."""

import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget.model import Budget
from warnbudget.compile.command import MAPPINGS_OPTION, Recipe
from warnbudget.compile.database import Entry
from warnbudget.compile.probe import accepts, ask
from warnbudget.compile.trial import Surveyor
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.suppressions.formats import cmake, mappings, options, pragma
from warnbudget.suppressions.plan import Plan, silenced_everywhere

_MOST_ROUNDS = 12
# Suppressing this would hide a bad option of the project's, or of ours.
_NEVER_ADDED = ("-Wunknown-warning-option",)


@dataclass(frozen=True)
class Trial:
    executable: str
    compiler: Compiler
    output: Snapshot
    # The flags that print although they are silenced.
    unsilenced: tuple[str, ...]

    @property
    def problems(self) -> tuple[str, ...]:
        return (
            *self.output.incomplete_because,
            *(f"{flag} is silenced and still prints" for flag in self.unsilenced),
        )


@dataclass(frozen=True)
class Verification:
    budget: Budget
    files: tuple[str, ...]
    files_in_project: int
    trials: tuple[Trial, ...]
    # (flag, the compiler that showed it) for each suppression that compiling called for.
    added: tuple[tuple[str, str], ...]

    @property
    def passed(self) -> bool:
        return not any(trial.problems for trial in self.trials)


@dataclass(frozen=True)
class Verifier:
    surveyor: Surveyor
    executables: Sequence[str]
    syntax: str
    recipe: Recipe
    plan_for: Callable[[Budget], Plan]
    # The budget with suppressions for these flags of this output.
    extend: Callable[[Budget, Sequence[str], Snapshot], Budget]

    def verify(
        self, budget: Budget, entries: Sequence[Entry], total: int, off_limits: Collection[str]
    ) -> Verification:
        """Compile until the files pass or nothing more may be added. `off_limits` flags never are."""
        added: dict[str, str] = {}
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            plan = self.plan_for(budget)
            trials = tuple(self._try(plan, entries, executable) for executable in self.executables)
            children = {child for flag in plan.entries for child in plan.catalogue.descendants(flag)}
            extended = budget
            for trial in trials:
                # A child that came back or was demoted compiles, and would then fail `check`.
                shown = {site.label for site in trial.output.sites if site.is_fatal or site.label in children}
                found = sorted(filter(flags.can_be_suppressed, shown - {*off_limits, *_NEVER_ADDED}))
                extended = self.extend(extended, found, trial.output)
                added = {flag: trial.compiler.name for flag in found if flag not in budget.suppress} | added
            if extended == budget or not rounds_left or self.surveyor.interrupted:
                break
            budget = extended
        names = tuple(sorted({self.surveyor.name_of(entry) for entry in entries}))
        kept = tuple(sorted(item for item in added.items() if item[0] in budget.suppress))
        return Verification(budget, names, total, trials, kept)

    def _try(self, plan: Plan, entries: Sequence[Entry], executable: str) -> Trial:
        compiler = ask(executable)
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
            recipe = Recipe(
                executable,
                codegen=self.recipe.codegen or any(map(plan.catalogue.needs_codegen, plan.entries)),
                keep_fatal=True,
                # The database may hold what an earlier list gave to another compiler.
                without=frozenset(_once_generated(plan)),
                without_our_mappings=True,
                extra=(*self.recipe.extra, *self._arguments(plan, executable, Path(folder, "generated"))),
            )
            output = self.surveyor.run(entries, recipe)
        silenced = silenced_everywhere(plan.entries) & output.by_flag().keys()
        return Trial(executable, compiler, output, tuple(sorted(silenced)))

    def _arguments(self, plan: Plan, executable: str, file: Path) -> list[str]:
        """What using the chosen format amounts to on this compiler's command line."""
        if self.syntax.startswith("pragma"):
            file.write_text(pragma.as_header(plan).text, encoding="utf-8")
            return ["-include", str(file)]
        if self.syntax == "mappings":
            file.write_text(mappings.as_file(plan).text, encoding="utf-8")
            return [f"{MAPPINGS_OPTION}{file}", *([] if plan.only_for else [options.TOLERATE_UNKNOWN])]
        if self.syntax != "cmake":
            return options.options_of(plan)[0]
        file.touch()
        has_mappings = bool(plan.scoped) and accepts(executable, f"{MAPPINGS_OPTION}{file}")
        arguments, text = cmake.equivalent(plan, ask(executable), has_mappings)
        file.write_text(text, encoding="utf-8")
        return [*arguments, *([f"{MAPPINGS_OPTION}{file}"] if text else [])]


def _once_generated(plan: Plan) -> list[str]:
    everywhere = [step for step in plan.steps() if not step.restores]
    # A child that all compilers know may be the project's own option, and is harmless if it is ours.
    children = [step for step in plan.steps() if step.restores and step.flag not in plan.catalogue.gcc_flags]
    return [option for step in (*everywhere, *children) for option in step.options]
