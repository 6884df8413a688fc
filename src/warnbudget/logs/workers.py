"""Reading the parts of one large log at once, in several processes.

A worker cannot know the state that its part starts in, such as the folder that make has entered. It assumes
the state that the log's short first part ended in. If that turns out wrong, its work is thrown away and the
part is read again in this process.
"""

import contextlib
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event

from warnbudget.logs.counting.findings import Findings, ScanState
from warnbudget.logs.input import source
from warnbudget.logs.input.parts import LogPart
from warnbudget.logs.input.search import search
from warnbudget.logs.input.windows import Window, windows
from warnbudget.logs.scanner import Scanner
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.paths import Roots

# Each worker may hold its own copy of every site. To bound the memory, one that finds more gives up.
MOST_SITES_A_WORKER = 20_000
_log = logging.getLogger(__name__)
# In a worker: set once nobody waits for its result any longer.
_cancelled: Event


def scan_parts(
    name: str,
    parts: Sequence[LogPart],
    roots: Roots,
    build_dir: str | None,
    progress: source.OnProgress | None,
) -> Snapshot:
    head, own_part, *other_parts = parts
    findings = Findings(roots, build_dir)
    scanner = Scanner(findings)
    _read(scanner, name, head)
    assumed = findings.state
    futures: dict[LogPart, Future[Findings | None]] = {}
    with contextlib.ExitStack() as stack:
        if assumed:
            # The machine may allow no more processes, or have no semaphores.
            with contextlib.suppress(OSError, NotImplementedError, BrokenProcessPool), _ctrl_c_held():
                pool = stack.enter_context(_pool(len(other_parts)))
                for part in other_parts:
                    futures[part] = pool.submit(_work, name, part, roots, build_dir, assumed)
        # The workers read about as fast as this process, so their progress is estimated from its own.
        _read(scanner, name, own_part, progress and (lambda done: progress((done or 0) * (len(futures) + 1))))
        for part in other_parts:
            later = _result(futures[part]) if part in futures and findings.state == assumed else None
            # A part that ends within a compile's output cannot be continued, unless the log ends there too.
            if later and (part.end is None or later.state):
                _log.debug("another process read from byte %d", part.start)
                findings.merge(later)
                scanner = Scanner(findings)
            else:
                _read(scanner, name, part, progress)
    return findings.snapshot()


def _read(scanner: Scanner, name: str, part: LogPart, progress: source.OnProgress | None = None) -> None:
    for window in _windows(name, part, progress):
        scanner.read(window, search(window))


def _work(name: str, part: LogPart, roots: Roots, build_dir: str | None, state: ScanState) -> Findings | None:
    findings = Findings(roots, build_dir, state)
    scanner = Scanner(findings)
    for window in _windows(name, part):
        scanner.read(window, search(window))
        if len(findings.sites.tallies) > MOST_SITES_A_WORKER or _cancelled.is_set():
            return None
    findings.close()
    return findings


def _result(future: "Future[Findings | None]") -> Findings | None:
    try:
        return future.result()
    except BrokenProcessPool:
        _log.warning("a process that was reading a part of the log died; reading that part again")
        return None


def _windows(name: str, part: LogPart, progress: source.OnProgress | None = None) -> Iterator[Window]:
    texts = source.read_text(name, progress=progress, start=part.start, end=part.end)
    return windows(texts, above=part.above, ends_the_log=part.end is None)


@contextlib.contextmanager
def _pool(size: int) -> Iterator[ProcessPoolExecutor]:
    """A pool whose workers stop when the block ends, and also when this process is killed."""
    # A forked worker starts at once, where a spawned one would import everything again.
    forking = multiprocessing.get_context("fork")
    cancelled, (read_end, write_end) = forking.Event(), forking.Pipe(duplex=False)
    arguments = cancelled, read_end, write_end
    with read_end, write_end, ProcessPoolExecutor(size, forking, _start_worker, arguments) as pool:
        try:
            yield pool
        finally:
            cancelled.set()


def _start_worker(cancelled: Event, read_end: Connection, write_end: Connection) -> None:
    global _cancelled
    _cancelled = cancelled
    write_end.close()

    def exit_with_parent() -> None:
        read_end.poll(None)  # Nothing is ever sent, so this returns when the parent's end closes.
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker that starts in this block never sees Ctrl-C, so it prints no traceback."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
