"""What runs on a Dask worker.

A request and its result travel as pickled bytes, which Dask never opens. So the scheduler needs no
warnbudget, and a worker with another warnbudget reports that, and does not crash on classes that it lacks.
"""

import pickle
import tempfile
import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from warnbudget.compile.cache.store import own_code
from warnbudget.compile.run.messages import CompileRequest, TimedResult
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import Launcher
from warnbudget.compile.run.worker import execute
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.version import VERSION

_CANCEL_CHECK_SECONDS = 0.2


class RemoteCall:
    """Unpickling this runs the request. The Dask task is then just `pickle.loads`, which every worker has."""

    def __init__(self, request: CompileRequest, run_id: str, timeout: float) -> None:
        self._arguments = own_code(), run_id, timeout, pickle.dumps(request)

    def __reduce__(self) -> tuple[Any, ...]:
        return execute_on_worker, self._arguments


def execute_timed(request: CompileRequest, launcher: Launcher, probes: Probes) -> TimedResult:
    began = time.monotonic()
    return TimedResult(execute(request, launcher, probes), time.monotonic() - began)


def execute_on_worker(client_code: bytes, run_id: str, timeout: float, pickled_request: bytes) -> bytes:
    from distributed import get_worker

    worker, finished = get_worker(), threading.Event()
    if client_code != own_code():
        raise WarnbudgetError(
            f"the worker {worker.address} has another warnbudget ({VERSION}, with other code)"
        )
    request = pickle.loads(pickled_request)
    state = _state_of_run(run_id)
    probes = state.setdefault("probes", Probes(request.job.roots))
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        launcher = Launcher(Path(scratch), timeout)
        watching = worker, worker.get_current_task(), launcher, finished
        threading.Thread(target=_stop_when_cancelled, args=watching, daemon=True).start()
        try:
            return pickle.dumps(execute_timed(request, launcher, probes)._replace(worker=worker.address))
        finally:
            finished.set()


@lru_cache(maxsize=16)
def _state_of_run(run_id: str) -> dict[str, Probes]:
    """A worker outlives a run, and its compiler may be replaced, so each run asks the compiler anew."""
    return {}


def _stop_when_cancelled(worker: Any, key: str, launcher: Launcher, finished: threading.Event) -> None:
    """Dask cannot interrupt a running task. It only marks it, after Ctrl-C or when the client dies."""
    while not finished.wait(_CANCEL_CHECK_SECONDS):
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            launcher.stop()
