"""Compiling a database's entries in parallel, into one snapshot."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path

from warnbudget.compile.command import Recipe, command
from warnbudget.compile.database import Entry
from warnbudget.compile.probe import ask
from warnbudget.compile.process import Launcher
from warnbudget.logs.reader import read_input
from warnbudget.model import flags, options
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.model.unit import Printed, Result, Unit
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip, count

_MOST_TRIES = 4
# Our own -c beside -fsyntax-only, which only hipcc needs.
_OUR_DOING = "argument unused during compilation: '-c'"


@dataclass
class Surveyor:
    roots: Roots
    jobs: int
    timeout: float
    # Called with the files done and the files in all.
    progress: Callable[[int, int], None] = lambda done, total: None
    interrupted: bool = False
    _launchers: list[Launcher] = field(default_factory=list)

    def interrupt(self) -> None:
        """End the running compilers. `run` then returns what it has gathered."""
        self.interrupted = True
        for launcher in self._launchers:
            launcher.stop()

    def name_of(self, entry: Entry) -> str:
        return self.roots.resolve(entry.file)

    def run(self, entries: Sequence[Entry], recipe: Recipe) -> Snapshot:
        compilers = {each: ask(each) for each in {recipe.compiler or entry.compiler for entry in entries}}
        with (
            tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch,
            ThreadPoolExecutor(self.jobs) as pool,
        ):
            launcher = Launcher(Path(scratch), self.timeout)
            self._launchers.append(launcher)

            def survey(entry: Entry) -> Snapshot | None:
                compiler = compilers[recipe.compiler or entry.compiler]
                return None if self.interrupted else self._survey(entry, recipe, compiler, launcher, scratch)

            def results() -> Iterator[Snapshot]:
                gathered = 0
                self.progress(0, len(entries))
                for future in as_completed(pool.submit(survey, entry) for entry in entries):
                    if result := future.result():
                        gathered += 1
                        self.progress(gathered, len(entries))
                        yield result
                if gathered < len(entries):
                    files = count(len(entries), "file")
                    stop = f"the survey was interrupted after {gathered:,} of {files}"
                    yield Snapshot(problems=(Problem(stop, Kind.INTERRUPTED),))

            try:
                snapshot = merge(results())
            finally:
                launcher.stop()
        syntax_only = not recipe.codegen and any(each.family == "clang" for each in compilers.values())
        return replace(snapshot, syntax_only=syntax_only)

    def _survey(
        self, entry: Entry, recipe: Recipe, compiler: Compiler, launcher: Launcher, scratch: str
    ) -> Snapshot | None:
        attempt = recipe
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            log = Path(folder, "log")
            for _ in range(_MOST_TRIES):
                failure = launcher.run(command(entry, attempt, compiler, Path(folder)), entry.directory, log)
                if failure and self.interrupted:
                    return None
                try:
                    output = read_input(str(log), self.roots, entry.directory)
                except WarnbudgetError as error:
                    return self._result(entry, compiler, recipe.extra, Snapshot(), str(error))
                # A warning that is an error by default, or by a config file, needs its own option.
                demotions = {
                    flags.demoting(site.flag) for site in output.sites if site.flag and site.is_fatal
                }
                if recipe.keep_fatal or not demotions - set(attempt.extra):
                    break
                attempt = replace(attempt, extra=(*attempt.extra, *sorted(demotions)))
        return self._result(entry, compiler, recipe.extra, output, failure)

    def _result(
        self, entry: Entry, compiler: Compiler, extra: tuple[str, ...], output: Snapshot, failure: str | None
    ) -> Snapshot:
        """The exit status says whether this output is whole, which a log's own evidence cannot."""
        name = self.name_of(entry)
        unit = Unit((self.roots.resolve(entry.output or entry.file, entry.directory),), name, entry.output)
        problems = [
            Problem(f"{name}: {each}", each.kind, unit.name)
            for each in output.problems
            if each.kind is Kind.LOST
        ]
        if failure:
            first = next(iter([*output.errors, *(site for site in output.sites if site.is_fatal)]), None)
            if not os.path.exists(entry.file):
                failure = "it does not exist; if the build generates it, build first"
            elif first:
                failure = clip(str(first), 300)
            problems = [Problem(f"{name} did not compile: {failure}", Kind.FAILED, unit.name)]
        recorded = options.shared(entry.arguments + extra)
        sites = tuple(replace(site, unit=name) for site in output.sites if site.message != _OUR_DOING)
        printed = tuple(Printed(site.key, None, site.occurrences) for site in sites)
        return Snapshot(
            sites=sites,
            errors=output.errors,
            problems=tuple(problems),
            results=(Result(unit, printed, not failure, compiler, recorded),),
            targets=frozenset(options.targets(recorded)),
            warning_options=frozenset([options.about_warnings(recorded)]),
        )
