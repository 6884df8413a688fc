"""Starting compilers: never through a shell, and never left running."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.lazy_regex import lazy_regex

# Variables as (name, value), on top of our own. None or an empty value unsets one.
Environment = Sequence[tuple[str, str | None]]

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# SIGKILL and SIGTERM, as Python reports them and as a wrapper's shell does.
_KILLED_STATUSES = (-9, -15, 128 + 9, 128 + 15)
# What hipcc, or clang's or gcc's driver, prints when the process that it started is killed or gets no memory.
_KILLED_MESSAGE = lazy_regex(
    rb"^(?:[^\s:]+: [a-z ]*error: (?:unable to execute command: )?(?:Killed|Terminated)\b"
    rb"|child died with signal (?:9|15),"
    rb"|[^\s:]+: out of memory|LLVM ERROR: out of memory|virtual memory exhausted"
    rb"|\S.*error: .*: No space left on device$)",
    re.M,
)
_LAST_BYTES = 1 << 16


class CompilerKilled(Exception):
    """The compiler did not get to finish, so its failure says nothing about the code."""


class CompilerTimedOut(CompilerKilled):
    """We killed it, after `--timeout`."""


def find_executable(command: str, env: Environment = ()) -> str:
    found = shutil.which(os.path.expanduser(command), path=dict(env).get("PATH") or None)
    if found is None:
        raise WarnbudgetError(f"the compiler '{command}' is not an executable file, and is not on PATH.")
    return os.path.abspath(found)


def environment(env: Environment = ()) -> dict[str, str]:
    """All the variables that a compiler runs with."""
    variables = {"HIP_PLATFORM": "amd", **os.environ}  # hipcc turns to nvcc when it finds no AMD GPU.
    for name, value in env:
        variables[name] = value or ""
        if not value:
            del variables[name]
    # ccache could replay the warnings of an older compile.
    return {**variables, "LANGUAGE": "en", "CCACHE_DISABLE": "1"}


def query(
    arguments: Sequence[str], directory: str | None = None, env: Environment = ()
) -> "subprocess.CompletedProcess[bytes]":
    """Ask a compiler a quick question, such as `-###`."""
    try:
        return subprocess.run(
            arguments,
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment(env),
            timeout=120,
            start_new_session=True,  # Or Ctrl-C would cut the answer short, and we might cache it.
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WarnbudgetError(f"cannot run the compiler {arguments[0]}: {error}") from error


class Launcher:
    """Runs compilers from many threads, and can end them all."""

    def __init__(self, scratch: Path, timeout: float) -> None:
        self.scratch, self.timeout = scratch, timeout
        self.stopped = False
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.RLock()  # A signal can arrive while `stop` holds it.

    def run(self, arguments: Sequence[str], directory: str, log: Path, env: Environment = ()) -> str | None:
        """Compile, and add all output to `log`. Returns why it failed, or None. Raises CompilerKilled."""
        # The fixed date makes __DATE__ and __TIME__ the same in every compile.
        variables = environment([*env, ("TMPDIR", str(self.scratch)), ("SOURCE_DATE_EPOCH", "0")])
        try:
            with self._lock, log.open("ab") as output:
                if self.stopped:
                    return "it was interrupted"
                # A session of its own lets us end the driver's children with it.
                process = subprocess.Popen(
                    arguments,
                    cwd=directory,
                    env=variables,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
                self._running.add(process)
        except (OSError, ValueError) as error:
            return f"cannot start the compiler: {error}"
        status = self._wait(process)
        if status and not self.stopped and (status in _KILLED_STATUSES or _reports_a_kill(log)):
            _end(process)  # The driver's children may have outlived it.
            raise CompilerKilled
        return f"the compiler exited with status {status}" if status else None

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            for process in self._running:
                _end(process)

    @contextlib.contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """While this is open, Ctrl-C ends the compilers but not us, so that we can keep their results."""
        in_main_thread = threading.current_thread() is threading.main_thread()
        numbers = [number for number in _STOP_SIGNALS if in_main_thread and not _is_ignored_hangup(number)]
        handlers = {number: signal.signal(number, lambda *_: self.stop()) for number in numbers}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _wait(self, process: "subprocess.Popen[bytes]") -> int:
        timed_out = threading.Event()

        def time_out() -> None:
            timed_out.set()
            _end(process)

        # Popen.wait(timeout) polls, which would add up to 50 ms to every file.
        timer = threading.Timer(self.timeout, time_out)
        timer.start()
        status = process.wait()
        timer.cancel()
        with self._lock:
            self._running.remove(process)
        if timed_out.is_set():
            raise CompilerTimedOut
        return status


def _reports_a_kill(log: Path) -> bool:
    with log.open("rb") as output:
        output.seek(max(0, log.stat().st_size - _LAST_BYTES))
        return _KILLED_MESSAGE.search(output.read()) is not None


def _is_ignored_hangup(number: signal.Signals) -> bool:
    """Under nohup, a long survey must outlive its terminal."""
    return number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
