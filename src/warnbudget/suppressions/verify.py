"""Proving suppressions by compiling with them, under the project's own -Werror."""

import hashlib
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.probe import ask
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.session import CompileSession
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.suppressions.formats.syntax import Consumer, Syntax
from warnbudget.suppressions.plan import Plan, silenced_everywhere

_MOST_ROUNDS = 12
# Suppressing this would hide a bad option of the project's, or of ours.
_NEVER_ADDED = ("-Wunknown-warning-option",)


@dataclass(frozen=True)
class Attempt:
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
    attempts: tuple[Attempt, ...]
    # (flag, the compiler that showed it) for each suppression that compiling called for.
    added: tuple[tuple[str, str], ...]

    @property
    def passed(self) -> bool:
        return not any(attempt.problems for attempt in self.attempts)


@dataclass(frozen=True)
class Verifier:
    session: CompileSession
    executables: Sequence[str]
    syntax: Syntax
    overrides: CompileOverrides
    plan_for: Callable[[Budget], Plan]
    # The budget with suppressions for these flags of this output.
    extend: Callable[[Budget, Sequence[str], Snapshot], Budget]

    def verify(
        self, budget: Budget, project: Sequence[Entry], sites: Iterable[Site], off_limits: Collection[str]
    ) -> Verification:
        """Compile the files behind the sites until they pass or nothing more may be added."""
        entries = self._covering(sites, project)
        added: dict[str, str] = {}
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            plan = self.plan_for(budget)
            attempts = tuple(self._try(plan, entries, executable) for executable in self.executables)
            children = {child for flag in plan.entries for child in plan.catalogue.descendants(flag)}
            extended = budget
            for attempt in attempts:
                # A child that came back or was demoted compiles, and would then fail `check`.
                shown = {
                    site.label for site in attempt.output.sites if site.is_fatal or site.label in children
                }
                found = sorted(filter(flags.can_be_suppressed, shown - {*off_limits, *_NEVER_ADDED}))
                extended = self.extend(extended, found, attempt.output)
                added = {flag: attempt.compiler.name for flag in found if flag not in budget.suppress} | added
            if extended == budget or not rounds_left:
                break
            budget = extended
        names = tuple(sorted(set(map(self.session.name_of, entries))))
        kept = tuple(sorted(item for item in added.items() if item[0] in budget.suppress))
        return Verification(budget, names, len({entry.file for entry in project}), attempts, kept)

    def _try(self, plan: Plan, entries: Sequence[Entry], executable: str) -> Attempt:
        compiler = ask(executable)
        contents: dict[str, bytes] = {}

        def file_with(text: str) -> Path:
            # It is never written. Named by its content, it is the same file to the cache each time.
            path = Path(entries[0].directory, f"warnbudget-{hashlib.sha256(text.encode()).hexdigest()[:16]}")
            contents[str(path)] = text.encode()
            return path

        overrides = replace(
            self.overrides,
            compiler=executable,
            codegen=self.overrides.codegen or any(map(plan.catalogue.needs_codegen, plan.entries)),
            keep_fatal=True,
            # The database may hold what an earlier list gave to another compiler.
            without=frozenset(_once_generated(plan)),
            without_our_mappings=True,
            contents=contents,
        )
        outputs = []
        for language in ("c", "c++"):
            if alike := [entry for entry in entries if (entry.spoken_language == "c") == (language == "c")]:
                options = self.syntax.arguments(
                    self.syntax.render(plan).text, Consumer(compiler, language, file_with)
                )
                own = replace(
                    overrides, extra=(*overrides.extra, *options), foreign=_is_foreign(compiler, alike)
                )
                outputs.append(self.session.run(alike, own))
        output = merge(outputs)
        silenced = silenced_everywhere(plan.entries) & output.by_flag().keys()
        return Attempt(executable, compiler, output, tuple(sorted(silenced)))

    def _covering(self, sites: Iterable[Site], entries: Sequence[Entry]) -> list[Entry]:
        """A few files that reach the sites. All, if there are none or the file behind one is not known."""
        by_name: dict[str, list[Entry]] = {}
        by_ending: dict[str, set[str]] = {}
        for entry in entries:
            name = self.session.name_of(entry)
            by_name.setdefault(name, []).append(entry)
            by_ending.setdefault(name.rpartition("/")[2], set()).add(name)
        names = set()
        for unit in {site.unit or site.path for site in sites}:
            if unit is None:
                names.add(min(by_name))  # It comes from the command line, so any file shows it.
                continue
            # A log from another directory or checkout spells the start of the path differently.
            found = {unit} & by_name.keys() or by_ending.get(unit.rpartition("/")[2])
            if not found:
                return list(entries)
            names |= found
        return [entry for name in sorted(names) for entry in by_name[name]] or list(entries)


def _is_foreign(compiler: Compiler, entries: Sequence[Entry]) -> bool:
    """A newer release has to take the project's options as they are. Any other would get its own."""
    recorded = filter(shutil.which, {entry.compiler for entry in entries})
    return not all(compiler.may_succeed(ask(each)) for each in recorded)


def _once_generated(plan: Plan) -> list[str]:
    # A child that all compilers know may be the project's own option, and is harmless if it is ours.
    steps = [step for step in plan.steps() if not (step.restores and step.flag in plan.catalogue.gcc_flags)]
    return [option for step in steps for family in ("clang", "gcc") for option in step.options(family)]
