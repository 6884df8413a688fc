"""Getting the outcomes of one recipe's jobs, from the cache or from the compiler."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile import records
from warnbudget.compile.cache.dependencies import Dependencies, Tracer
from warnbudget.compile.cache.file_view import Memo, Tree
from warnbudget.compile.cache.store import Cache
from warnbudget.compile.command.arguments import Group, groups
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.driver import Toolchains
from warnbudget.compile.command.rewrite import CompileOverrides, has_clang_modules, trial_options
from warnbudget.compile.command.translate import Translator
from warnbudget.compile.job import Job
from warnbudget.compile.outcome import Outcome, outcome_of, troubles_of, unit_of
from warnbudget.compile.run.process import Launcher
from warnbudget.compile.run.sandbox import Sandbox
from warnbudget.model import options
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Unit

_TRIAL = "trial"
_log = logging.getLogger(__name__)


class Runner:
    """It sees the files as they were when it first looked, so it serves for one pass over the units."""

    def __init__(
        self,
        overrides: CompileOverrides,
        code: bool,
        home: str,
        toolchains: Toolchains,
        translator: Translator,
        cache: Cache,
    ) -> None:
        self._overrides, self._home, self._cache = overrides, home, cache
        self._code = code
        self._toolchains, self._translator = toolchains, translator
        self._tree = Tree(toolchains.checkout, overrides.contents)
        self._tracer = Tracer(self._tree)
        self._from_root = Memo(self._without_checkout)

    def job(self, entry: Entry) -> Job | None:
        """None for a unit in a language that a foreign compiler does not have."""
        overrides = self._overrides
        executable, compiler = self._toolchains.compiler(overrides.compiler or entry.compiler)
        is_clang = compiler.family == "clang"
        chosen: Sequence[Group] = trial_options(entry, overrides, is_clang)
        if overrides.foreign:
            if not is_clang and entry.spoken_language in ("hip", "cuda", "cl"):
                return None
            chosen = self._translator.translated(chosen, executable, is_clang, entry)
        chosen = (*chosen, *groups(overrides.extra))
        toolchain = self._toolchains.of(executable, entry, chosen)
        return Job(entry, overrides, executable, compiler, chosen, toolchain, self._tree)

    def recalled(self, job: Job) -> Outcome | None:
        return self._recalled(job, _with_code(job) if self._code else _TRIAL)

    def obtained(self, job: Job, launcher: Launcher) -> Outcome:
        with tempfile.TemporaryDirectory(dir=launcher.scratch) as folder:
            bench = Sandbox(job, launcher, Path(folder))
            _log.debug("compiling %s", job.entry.file)
            output, failure, reads, code = bench.compile_with_code() if self._code else bench.compile()
        text, reads = records.to_text(output), [] if failure else [*reads, *job.option_files]
        troubles = troubles_of(job, self._unit(job), output, failure)
        if (
            troubles.complete
            and (code or not self._code)
            and (dependencies := self._dependencies(job, reads))
        ):
            self._keep(
                job, _with_code(job) if code else _TRIAL, dependencies, f"{code or ''}\n{text}", bench.began
            )
        return replace(self._outcome(job, text, troubles), spelled_reads=reads, code=code)

    def _recalled(self, job: Job, kind: str) -> Outcome | None:
        if kept := self._cache.get(job.key(kind), self._tree):
            code, _, text = kept[1].partition("\n")
            with contextlib.suppress(ValueError, TypeError):
                return replace(self._outcome(job, text), spelled_reads=kept[0].reads, code=code or None)
        return None

    def _dependencies(self, job: Job, reads: Sequence[str]) -> Dependencies | None:
        """None when the compiler's list cannot be all that it read."""
        is_listed = any(os.path.basename(path) == os.path.basename(job.entry.file) for path in reads)
        built_in = job.toolchain.include_folders
        if not is_listed or built_in is None or has_clang_modules(job.words) or "\n" in job.entry.directory:
            return None
        folders = [*job.own_include_folders, *map(job.absolute, built_in)]
        found = self._tracer.dependencies(reads, folders, job.defines)
        forced = [name for name in job.forced_includes if not os.path.isabs(name)]
        # A file that -include names is looked for in the working directory, and then like any header.
        if not (found and forced):
            return found
        return found._replace(folders=[*found.folders, job.entry.directory], names=[*found.names, *forced])

    def _keep(self, job: Job, kind: str, dependencies: Dependencies, result: str, began: int) -> None:
        state = dependencies.state(self._tree)
        is_same_compiler = self._tree.unchanged_since(self._toolchains.began, job.toolchain.programs)
        if is_same_compiler and self._tree.unchanged_since(began, dependencies.found(self._tree)):
            self._cache.put(job.key(kind), dependencies, state, result, self._tree)
        else:
            _log.debug("not keeping %s: something that it read changed meanwhile", job.entry.file)

    def _unit(self, job: Job) -> Unit:
        return unit_of(job.entry, self._tree.checkout.roots, self._home)

    def _outcome(self, job: Job, text: str, troubles: Snapshot | None = None) -> Outcome:
        overrides = job.overrides
        given = [word for word in job.entry.arguments if word not in overrides.without] + list(
            overrides.extra
        )
        recorded = self._from_root[options.shared(job.words if overrides.foreign else given)]
        return outcome_of(job, self._unit(job), recorded, text, troubles)

    def _without_checkout(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._tree.checkout.from_root, words))


def _with_code(job: Job) -> str:
    """The checkout's place is in the code wherever __FILE__ is, so it is hidden from `Checkout` here."""
    return "with code " + os.fsencode(job.entry.file).hex()
