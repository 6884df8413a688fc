"""Starting compilers: never through a shell, and never left running."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def find_executable(command: str) -> str:
    found = shutil.which(os.path.expanduser(command))
    if found is None:
        raise WarnbudgetError(f"the compiler '{command}' is not an executable file, and is not on PATH.")
    return os.path.abspath(found)


def _environment(**extra: str) -> dict[str, str]:
    # hipcc turns to nvcc when it finds no AMD GPU, and a compiler cache would answer for another compiler.
    return {"HIP_PLATFORM": "amd", **os.environ, "LANGUAGE": "en", "CCACHE_DISABLE": "1", **extra}


def query(arguments: Sequence[str], directory: str | None = None) -> "subprocess.CompletedProcess[bytes]":
    """Ask a compiler something that takes no time."""
    try:
        return subprocess.run(
            arguments,
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            timeout=120,
            start_new_session=True,  # Or Ctrl-C would cut the answer short, and we might keep it.
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WarnbudgetError(f"cannot run the compiler {arguments[0]}: {error}") from error


def output_of(arguments: Sequence[str]) -> str:
    """What a query prints, or nothing if it fails."""
    run = query(arguments)
    return "" if run.returncode else run.stdout.decode(errors="replace")


class Launcher:
    """Runs compilers from many threads, and can end them all."""

    def __init__(self, scratch: Path, timeout: float) -> None:
        self.scratch = scratch
        # The date makes __DATE__ and __TIME__ the same in every compile.
        self._environment = _environment(TMPDIR=str(scratch), SOURCE_DATE_EPOCH="0")
        self._timeout = timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.RLock()  # A signal can arrive while `stop` holds it.
        self.stopped = False

    def run(self, arguments: Sequence[str], directory: str, log: Path) -> str | None:
        """Compile with all output added to `log`. Returns what went wrong, if anything did."""
        try:
            with self._lock, log.open("ab") as output:
                if self.stopped:
                    return "it was interrupted"
                # A session of its own, so that the driver's children can be ended with it.
                process = subprocess.Popen(
                    arguments,
                    cwd=directory,
                    env=self._environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
                self._running.add(process)
        except (OSError, ValueError) as error:
            return f"cannot start the compiler: {error}"
        timed_out = threading.Event()

        def time_out() -> None:
            timed_out.set()
            _end(process)

        # Popen.wait(timeout) polls, which would add up to 50 ms to every file.
        timer = threading.Timer(self._timeout, time_out)
        timer.start()
        status = process.wait()
        timer.cancel()
        with self._lock:
            self._running.remove(process)
        if timed_out.is_set():
            return f"it timed out after {self._timeout:g} s (--timeout)"
        return f"the compiler exited with status {status}" if status else None

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            for process in self._running:
                _end(process)

    @contextlib.contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """While it is open, Ctrl-C ends the compilers and leaves us running, to keep what they have done."""
        in_main_thread = threading.current_thread() is threading.main_thread()
        heeded = [each for each in _STOP_SIGNALS if in_main_thread and not _is_ignored_hangup(each)]
        handlers = {each: signal.signal(each, lambda *_: self.stop()) for each in heeded}
        try:
            yield
        finally:
            for each, handler in handlers.items():
                signal.signal(each, handler)


def _is_ignored_hangup(number: signal.Signals) -> bool:
    """Under nohup, a long survey must outlive its terminal."""
    return number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
