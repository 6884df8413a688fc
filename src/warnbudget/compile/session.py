"""The one way to compile a database's entries: in parallel, through the cache, leaving the project alone."""

import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command.database import Database, Entry
from warnbudget.compile.command.driver import Toolchains
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.command.staleness import stale_because
from warnbudget.compile.command.translate import Translator
from warnbudget.compile.job import Job
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.records import Gathering
from warnbudget.compile.run.process import Launcher
from warnbudget.compile.runner import Runner
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import count, listing

_NO_LINK = "under -flto gcc finds some warnings when it links, and only a log without -p has those"


@dataclass
class Progress:
    """How the work stands. `done` and `total` count only the units that the cache did not have."""

    title: str
    done: int = 0
    total: int = 0
    compiled: int = 0
    cached: int = 0
    # Always 0. Release 0.2.0 counted here the units that it took from a log.
    logged: int = 0
    seconds: float = 0
    finished: bool = False
    # What kept the cache from working, if anything did.
    trouble: str | None = None
    # The units behind `compiled` and `cached`, which count a unit each time that it is tried.
    units: int = 0


class Interrupted(KeyboardInterrupt):
    """The compilers have been ended, and the cache has what they finished."""

    def __init__(self, gathered: Snapshot | None = None) -> None:
        self.gathered = gathered or Snapshot()


class CompileSession:
    def __init__(
        self,
        home: str,
        checkout: Checkout,
        cache: Cache,
        jobs: int,
        timeout: float,
        report: Callable[[Progress], None] | None,
        title: str,
    ) -> None:
        """`home` is the database's folder."""
        self.roots, self.title = checkout.roots, title
        self._home, self._cache, self._jobs, self._timeout = home, cache, jobs, timeout
        self._toolchains, self._translator = Toolchains(checkout, cache), Translator()
        self._report, self._progress, self._began = report, Progress(title), time.monotonic()
        self._tried: set[Entry] = set()

    def close(self) -> None:
        self._cache.close()
        self._progress.finished, self._progress.trouble = True, self._cache.trouble
        self.title = self._progress.title  # The last report is of all the work, whatever its last step was.
        self._tell()

    def name_of(self, entry: Entry) -> str:
        return self.roots.resolve(entry.file)

    def run(self, entries: Sequence[Entry], overrides: CompileOverrides) -> Snapshot:
        with self._launcher() as launcher:
            outcomes = self._outcomes(entries, self._runner(overrides, False), launcher)
            snapshot = merge(_parts(outcome for _, outcome in outcomes))
            if launcher.stopped:
                done, files = len(snapshot.results), count(len(entries), "file")
                stop = f"the survey was interrupted after {done:,} of {files}"
                problems = (*snapshot.problems, Problem(stop, Kind.INTERRUPTED))
                raise Interrupted(replace(snapshot, problems=problems))
        return snapshot

    def each(
        self, entries: Sequence[Entry], overrides: CompileOverrides, code: bool = False
    ) -> list[Outcome]:
        """In the order of `entries`. With `code`, each also has a digest of the code that it compiles to."""
        with self._launcher() as launcher:
            outcomes = dict(self._outcomes(entries, self._runner(overrides, code), launcher))
            if launcher.stopped:
                raise Interrupted
        return [outcomes[index] for index in range(len(entries))]

    def survey(
        self,
        database: Database,
        overrides: CompileOverrides,
        paths: Sequence[str] = (),
        shard: tuple[int, int] | None = None,
    ) -> Snapshot:
        """The whole project, or a part that says it is one."""
        entries = self._chosen(database, paths)
        compiler = self.main_compiler(database.entries, overrides)
        remarks = list(filter(None, [stale_because(database)]))
        if database.skipped:
            skipped = f"{database.skipped:,} {'entry' if database.skipped == 1 else 'entries'}"
            remarks.append(f"skipped {skipped} for other languages, such as nvcc or assembler")

        def labelled(snapshot: Snapshot) -> Snapshot:
            snapshot = replace(
                snapshot,
                compilers=(compiler,),
                shards=frozenset([shard] if shard else []),
                remarks=(*remarks, *[_NO_LINK] * snapshot.has_gccs_lto, *snapshot.remarks),
                lists_every_unit=not paths,
            )
            return snapshot.narrowed(snapshot.sites, "--path") if paths else snapshot

        try:
            return labelled(self.run(entries[shard[0] - 1 :: shard[1]] if shard else entries, overrides))
        except Interrupted as stop:
            raise Interrupted(labelled(stop.gathered)) from None

    def main_compiler(self, entries: Sequence[Entry], overrides: CompileOverrides) -> Compiler:
        """The compiler of the HIP files, else of the C++ files, as a CMake log would name it."""
        uses = Counter(
            (entry.language == "hip" or entry.file.endswith(".hip"), entry.file[-2:] != ".c", entry.compiler)
            for entry in entries
        )
        command = overrides.compiler or max(uses, key=lambda use: (use[:2], uses[use], use[2]))[2]
        return self._toolchains.compiler(command)[1]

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
            launcher = Launcher(Path(scratch), self._timeout)
            with launcher.stopping_on_signals():
                try:
                    yield launcher
                finally:
                    launcher.stop()

    def _runner(self, overrides: CompileOverrides, code: bool) -> Runner:
        return Runner(overrides, code, self._home, self._toolchains, self._translator, self._cache)

    def _outcomes(
        self, entries: Sequence[Entry], runner: Runner, launcher: Launcher
    ) -> Iterator[tuple[int, Outcome]]:
        missing: list[tuple[int, Job]] = []
        for index, entry in enumerate(entries):
            if launcher.stopped:
                return
            if (job := runner.job(entry)) is None:
                remark = "skipped the GPU files, which gcc cannot compile"
                nothing = Snapshot(remarks=(remark,), warning_options=frozenset())
                yield index, Outcome(entry, nothing, skipped=True)
            elif outcome := runner.recalled(job):
                self._progress.cached += 1
                self._tried.add(entry)
                yield index, outcome
            else:
                missing.append((index, job))
        yield from self._in_parallel(missing, lambda job: runner.obtained(job, launcher), launcher)

    def _in_parallel(
        self, jobs: list[tuple[int, Job]], work: Callable[[Job], Outcome], launcher: Launcher
    ) -> Iterator[tuple[int, Outcome]]:
        progress = self._progress
        progress.done, progress.total = 0, len(jobs)
        running: dict[Future[Outcome], int] = {}
        jobs.reverse()
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                while running or (jobs and not launcher.stopped):
                    # A few wait their turn. With all of them queued, results could pile up in memory.
                    while jobs and len(running) < 2 * self._jobs:
                        index, job = jobs.pop()
                        running[pool.submit(work, job)] = index
                    self._tell()
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        index, outcome = running.pop(future), future.result()
                        if outcome.compiled or not launcher.stopped:
                            progress.done += 1
                            progress.compiled += 1
                            self._tried.add(outcome.entry)
                            yield index, outcome
                    if launcher.stopped:
                        jobs.clear()
            except BaseException:
                launcher.stop()  # Or the pool would wait for the compilers.
                raise
        self._tell()

    def _tell(self) -> None:
        if self._report:
            seconds = time.monotonic() - self._began
            self._report(replace(self._progress, title=self.title, seconds=seconds, units=len(self._tried)))


def _parts(outcomes: Iterable[Outcome]) -> Iterator[Snapshot]:
    """What to merge. Each part is held back by one, so that the last can carry the sites still gathered."""
    sites, held = Gathering(), None
    for outcome in outcomes:
        if held:
            yield replace(held, sites=tuple(sites.take())) if sites.is_full else held
        sites.add(outcome.records, outcome.source)
        held = outcome.without_sites
    if held:
        yield replace(held, sites=tuple(sites.take()))
