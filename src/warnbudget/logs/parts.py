"""Reading the parts of one large log at once, in several processes.

A helper cannot know the state that its part starts in, such as make's directory, so it assumes the state
after the log's head. Its work is used only if the part before did end that way. If not, the part is read
again here.
"""

import contextlib
import logging
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection

from warnbudget.logs import source
from warnbudget.logs.cuts import Part
from warnbudget.logs.framing import windows
from warnbudget.logs.scanner import Scanner
from warnbudget.logs.triggers import search
from warnbudget.paths import Roots
from warnbudget.snapshot import Snapshot

_log = logging.getLogger(__name__)


def scan_parts(
    name: str, parts: Sequence[Part], roots: Roots, build_dir: str | None, progress: source.Progress | None
) -> Snapshot:
    head, ours, *theirs = parts
    scanner = Scanner(roots, build_dir)
    _read(scanner, name, head)
    assumed = scanner.carried
    with contextlib.ExitStack() as stack:
        helpers = {
            part: stack.enter_context(_helper(Scanner(roots, build_dir, assumed), name, part))
            for part in theirs
            if assumed
        }
        # The helpers keep pace with this process.
        _read(scanner, name, ours, progress and (lambda done: progress((done or 0) * (len(helpers) + 1))))
        scanner.wind_up()
        for part in theirs:
            if assumed and scanner.carried == assumed and (later := _result(helpers[part])):
                _log.debug("another process read from byte %d", part.start)
                later.follow(scanner)
                scanner = later
            else:
                _read(scanner, name, part, progress)
    return scanner.finish()


def _read(scanner: Scanner, name: str, part: Part, progress: source.Progress | None = None) -> None:
    texts = source.read_range(name, part.start, part.end, progress)
    for window in windows(texts, above=part.above, ends_the_log=part.end is None):
        scanner.read(window, search(window))


@contextlib.contextmanager
def _helper(scanner: Scanner, name: str, part: Part) -> Iterator[Connection]:
    """Where the scanner arrives once another process has read the part with it."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def work() -> None:
        receiver.close()  # Or it would wait for ever on a parent that was killed.
        # The parent then reads the part, meets the same error and reports it.
        with contextlib.suppress(Exception):
            _read(scanner, name, part)
            scanner.wind_up()
            sender.send(scanner)

    process = forking.Process(target=work, daemon=True)
    try:
        with contextlib.suppress(OSError), sender, _ctrl_c_held():  # The machine may allow no more processes.
            process.start()
        yield receiver
    finally:
        receiver.close()
        if process.pid:
            process.kill()
            process.join()


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A helper that starts meanwhile never sees Ctrl-C, so it prints no traceback. Its parent ends it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _result(helper: Connection) -> Scanner | None:
    try:
        scanner: Scanner = helper.recv()
    except (EOFError, OSError):
        return None
    return scanner
