"""The client of a Dask cluster. Only a run with `--scheduler` imports this module."""

import asyncio
import contextlib
import logging
import pickle
import time
import uuid
from concurrent.futures import CancelledError, Future
from typing import Any, cast

from warnbudget.compile.run.messages import CompileRequest, TimedResult
from warnbudget.compile.run.process import CompilerKilled
from warnbudget.compile.run.remote import RemoteCall
from warnbudget.support.errors import WarnbudgetError

# How long we wait for the scheduler to answer, and for it to have a worker.
ANSWER_SECONDS = 10.0
WORKER_WAIT_SECONDS = 10.0
_POLL_SECONDS = 1.0


class Cluster:
    """After it has connected, no method waits for the network: that happens on the client's own thread."""

    def __init__(self, address: str, compile_timeout: float) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise WarnbudgetError("--scheduler needs Dask: pip install '.[cluster]'") from error
        self._address, self._compile_timeout, self._run_id = address, compile_timeout, uuid.uuid4().hex
        self._log_levels = _silence_dask()
        try:
            self._client: Any = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except Exception as error:  # Dask has no one class for a bad address, a refusal and a TLS failure.
            self._restore_logging()
            raise WarnbudgetError(
                f"cannot reach the Dask scheduler at {address}: {error or type(error).__name__}\n"
                "Start it, or leave out --scheduler and WARNBUDGET_SCHEDULER to compile on this machine."
            ) from error
        # How many compilers the workers can run at once.
        self.slots = 0
        self._had_workers_at, self._answers = time.monotonic(), True
        self._loop = cast(Any, self._client.loop).asyncio_loop
        self._polling = asyncio.run_coroutine_threadsafe(self._poll(), self._loop)

    @property
    def unusable_because(self) -> str | None:
        """It becomes usable again when workers arrive, as they do from a busy Slurm queue."""
        if time.monotonic() - self._had_workers_at < WORKER_WAIT_SECONDS:
            return None
        return f"the scheduler at {self._address} {'has no workers' if self._answers else 'does not answer'}"

    def submit(self, request: CompileRequest) -> Future[TimedResult]:
        """Cancelling the future ends the remote compiler."""
        call = pickle.dumps(RemoteCall(request, self._run_id, self._compile_timeout))
        return asyncio.run_coroutine_threadsafe(self._execute(call), self._loop)

    def why_failed(self, future: Future[TimedResult]) -> str | None:
        """Why a finished future has no result. None if it has one."""
        error = CancelledError() if future.cancelled() else future.exception()
        if isinstance(error, CancelledError):
            return f"the scheduler at {self._address} was lost, or cancelled the work"
        if isinstance(error, CompilerKilled):
            return "its compiler was killed on a worker, or timed out there"
        if isinstance(error, ImportError | AttributeError):
            return f"a worker has no warnbudget, or another one ({error})"
        return f"the cluster could not compile it: {error}" if error else None

    def close(self) -> None:
        self._polling.cancel()
        with contextlib.suppress(OSError, asyncio.TimeoutError):
            self._client.close(timeout=2)
        self._restore_logging()

    def _restore_logging(self) -> None:
        for logger, level in self._log_levels.items():
            logger.setLevel(level)

    async def _execute(self, call: bytes) -> TimedResult:
        future = self._client.submit(pickle.loads, call, key=f"warnbudget-{uuid.uuid4().hex}")
        try:
            result: TimedResult = pickle.loads(await future)
            return result
        finally:
            future.release()

    async def _poll(self) -> None:
        while True:
            try:
                threads = await asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS)
                self.slots, self._answers = sum(threads.values()), True
            except Exception:  # As when connecting, a lost scheduler raises errors of many classes.
                self.slots, self._answers = 0, False
            if self.slots:
                self._had_workers_at = time.monotonic()
            await asyncio.sleep(_POLL_SECONDS)


def _silence_dask() -> dict[logging.Logger, int]:
    """Dask logs a traceback for each lost connection, where we say one line. Returns the old levels."""
    levels = {
        logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))
    }
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    return levels
