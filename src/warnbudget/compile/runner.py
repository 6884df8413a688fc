"""Getting the outcomes of one recipe's jobs, from the cache or from the compiler."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.compile import records
from warnbudget.compile.arguments import Group, groups
from warnbudget.compile.cache import Cache
from warnbudget.compile.command import Recipe, has_clang_modules, trial_options
from warnbudget.compile.database import Entry
from warnbudget.compile.footprint import Footprint, Tracer
from warnbudget.compile.foreign import Translator
from warnbudget.compile.job import Job
from warnbudget.compile.logged import Claim
from warnbudget.compile.outcome import Outcome, outcome_of, troubles_of, unit_of
from warnbudget.compile.process import Launcher
from warnbudget.compile.toolchain import Toolchains
from warnbudget.compile.tree import Memo, Tree
from warnbudget.compile.workbench import Workbench
from warnbudget.model import options
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Unit

# A result from a build's log has no fix-its, so it is kept apart from a trial's.
_TRIAL, _LOGGED = "trial", "logged"
# What logs say of the units. None where a result from a log will not do, even one from the cache.
Claims = Mapping[Entry, Claim] | None
_log = logging.getLogger(__name__)


class Runner:
    """It sees the files as they were when it first looked, so it serves for one pass over the units."""

    def __init__(
        self,
        recipe: Recipe,
        code: bool,
        claims: Claims,
        home: str,
        toolchains: Toolchains,
        translator: Translator,
        cache: Cache,
    ) -> None:
        self._recipe, self._home, self._cache = recipe, home, cache
        self._code, self._claims = code, claims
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

    def recalled(self, job: Job) -> Outcome | None:
        if self._code:
            return self._recalled(job, _with_code(job))
        return self._recalled(job, _TRIAL) or (None if self._claims is None else self._recalled(job, _LOGGED))

    def obtained(self, job: Job, launcher: Launcher) -> Outcome:
        """From a log if it can vouch for the unit, and else from the compiler."""
        with tempfile.TemporaryDirectory(dir=launcher.scratch) as folder:
            bench = Workbench(job, launcher, Path(folder))
            if logged := self._from_log(job, bench):
                return logged
            _log.debug("compiling %s", job.entry.file)
            output, failure, reads, code = bench.compile_with_code() if self._code else bench.compile()
        text, reads = records.to_text(output), [] if failure else [*reads, *job.option_files]
        troubles = troubles_of(job, self._unit(job), output, failure)
        if troubles.complete and (code or not self._code) and (footprint := self._footprint(job, reads)):
            self._keep(
                job, _with_code(job) if code else _TRIAL, footprint, f"{code or ''}\n{text}", bench.began
            )
        return replace(self._outcome(job, text, troubles), spelled_reads=reads, code=code)

    def _from_log(self, job: Job, bench: Workbench) -> Outcome | None:
        claim = self._claims.get(job.entry) if self._claims else None
        text = claim.text(job) if claim else None
        reads = None if text is None else bench.reads()
        footprint = self._footprint(job, [*reads, *job.option_files]) if reads else None
        if not (claim and text is not None and footprint and claim.holds(job, text, footprint)):
            return None
        self._keep(job, _LOGGED, footprint, f"\n{text}", claim.began)
        return replace(self._outcome(job, text), spelled_reads=footprint.reads, from_log=True)

    def _recalled(self, job: Job, kind: str) -> Outcome | None:
        if kept := self._cache.get(job.key(kind), self._tree):
            code, _, text = kept[1].partition("\n")
            with contextlib.suppress(ValueError, TypeError):
                return replace(self._outcome(job, text), spelled_reads=kept[0].reads, code=code or None)
        return None

    def _footprint(self, job: Job, reads: Sequence[str]) -> Footprint | None:
        """None when the compiler's list cannot be all that it read."""
        is_listed = any(os.path.basename(path) == os.path.basename(job.entry.file) for path in reads)
        built_in = job.toolchain.include_folders
        if not is_listed or built_in is None or has_clang_modules(job.words) or "\n" in job.entry.directory:
            return None
        folders = [*job.own_include_folders, *map(job.absolute, built_in)]
        found = self._tracer.footprint(reads, folders, job.defines)
        forced = [name for name in job.forced_includes if not os.path.isabs(name)]
        # A file that -include names is looked for in the working directory, and then like any header.
        if not (found and forced):
            return found
        return found._replace(folders=[*found.folders, job.entry.directory], names=[*found.names, *forced])

    def _keep(self, job: Job, kind: str, footprint: Footprint, result: str, began: int) -> None:
        state = footprint.state(self._tree)
        is_same_compiler = self._tree.unchanged_since(self._toolchains.began, job.toolchain.programs)
        if is_same_compiler and self._tree.unchanged_since(began, footprint.found(self._tree)):
            self._cache.put(job.key(kind), footprint, state, result, self._tree)
        else:
            _log.debug("not keeping %s: something that it read changed meanwhile", job.entry.file)

    def _unit(self, job: Job) -> Unit:
        return unit_of(job.entry, self._tree.checkout.roots, self._home)

    def _outcome(self, job: Job, text: str, troubles: Snapshot | None = None) -> Outcome:
        recipe = job.recipe
        given = [word for word in job.entry.arguments if word not in recipe.without] + list(recipe.extra)
        recorded = self._from_root[options.shared(job.words if recipe.foreign else given)]
        return outcome_of(job, self._unit(job), recorded, text, troubles)

    def _without_checkout(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._tree.checkout.from_root, words))


def _with_code(job: Job) -> str:
    """The checkout's place is in the code wherever __FILE__ is, so it is hidden from `Checkout` here."""
    return "with code " + os.fsencode(job.entry.file).hex()
