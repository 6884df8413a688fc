"""Doing one piece of work in a forked process, which may always fail to deliver."""

import contextlib
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from typing import TypeVar

Result = TypeVar("Result")


@contextlib.contextmanager
def helper(work: Callable[[], Result | None]) -> Iterator[Callable[[], Result | None]]:
    """Start the work, and give a function that waits for its result: None if it failed in any way."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def run() -> None:
        receiver.close()  # Or it would wait for ever on a parent that was killed.
        with contextlib.suppress(Exception):
            sender.send(work())

    def wait() -> Result | None:
        try:
            result: Result | None = receiver.recv()
        except (EOFError, OSError):
            return None
        return result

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
    """A helper that starts meanwhile never sees Ctrl-C, so it prints no traceback. Its parent ends it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
