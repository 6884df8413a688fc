"""Reading the parts of one large log at once, in several processes.

A worker cannot know the state that its part starts in, such as make's directory, so it assumes the state
after the log's head. Its work is used only if the part before did end that way, and otherwise the part is
read again here.
"""

import contextlib
import logging
import multiprocessing
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from warnbudget.logs.counting.findings import Findings
from warnbudget.logs.input import source
from warnbudget.logs.input.parts import Part
from warnbudget.logs.input.search import search
from warnbudget.logs.input.windows import Window, windows
from warnbudget.logs.scanner import Scanner
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots

# Every process may meet every site, so past this many a worker gives up rather than multiply the memory.
MOST_SITES_A_WORKER = 20_000
_log = logging.getLogger(__name__)


def scan_parts(
    name: str, parts: Sequence[Part], roots: Roots, build_dir: str | None, progress: source.Progress | None
) -> Snapshot:
    head, ours, *theirs = parts
    findings = Findings(roots, build_dir)
    scanner = Scanner(findings)
    _read(scanner, name, head)
    assumed = findings.state
    with contextlib.ExitStack() as stack:
        workers = {
            part: stack.enter_context(
                _worker(partial(_work, Findings(roots, build_dir, assumed), name, part))
            )
            for part in theirs
            if assumed
        }
        # The workers keep pace with this process.
        _read(scanner, name, ours, progress and (lambda done: progress((done or 0) * (len(workers) + 1))))
        for part in theirs:
            later = workers[part]() if assumed and findings.state == assumed else None
            # One that stopped within a compile's output has lost track of it, unless the log ends there.
            if later and (part.end is None or later.state):
                _log.debug("another process read from byte %d", part.start)
                findings.merge(later)
                scanner = Scanner(findings)
            else:
                _read(scanner, name, part, progress)
    return findings.snapshot()


def _read(scanner: Scanner, name: str, part: Part, progress: source.Progress | None = None) -> None:
    for window in _windows(name, part, progress):
        scanner.read(window, search(window))


def _work(findings: Findings, name: str, part: Part) -> Findings | None:
    scanner = Scanner(findings)
    for window in _windows(name, part):
        scanner.read(window, search(window))
        if len(findings.sites.tallies) > MOST_SITES_A_WORKER:
            return None
    findings.close()
    return findings


def _windows(name: str, part: Part, progress: source.Progress | None = None) -> Iterator[Window]:
    texts = source.read_text(name, progress=progress, start=part.start, end=part.end)
    return windows(texts, above=part.above, ends_the_log=part.end is None)


@contextlib.contextmanager
def _worker(work: Callable[[], Findings | None]) -> Iterator[Callable[[], Findings | None]]:
    """Start the work in a forked process, and give a function that waits for it and raises what it raised."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def run() -> None:
        receiver.close()  # Or it would wait for ever on a parent that was killed.
        try:
            outcome: Findings | Exception | None = work()
        except WarnbudgetError as error:
            outcome = error
        except Exception:
            outcome = RuntimeError(f"a process that read a part of the log failed:\n{traceback.format_exc()}")
        with contextlib.suppress(BrokenPipeError):
            sender.send(outcome)

    def wait() -> Findings | None:
        try:
            outcome: Findings | Exception | None = receiver.recv()
        except (EOFError, OSError):
            _log.warning(
                "a process that was to read a part of the log died or could not start; reading it here"
            )
            return None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    process = forking.Process(target=run, daemon=True)
    try:
        with contextlib.suppress(OSError), sender, _ctrl_c_held():  # The machine may allow no more processes.
            process.start()
        yield wait
    finally:
        receiver.close()
        if process.pid:
            process.kill()
            process.join()


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker that starts meanwhile never sees Ctrl-C, so it prints no traceback. Its parent ends it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
