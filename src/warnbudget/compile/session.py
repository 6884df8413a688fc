"""The one way to compile a database's entries: in parallel, through the cache, and with no file written."""

import contextlib
import itertools
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from warnbudget.compile.cache.results import ResultCache
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command.compilers import Compilers
from warnbudget.compile.command.database import Database, Entry
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.job import Goal, Job
from warnbudget.compile.job_factory import JobFactory
from warnbudget.compile.outcome import Outcome, merge_outcomes
from warnbudget.compile.progress import Progress, ProgressTracker
from warnbudget.compile.run.dispatch import Dispatcher, PendingCompile
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import CompilerKilled, CompilerTimedOut, Environment, Launcher
from warnbudget.compile.run.resources import Resources
from warnbudget.compile.run.watch import FileWatch
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.paths import Roots
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import count, listing

if TYPE_CHECKING:
    from warnbudget.compile.run.cluster import Cluster

_NO_LINK = "under -flto gcc finds some warnings when it links, and only a log without -p has those"
_SKIPPED = Snapshot(remarks=("skipped the GPU files, which gcc cannot compile",), warning_options=frozenset())


class Batch(NamedTuple):
    """Units to compile in one way."""

    entries: Sequence[Entry]
    overrides: CompileOverrides
    goal: Goal = Goal.WARNINGS


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the compilers. The cache has the units that had finished, and so does `gathered`."""

    def __init__(self, gathered: Snapshot | None = None) -> None:
        self.gathered = gathered or Snapshot()


class CompileSession:
    """One session serves all the lanes of a run, and asks each compiler about itself only once."""

    def __init__(
        self,
        roots: Roots,
        cache: Cache,
        resources: Resources,
        report: Callable[[Progress], None] | None,
        title: str,
    ) -> None:
        self.roots, self._run_title = roots, title
        # Callers change this to name the current step in the progress reports.
        self.title = title
        self._cache, self._resources = cache, resources
        self._probes = Probes(roots)
        self._compilers = Compilers(self._probes.driver, cache)
        self._jobs = JobFactory(self._probes, self._compilers)
        self._report, self._progress = report, ProgressTracker(title, report)
        self._watch = FileWatch()
        self._cluster: Cluster | None = None

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()
        self._cache.close()
        self._progress.finish(self._run_title, self._cache.trouble)

    @contextlib.contextmanager
    def reporting_apart(self, title: str) -> Iterator[None]:
        """The compiles in this block get a progress report and a summary of their own."""
        outer = self.title, self._progress
        self.title, self._progress = title, ProgressTracker(title, self._report)
        try:
            yield
        finally:
            self._progress.finish(title, self._cache.trouble)
            self.title, self._progress = outer

    @property
    def compiled(self) -> int:
        """How many compiles have run so far. Results from the cache do not count."""
        return self._progress.state.compiled

    def name_of(self, entry: Entry) -> str:
        return self._probes.checkout.site_path[entry.file]

    def compiler(self, command: str, env: Environment = ()) -> Compiler:
        """Who this executable says it is, under these variables."""
        return self._compilers.find(command, env).compiler

    def main_compiler(self, entries: Sequence[Entry], overrides: CompileOverrides) -> Compiler:
        """The compiler of the HIP files, else of the C++ files, as a CMake log would name it."""
        return self.compiler(*_main_command(entries, overrides))

    def compiler_version(self, entries: Sequence[Entry], overrides: CompileOverrides) -> str:
        """The full version of `main_compiler`, such as 23.1.3, with a nightly's commit."""
        return self._compilers.find(*_main_command(entries, overrides)).version

    def changed_files(self) -> list[str]:
        """The real paths of the files that a compile of this session read, and that have changed since."""
        return self._watch.changed()

    def run(self, entries: Sequence[Entry], overrides: CompileOverrides) -> Snapshot:
        """The units' sites in one snapshot. A unit that fails or is killed makes it incomplete."""
        with self._launcher() as launcher:
            outcomes = self._outcomes([Batch(entries, overrides)], launcher, raises_on_kill=False)
            snapshot = merge_outcomes(outcome for _, outcome in outcomes)
            if launcher.stopped:
                done, files = len(snapshot.results), count(len(entries), "file")
                stop = f"the survey was interrupted after {done:,} of {files}"
                problems = (*snapshot.problems, Problem(stop, ProblemKind.INTERRUPTED))
                raise Interrupted(replace(snapshot, problems=problems))
        return snapshot

    def compile(
        self, entries: Sequence[Entry], overrides: CompileOverrides, goal: Goal = Goal.WARNINGS
    ) -> list[Outcome]:
        """An outcome for each entry, in order. A killed or timed-out compiler raises IncompleteError."""
        return self.compile_batches([Batch(entries, overrides, goal)])[0]

    def compile_batches(self, batches: Sequence[Batch]) -> list[list[Outcome]]:
        """`compile` for several batches at once, so that no core waits for one lane to finish."""
        with self._launcher() as launcher:
            outcomes = dict(self._outcomes(batches, launcher, raises_on_kill=True))
            if launcher.stopped:
                raise Interrupted
        in_order = (outcomes[index] for index in sorted(outcomes))
        return [[next(in_order) for _ in batch.entries] for batch in batches]

    def survey(
        self,
        database: Database,
        overrides: CompileOverrides,
        paths: Sequence[str] = (),
        shard: tuple[int, int] | None = None,
    ) -> Snapshot:
        """The whole project, or the part that `paths` and `shard` choose. A part is marked as one."""
        entries = self._chosen(database, paths)
        main = self._compilers.find(*_main_command(database.entries, overrides))

        def labelled(snapshot: Snapshot) -> Snapshot:
            link_remarks = [_NO_LINK] if snapshot.has_gccs_lto else []
            snapshot = replace(
                snapshot,
                compilers=(main.compiler,),
                compiler_version=main.version,
                shards=frozenset([shard] if shard else []),
                problems=(*database.problems, *snapshot.problems),
                remarks=(*database.remarks, *link_remarks, *snapshot.remarks),
                lists_every_unit=not paths,
            )
            return snapshot.narrowed(snapshot.sites, "--path") if paths else snapshot

        try:
            return labelled(self.run(entries[shard[0] - 1 :: shard[1]] if shard else entries, overrides))
        except Interrupted as stop:
            raise Interrupted(labelled(stop.gathered)) from None

    def _chosen(self, database: Database, paths: Sequence[str]) -> list[Entry]:
        entries = sorted(database.entries, key=self.name_of)
        if not paths:
            return entries
        wanted = Patterns(paths)
        if chosen := [entry for entry in entries if wanted.match(self.name_of(entry))]:
            return chosen
        example = self.name_of(entries[0])
        raise WarnbudgetError(f"--path {listing(paths)} matches no file. The database has, say, {example}.")

    @contextlib.contextmanager
    def _launcher(self) -> Iterator[Launcher]:
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
            launcher = Launcher(Path(scratch), self._resources.timeout)
            with launcher.stopping_on_signals():
                try:
                    yield launcher
                finally:
                    launcher.stop()

    def _outcomes(
        self, batches: Sequence[Batch], launcher: Launcher, raises_on_kill: bool
    ) -> Iterator[tuple[int, Outcome]]:
        """Each outcome with the index of its entry, counted through all the batches."""
        began, self._progress.state.title = time.time_ns(), self.title
        missing: list[PendingCompile] = []
        indexes = itertools.count()
        for entries, overrides, goal in batches:
            view = self._probes.view(overrides.contents)
            results = ResultCache(self._cache, view, self._compilers)
            for entry, index in zip(entries, indexes, strict=False):
                if launcher.stopped:
                    return
                self._watch.add(entry.response_files, began)
                if (job := self._jobs.make(entry, overrides, goal)) is None:
                    yield index, Outcome(entry, _SKIPPED, skipped=True)
                    continue
                self._progress.count_unit(entry)
                if outcome := results.cached(job):
                    self._progress.state.cached += 1
                    yield index, outcome
                else:
                    seconds = self._cache.seconds(self._timing_name(job))
                    missing.append(PendingCompile(index, self.name_of(entry), job, results, seconds))
            self._watch.add_stamped(view.stamps_of_reads(), began)
        cluster = self._connected() if missing else None
        dispatcher = Dispatcher(launcher, self._probes, cluster, self._progress)
        finished = dispatcher.run(missing, self._resources.threads())
        with contextlib.closing(finished):
            for pending, result in finished:
                if isinstance(result, CompilerKilled):
                    result = self._killed(pending.job, result)
                    if raises_on_kill:
                        raise IncompleteError(result.without_sites.problems[0])
                elif result.compiled and pending.job.goal is not Goal.FILES_READ:
                    self._cache.record_seconds(self._timing_name(pending.job), pending.seconds)
                self._watch.add(result.spelled_reads, began)
                yield pending.index, result

    def _connected(self) -> "Cluster | None":
        """Importing Dask takes half a second, so we connect only when there is something to compile."""
        if self._resources.scheduler and not self._cluster:
            from warnbudget.compile.run.cluster import Cluster

            self._cluster = Cluster(self._resources.scheduler, self._resources.timeout)
        return self._cluster

    def _timing_name(self, job: Job) -> str:
        """It leaves out the options and the compiler: a slow unit is still slow after a bump."""
        output = os.path.join(job.entry.directory, job.entry.output or "")
        return f"{self.name_of(job.entry)} {self.roots.resolve(output)}"

    def _killed(self, job: Job, kill: CompilerKilled) -> Outcome:
        name = self.name_of(job.entry)
        if isinstance(kill, CompilerTimedOut):
            why = f"it timed out after {self._resources.timeout:g} s (--timeout)"
        else:
            why = (
                "its compiler was killed, and killed again when it ran alone. "
                "Most likely it needs more memory than this machine or container has"
            )
        problem = Problem(f"{name} did not compile: {why}", ProblemKind.KILLED)
        return Outcome(job.entry, Snapshot(problems=(problem,), warning_options=frozenset()), source=name)


def _main_command(entries: Sequence[Entry], overrides: CompileOverrides) -> tuple[str, Environment]:
    """Of the HIP files if there are any, else of the C++ files, else of all: the most common compiler."""
    uses = Counter(
        (entry.source_language == "hip", not entry.file.endswith(".c"), entry.compiler, entry.env)
        for entry in entries
    )
    _, _, command, env = max(uses, key=lambda use: (use[:2], uses[use], use[2:]))
    return overrides.compiler or command, (*env, *overrides.env)
