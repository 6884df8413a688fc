"""The caller's side of a compile: make the job, look in the cache, and store what the worker returns."""

import contextlib
import logging
import os
from dataclasses import replace

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.key import cache_key
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command.arguments import parse_arguments
from warnbudget.compile.command.compilers import Compilers
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.rewrite import CompileOverrides, rewritten
from warnbudget.compile.command.translate import Translator
from warnbudget.compile.job import READS_ONLY, Job
from warnbudget.compile.outcome import Outcome, OutcomeMaker
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import Environment
from warnbudget.compile.run.worker import CompileRequest, CompileResult
from warnbudget.model.compiler import Compiler

_NOT_FOR_GCC = ("hip", "cuda", "cl")
_log = logging.getLogger(__name__)


class RunContext:
    """What all the compiles of one run share on the caller's side."""

    def __init__(self, checkout: Checkout, cache: Cache) -> None:
        self.checkout, self.cache, self.probes = checkout, cache, Probes(checkout.roots)
        self.compilers = Compilers(self.probes.driver, cache)
        self.translator = Translator(self.compilers)

    def compiler(self, command: str, env: Environment = ()) -> Compiler:
        return self.compilers.find(command, env).compiler

    def compiler_version(self, command: str, env: Environment = ()) -> str:
        return self.compilers.find(command, env).version


class JobRunner:
    """It sees each file as it was at the first look, so it serves one batch of units, on one thread."""

    def __init__(self, context: RunContext, overrides: CompileOverrides, code: bool | str) -> None:
        self._context, self._code = context, code
        self._overrides = replace(overrides, contents=dict(overrides.contents))
        self._checkout, self._cache = context.checkout, context.cache
        self._view = context.probes.view(overrides.contents)
        self._outcomes = OutcomeMaker(context.checkout)

    def job(self, entry: Entry) -> Job | None:
        """None for a unit in a language that a borrowed compiler does not have."""
        context, overrides = self._context, self._overrides
        env = (*entry.env, *overrides.env)
        installed = context.compilers.find(overrides.compiler or entry.compiler, env)
        if overrides.foreign and not installed.is_clang and entry.spoken_language in _NOT_FOR_GCC:
            return None
        chosen = rewritten(entry, overrides, installed.is_clang)
        if overrides.compiler or overrides.foreign:
            chosen = context.translator.translated(chosen, entry, installed, overrides.foreign)
        chosen += parse_arguments(overrides.extra)
        question = installed.question_for(entry, chosen)
        plan = context.probes.driver.plans[question]
        if not plan.passes and os.path.isdir(entry.directory):  # A wrapper may need the unit's own folder.
            question = question._replace(directory=entry.directory)
            plan = context.probes.driver.plans[question]
        return Job(
            entry,
            overrides,
            self._code,
            self._checkout.roots,
            installed.compiler,
            installed.version,
            tuple(chosen),
            question,
            plan,
        )

    def cached(self, job: Job) -> Outcome | None:
        for code in (False, READS_ONLY) if job.code == READS_ONLY else (job.code,):
            if result := self._look_up(job, code):
                with contextlib.suppress(ValueError, TypeError):  # The cache may be damaged.
                    return self._outcomes.make(job, result)
        return None

    def request(self, job: Job) -> CompileRequest:
        _log.debug("compiling %s", job.entry.file)
        if job.code and (usual := self._look_up(job, False)):
            return CompileRequest(job, usual.reads, usual.sites)
        keys = (self._key(job, code) for code in (False, job.code) if job.overrides.contents)
        latest = next(filter(None, (self._cache.latest(key, self._checkout) for key in keys)), None)
        return CompileRequest(job, latest.reads if latest else ())

    def mismatch(self, job: Job, result: CompileResult) -> str | None:
        """Why a result may not be what the job gives with our compiler and files. None if it is."""
        if result.fingerprint != job.plan.fingerprint:
            return "the compiler differs there"
        if result.dependencies is None:
            return result.too_hard
        if result.dependencies.state(self._view) == result.state:
            return None
        for path, digest in result.digests.items():
            if digest != (self._view.content_digest[path] or b""):
                return f"{job.roots.resolve(path)} differs there"
        return "a header, link or include folder that it looks for differs there"

    def accept(self, job: Job, result: CompileResult) -> Outcome:
        """Stores the result if it can be used again."""
        if not (result.failure or result.doubts):
            self._store(job, result)
        return self._outcomes.make(job, result)

    def _look_up(self, job: Job, code: bool | str) -> CompileResult | None:
        if (found := self._cache.get(self._key(job, code), self._view)) is None:
            return None
        generated, _, sites = found[1].partition("\0")
        return CompileResult(job.plan.fingerprint, sites, code=generated or None, reads=found[0].reads)

    def _store(self, job: Job, result: CompileResult) -> None:
        if (why_not := self.mismatch(job, result)) or result.dependencies is None:
            _log.debug("not caching %s: %s", job.entry.file, why_not)
            return
        texts = (
            {job.code: f"{result.code or ''}\0{result.sites}"}
            if result.code or job.code == READS_ONLY
            else {}
        )
        if result.has_usual_sites and job.code != READS_ONLY:
            texts[False] = f"\0{result.sites}"
        for code, text in texts.items():
            self._cache.put(self._key(job, code), result.dependencies, result.state, text, self._view)

    def _key(self, job: Job, code: bool | str) -> bytes:
        return cache_key(job, code, self._view, self._context.compilers)
