"""The --verify part of `suppress`."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import click

from warnbudget.budget.model import Budget
from warnbudget.cli import compiling, console, exits
from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Entry
from warnbudget.compile.process import find_executable
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.report.terminal import suppress as suppress_terminal
from warnbudget.suppressions import propose
from warnbudget.suppressions.cover import covering
from warnbudget.suppressions.plan import Plan
from warnbudget.suppressions.propose import Wishes
from warnbudget.suppressions.verify import Verification, Verifier
from warnbudget.verdict.model import Verdict


@dataclass(frozen=True)
class Request:
    wanted: bool
    every_file: bool
    executables: tuple[str, ...]
    build: compiling.Build

    @classmethod
    def take(cls, given: dict[str, Any]) -> "Request":
        verify, every_file, executables = (
            given.pop(name) for name in ("verify", "verify_all", "executables")
        )
        build = compiling.Build.take(given)
        if len({verify or every_file, bool(build.path), bool(executables)}) > 1:
            raise click.UsageError("--verify, -p BUILD and --with EXE go together.")
        return cls(verify or every_file, every_file, tuple(map(find_executable, executables)), build)

    def run(
        self,
        verdict: Verdict,
        chosen: Sequence[str],
        proposed: Budget,
        wishes: Wishes,
        syntax: str,
        plan_for: Callable[[Budget], Plan],
        roots: Sequence[str],
    ) -> tuple[Budget, list[str]]:
        """The proposal as it compiled, and the flags that were added to it. Exits if it does not compile."""
        has_logs = verdict.snapshot != Snapshot()

        def extend(budget: Budget, flags: Sequence[str], output: Snapshot) -> Budget:
            # Without a log the budget is the one source, so it is proved as it stands.
            return (
                propose.with_suppressions(budget, flags, output, wishes, catalogue()) if has_logs else budget
            )

        entries = self.build.database().entries
        sites = [site for site in verdict.snapshot.sites if site.label in chosen and not self.every_file]
        # Debt and regressions were passed over on purpose, and must not be hidden to make the proof pass.
        off_limits = {result.flag for result in verdict.flags if result.budget or result.overruns} - {*chosen}
        recipe = self._under_werror(entries, verdict.snapshot)
        with self.build.surveyor(roots) as surveyor:
            verifier = Verifier(surveyor, self.executables, syntax, recipe, plan_for, extend)
            total = len({entry.file for entry in entries})
            result = verifier.verify(proposed, covering(sites, entries, surveyor), total, off_limits)
        compiling.exit_if_interrupted(surveyor)
        console.aside(suppress_terminal.of_verification(result))
        if not result.passed:
            console.remarks(
                [*_cures(result, verdict, syntax), "the suppressions are not proved, so nothing was written"]
            )
            sys.exit(exits.FAILED)
        if has_logs and not verdict.snapshot.complete and len(result.files) < total:
            console.remarks(
                ["the log was cut short, so other files may fail on other flags. Use --verify-all"]
            )
        return result.budget, [flag for flag, _ in result.added]

    def _under_werror(self, entries: Sequence[Entry], log: Snapshot) -> Recipe:
        """The database may be from a configuration that is more lenient than the log's."""
        recipe = self.build.recipe(None)
        if any("-Werror" in (*entry.arguments, *recipe.extra) for entry in entries):
            return recipe
        has_own_errors = any(word.startswith("-Werror") for entry in entries for word in entry.arguments)
        if any(site.is_fatal for site in log.sites) and not has_own_errors:
            console.remarks(
                ["warnings were fatal in the log and the database has no -Werror, so it is added"]
            )
            return replace(recipe, extra=(*recipe.extra, "-Werror"))
        console.remarks(
            ["the database has no -Werror, so other warnings cannot fail; --extra-arg=-Werror adds it"]
        )
        return recipe


def _cures(result: Verification, verdict: Verdict, syntax: str) -> list[str]:
    failed = [trial for trial in result.trials if trial.problems]
    fatal = {site.label for trial in failed for site in trial.output.sites if site.is_fatal}
    cures = []
    if any(each.budget and each.flag in fatal for each in verdict.flags):
        cures.append("a flag with a budget is fatal under -Werror; --demote-budgeted lets it compile")
    if syntax != "cmake" and len({trial.compiler.name for trial in result.trials}) > 1:
        cures.append("--format cmake gives each compiler only the options that it knows")
    return cures
