"""Getting the outcomes of one recipe's jobs, from the cache or from the compiler."""

import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile import outcome
from warnbudget.compile.arguments import Group, groups, words_of
from warnbudget.compile.cache import Cache
from warnbudget.compile.command import Recipe, has_clang_modules, trial_options
from warnbudget.compile.database import Entry
from warnbudget.compile.footprint import Footprint, Tracer
from warnbudget.compile.foreign import Translator
from warnbudget.compile.job import Job
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.process import Launcher
from warnbudget.compile.toolchain import Toolchains
from warnbudget.compile.tree import Memo, Tree
from warnbudget.compile.workbench import Workbench
from warnbudget.model import options
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError

# A result from a build's log has no fix-its, so it is kept apart from a trial's.
TRIAL, LOGGED = "trial", "logged"
_log = logging.getLogger(__name__)


class Runner:
    """It sees the files as they were when it first looked, so it serves for one pass over the units."""

    def __init__(
        self, recipe: Recipe, home: str, toolchains: Toolchains, translator: Translator, cache: Cache
    ) -> None:
        self._recipe, self._home, self._cache = recipe, home, cache
        self._toolchains, self._translator = toolchains, translator
        self._tree = Tree(toolchains.checkout, recipe.contents)
        self._tracer = Tracer(self._tree)
        self._from_root = Memo(self._without_checkout)

    def job(self, entry: Entry) -> Job | None:
        """None for a unit in a language that a foreign compiler does not have."""
        recipe = self._recipe
        executable, compiler = self._toolchains.compiler(recipe.compiler or entry.compiler)
        is_clang = compiler.family == "clang"
        chosen: Sequence[Group] = trial_options(entry, recipe, is_clang)
        if recipe.foreign:
            if not is_clang and entry.spoken_language in ("hip", "cuda", "cl"):
                return None
            chosen = self._translator.translated(chosen, executable, is_clang, entry)
        chosen = (*chosen, *groups(recipe.extra))
        toolchain = self._toolchains.of(executable, entry, chosen)
        return Job(entry, recipe, executable, compiler, chosen, toolchain, self._tree)

    def recalled(self, job: Job, code: bool, kind: str = TRIAL) -> Outcome | None:
        kept = self._cache.get(job.key(kind), self._tree)
        digest = self._cache.get(self._code_key(job), self._tree) if kept and code else None
        if kept is None or (code and digest is None):
            return None
        try:
            found = self._outcome(job, outcome.from_text(kept[1]), None, kept[0].reads)
        except WarnbudgetError:
            return None
        return replace(found, code=digest[1]) if digest else found

    def compiled(self, job: Job, code: bool, launcher: Launcher) -> Outcome:
        with tempfile.TemporaryDirectory(dir=launcher.scratch) as folder:
            bench = Workbench(job, launcher, Path(folder))
            found = self.recalled(job, code=False) if code else None
            if found is None:
                _log.debug("compiling %s", job.entry.file)
                output, failure, reads = bench.compile()
                output = outcome.essence(output)
                found = self._outcome(job, output, failure, [] if failure else [*reads, *job.option_files])
                if found.snapshot.complete:
                    self._keep(job, job.key(TRIAL), found, outcome.to_text(output), bench.began)
            if code and found.compiled and (digest := bench.code()):
                self._keep(job, self._code_key(job), found, digest, bench.began)
                return replace(found, code=digest)
            return found

    def footprint(self, job: Job, reads: Sequence[str]) -> Footprint | None:
        """None when the compiler's list cannot be all that it read."""
        is_listed = any(os.path.basename(path) == os.path.basename(job.entry.file) for path in reads)
        if not is_listed or has_clang_modules(job.words) or "\n" in job.entry.directory:
            return None
        folders = [*job.own_include_folders, *map(job.absolute, job.toolchain.include_folders)]
        found = self._tracer.footprint(reads, folders, job.defines)
        forced = [name for name in job.forced_includes if not os.path.isabs(name)]
        # A file that -include names is looked for in the working directory, and then like any header.
        return found and found._replace(
            beside=[*found.beside, *map(job.absolute, forced)], names=[*found.names, *forced]
        )

    def _keep(self, job: Job, key: bytes, found: Outcome, text: str, began: int) -> None:
        footprint = self.footprint(job, found.spelled_reads)
        state = footprint and footprint.state(self._tree)
        if footprint and state and self._tree.unchanged_since(began, footprint.found(self._tree)):
            self._cache.put(key, footprint, state, text, self._tree)
        else:
            _log.debug("not keeping %s: what it read is unknown, or changed meanwhile", job.entry.file)

    def _code_key(self, job: Job) -> bytes:
        # The checkout's place is in the code wherever __FILE__ is, so a digest does not move with it.
        return job.key("code " + os.fsencode(job.entry.file).hex())

    def _outcome(self, job: Job, output: Snapshot, failure: str | None, reads: Sequence[str]) -> Outcome:
        entry, recipe = job.entry, job.recipe
        unit = outcome.unit_of(entry, self._tree.checkout.roots, self._home)
        given = [word for word in entry.arguments if word not in recipe.without] + list(recipe.extra)
        recorded = self._from_root[options.shared(words_of(job.options) if recipe.foreign else given)]
        snapshot = outcome.snapshot_of(job, unit, recorded, output, failure)
        return Outcome(entry, snapshot, not failure, spelled_reads=reads)

    def _without_checkout(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._tree.checkout.from_root, words))
