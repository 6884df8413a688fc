"""Deciding where and when each compile runs."""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from warnbudget.compile.job import Job
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.progress import ProgressTracker
from warnbudget.compile.run.process import CompilerKilled, CompilerTimedOut, Launcher
from warnbudget.compile.runner import Runner

_TICK_SECONDS = 0.25


@dataclass
class PendingCompile:
    """A compile that the cache does not have."""

    index: int
    runner: Runner
    job: Job
    # How long it took last time, and how long it takes now.
    past_seconds: float | None
    seconds: float = 0


Finished = tuple[PendingCompile, Outcome | CompilerKilled]


class Dispatcher:
    def __init__(self, launcher: Launcher, threads: int, progress: ProgressTracker) -> None:
        self._launcher, self._threads, self._progress = launcher, threads, progress
        self._running: dict[Future[Outcome], PendingCompile] = {}
        self._done: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def run(self, compiles: Sequence[PendingCompile]) -> Generator[Finished, None, None]:
        """Each compile as it finishes. After Ctrl-C, only those that had finished."""
        self._progress.begin_step([pending.past_seconds for pending in compiles])
        # A slow unit that starts last keeps everyone waiting. One that we have not timed may be slow.
        ordered = sorted(compiles, key=lambda pending: -(pending.past_seconds or float("inf")))
        killed = []
        for pending, outcome in self._in_parallel(ordered, self._threads):
            if isinstance(outcome, Outcome | CompilerTimedOut):
                yield self._counted(pending, outcome)
            else:
                killed.append(pending)
        # The usual killer is the kernel, when many compilers use up the memory. One alone may fit.
        for pending, outcome in self._in_parallel(killed, 1):
            yield self._counted(pending, outcome)
        self._progress.report()

    def _in_parallel(self, compiles: Sequence[PendingCompile], threads: int) -> Iterator[Finished]:
        waiting = deque(compiles)
        with ThreadPoolExecutor(threads) as pool:
            try:
                while self._running or (waiting and not self._launcher.stopped):
                    # Only a few wait in the pool. With all of them there, results could pile up in memory.
                    while waiting and len(self._running) < 2 * threads and not self._launcher.stopped:
                        pending = waiting.popleft()
                        future = pool.submit(self._compile_here, pending)
                        self._running[future] = pending
                        future.add_done_callback(self._done.put)
                    self._progress.report(threads)
                    try:
                        future = self._done.get(timeout=_TICK_SECONDS)
                    except Empty:
                        continue
                    pending = self._running.pop(future)
                    try:
                        outcome = future.result()
                    except CompilerKilled as kill:
                        yield pending, kill
                        continue
                    if outcome.compiled or not self._launcher.stopped:
                        yield pending, outcome
            except BaseException:
                self._launcher.stop()  # Or the pool would wait for the compilers.
                raise

    def _compile_here(self, pending: PendingCompile) -> Outcome:
        began = time.monotonic()
        try:
            return pending.runner.obtained(pending.job, self._launcher)
        finally:
            pending.seconds = time.monotonic() - began

    def _counted(self, pending: PendingCompile, outcome: Outcome | CompilerKilled) -> Finished:
        self._progress.count_compile(pending.past_seconds, pending.seconds, False)
        return pending, outcome
