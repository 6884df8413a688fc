"""Deciding where and when each compile runs: on the cluster if it can, and otherwise on our own threads."""

import logging
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from warnbudget.compile.cache.results import ResultCache
from warnbudget.compile.job import Goal, Job
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.progress import ProgressTracker
from warnbudget.compile.run.messages import CompileResult, TimedResult
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import CompilerKilled, CompilerTimedOut, Launcher

if TYPE_CHECKING:
    from warnbudget.compile.run.cluster import Cluster

_TICK_SECONDS = 0.25
_log = logging.getLogger(__name__)


@dataclass
class PendingCompile:
    """A compile that the cache does not have."""

    index: int
    name: str
    job: Job
    results: ResultCache
    # How long it took last time, and how long it takes now.
    past_seconds: float | None
    seconds: float = 0
    # Why the cluster's result did not count.
    rejection: str | None = None


Finished = tuple[PendingCompile, Outcome | CompilerKilled]


class Dispatcher:
    """Runs one step's compiles. Only the compiles themselves leave the calling thread."""

    def __init__(
        self, launcher: Launcher, probes: Probes, cluster: "Cluster | None", progress: ProgressTracker
    ) -> None:
        self._launcher, self._probes, self._cluster, self._progress = launcher, probes, cluster, progress
        self._for_anywhere: deque[PendingCompile] = deque()
        self._for_here: deque[PendingCompile] = deque()
        self._local: dict[Future[TimedResult], PendingCompile] = {}
        self._remote: dict[Future[TimedResult], PendingCompile] = {}
        self._done: SimpleQueue[Future[TimedResult]] = SimpleQueue()

    def run(self, compiles: Sequence[PendingCompile], threads: int) -> Generator[Finished, None, None]:
        """Each compile as it finishes. After Ctrl-C, only those that had finished."""
        self._progress.begin_step([pending.past_seconds for pending in compiles])
        # A slow unit that starts last keeps everyone waiting. One that we have never timed may be slow.
        self._for_anywhere += sorted(compiles, key=lambda pending: -(pending.past_seconds or float("inf")))
        killed = []
        for pending, result in self._until_done(threads):
            if isinstance(result, Outcome | CompilerTimedOut):
                yield pending, result
            else:
                killed.append(pending)
        # The usual killer is the kernel, when many compilers use up the memory. One alone may fit.
        self._for_here += killed
        yield from self._until_done(threads=1)
        self._progress.report()

    def _until_done(self, threads: int) -> Iterator[Finished]:
        with ThreadPoolExecutor(threads) as pool:
            try:
                while self._start_more(pool, threads):
                    self._progress.report(self._cluster.slots if self._cluster and self._remote else threads)
                    try:
                        future = self._done.get(timeout=_TICK_SECONDS)
                    except Empty:
                        continue
                    yield from (
                        self._from_here(future) if future in self._local else self._from_cluster(future)
                    )
            except BaseException:
                self._launcher.stop()  # Or the pool would wait for the compilers.
                raise
            finally:
                self._take_back()

    def _start_more(self, pool: ThreadPoolExecutor, threads: int) -> bool:
        """False when nothing is left to wait for. Only a few wait in each queue, to bound our memory."""
        if self._launcher.stopped:
            self._take_back()
            return bool(self._local)
        uses_cluster = self._feed_cluster()
        while len(self._local) < 2 * threads:
            waiting = self._for_here if self._for_here or uses_cluster else self._for_anywhere
            if not waiting:
                break
            self._start_here(pool, waiting.popleft())
        return bool(self._local or self._remote or self._for_anywhere)

    def _start_here(self, pool: ThreadPoolExecutor, pending: PendingCompile) -> None:
        # Imported here, so that a run which the cache answers starts without the worker and the log reader.
        from warnbudget.compile.run.remote import execute_timed

        request = pending.results.request(pending.job)
        future = pool.submit(execute_timed, request, self._launcher, self._probes)
        self._local[future] = pending
        future.add_done_callback(self._done.put)

    def _feed_cluster(self) -> bool:
        """False if there is no cluster to use just now."""
        if self._cluster is None or not (self._for_anywhere or self._remote):
            return False
        if why := self._cluster.unusable_because:
            self._progress.remark("unusable", f"compiling on this machine, as {why}")
            self._take_back()
            return False
        # One task for each slot. Dask would queue any more on one worker, while another may fall idle.
        # With no workers yet, the one waiting task makes an adaptive cluster start some.
        while self._for_anywhere and len(self._remote) < max(1, self._cluster.slots):
            pending = self._for_anywhere.popleft()
            if option := pending.job.too_hard_option:
                self._reject(pending, f"with {option} nobody can tell whether a worker reads the same files")
                continue
            future = self._cluster.submit(pending.results.request(pending.job))
            self._remote[future] = pending
            future.add_done_callback(self._done.put)
        return True

    def _take_back(self) -> None:
        while self._remote:
            future, pending = self._remote.popitem()
            future.cancel()
            self._for_anywhere.appendleft(pending)

    def _from_here(self, future: Future[TimedResult]) -> Iterator[Finished]:
        pending = self._local.pop(future)
        try:
            timed = future.result()
        except CompilerKilled as kill:
            yield pending, kill
            return
        if timed.result.failure and self._launcher.stopped:
            return
        # A unit that fails here too was no fault of the worker's.
        if pending.rejection and not timed.result.failure:
            self._progress.remark(
                "rejected", f"{pending.name} was compiled on this machine: {pending.rejection}"
            )
        yield self._accepted(pending, timed)

    def _from_cluster(self, future: Future[TimedResult]) -> Iterator[Finished]:
        if (pending := self._remote.pop(future, None)) is None:
            return  # We took it back.
        assert self._cluster is not None
        if not (why := self._cluster.why_failed(future)):
            timed = future.result()
            mismatch = pending.results.mismatch(pending.job, timed.result) or _odd_failure(timed.result)
            if not mismatch:
                yield self._accepted(pending, timed)
                return
            why = f"on the worker {timed.worker}, {mismatch}"
        self._reject(pending, why)

    def _reject(self, pending: PendingCompile, why: str) -> None:
        _log.debug("%s is compiled on this machine: %s", pending.name, why)
        pending.rejection = why
        self._for_here.append(pending)

    def _accepted(self, pending: PendingCompile, timed: TimedResult) -> Finished:
        pending.seconds = timed.seconds
        self._progress.count_compile(
            pending.past_seconds,
            timed.seconds,
            is_remote=timed.worker is not None,
            only_preprocessed=pending.job.goal is Goal.FILES_READ,
        )
        return pending, pending.results.accept(pending.job, timed.result)


def _odd_failure(result: CompileResult) -> str | None:
    """A failure that names no line of source, such as a crash, may be the worker's fault."""
    return None if any(error.line for error in result.errors) else result.failure
