"""Whether a job's result is in the cache, and whether a worker's result may go there."""

import contextlib
import logging
from collections.abc import Iterator

from warnbudget.compile.cache.file_view import FileView
from warnbudget.compile.cache.key import cache_key
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command.compilers import Compilers
from warnbudget.compile.job import Goal, Job
from warnbudget.compile.outcome import Outcome, OutcomeMaker
from warnbudget.compile.run.messages import CompileRequest, CompileResult

_log = logging.getLogger(__name__)


class ResultCache:
    """The cache, for one view of the files. So it serves one batch of units, on the session's thread."""

    def __init__(self, cache: Cache, view: FileView, compilers: Compilers) -> None:
        self._cache, self._view, self._compilers = cache, view, compilers
        self._outcomes = OutcomeMaker(view.checkout)

    def cached(self, job: Job) -> Outcome | None:
        # A compile for the warnings has also listed the files that it read.
        for goal in (Goal.WARNINGS, job.goal) if job.goal is Goal.FILES_READ else (job.goal,):
            if result := self._look_up(job, goal):
                with contextlib.suppress(ValueError, TypeError):  # The cache may be damaged.
                    return self._outcomes.make(job, result)
        return None

    def request(self, job: Job) -> CompileRequest:
        """The job for a worker, with whatever the cache knows that saves the worker a run."""
        _log.debug("compiling %s", job.entry.file)
        if job.goal.wants_code and (known := self._look_up(job, Goal.WARNINGS)):
            return CompileRequest(job, known.reads, known.sites)
        for goal in (Goal.WARNINGS, Goal.FILES_READ, job.goal) if job.overrides.contents else ():
            if latest := self._cache.latest(self._key(job, goal), self._view.checkout):
                return CompileRequest(job, latest.reads)
        return CompileRequest(job)

    def mismatch(self, job: Job, result: CompileResult) -> str | None:
        """Why our own compiler and files might give another result. None if they would give this one."""
        if result.fingerprint != job.plan.fingerprint:
            return "the compiler differs"
        if result.dependencies is None:
            return result.too_hard
        if result.dependencies.state(self._view) == result.state:
            return None
        for path, digest in zip(result.dependencies.reads, result.digests, strict=True):
            if digest != self._view.content_digest[path]:
                return f"{job.roots.resolve(path)} differs"
        return "a header, link or include folder that it looks for differs"

    def accept(self, job: Job, result: CompileResult) -> Outcome:
        """Stores the result if it can be used again."""
        if not (result.failure or result.doubts):
            self._store(job, result)
        return self._outcomes.make(job, result)

    def _look_up(self, job: Job, goal: Goal) -> CompileResult | None:
        if (found := self._cache.get(self._key(job, goal), self._view)) is None:
            return None
        dependencies, text = found
        code, _, sites = text.partition("\0")
        return CompileResult(job.plan.fingerprint, sites, code=code or None, reads=dependencies.reads)

    def _store(self, job: Job, result: CompileResult) -> None:
        if (why_not := self.mismatch(job, result)) or result.dependencies is None:
            _log.debug("not caching %s: %s", job.entry.file, why_not)
            return
        for goal, code in _goals_met(job, result):
            text = f"{code}\0{result.sites}"
            self._cache.put(self._key(job, goal), result.dependencies, result.state, text, self._view)

    def _key(self, job: Job, goal: Goal) -> bytes:
        return cache_key(job, goal, self._view, self._compilers)


def _goals_met(job: Job, result: CompileResult) -> Iterator[tuple[Goal, str]]:
    """Each with its code. The compile that proves an edit usually serves the next `check` too."""
    if job.goal is Goal.FILES_READ:
        yield job.goal, ""
        return
    if result.code:
        yield job.goal, result.code
    if result.has_usual_sites:
        yield Goal.WARNINGS, ""
