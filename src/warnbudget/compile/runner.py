"""Getting the outcomes of one recipe's jobs, from the cache or from the compiler."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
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
from warnbudget.compile.logged import Claim
from warnbudget.compile.outcome import Outcome
from warnbudget.compile.process import Launcher
from warnbudget.compile.toolchain import Toolchains
from warnbudget.compile.tree import Memo, Tree
from warnbudget.compile.workbench import Workbench
from warnbudget.model import options
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError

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
        output = outcome.essence(output)
        reads = [] if failure else [*reads, *job.option_files]
        found = replace(self._outcome(job, output, failure, reads), code=code)
        if (
            found.snapshot.complete
            and (code or not self._code)
            and (footprint := self._footprint(job, reads))
        ):
            self._keep(job, _with_code(job) if code else _TRIAL, footprint, output, bench.began, code or "")
        return found

    def _from_log(self, job: Job, bench: Workbench) -> Outcome | None:
        claim = self._claims.get(job.entry) if self._claims else None
        output = claim and claim.output(job)
        reads = output and bench.reads()
        footprint = self._footprint(job, [*reads, *job.option_files]) if reads else None
        if not (claim and output and footprint and claim.holds(job, output, footprint)):
            return None
        self._keep(job, _LOGGED, footprint, output, claim.began)
        return replace(self._outcome(job, output, None, footprint.reads), from_log=True)

    def _recalled(self, job: Job, kind: str) -> Outcome | None:
        if kept := self._cache.get(job.key(kind), self._tree):
            code, _, text = kept[1].partition("\n")
            with contextlib.suppress(WarnbudgetError):
                return replace(
                    self._outcome(job, outcome.from_text(text), None, kept[0].reads), code=code or None
                )
        return None

    def _footprint(self, job: Job, reads: Sequence[str]) -> Footprint | None:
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

    def _keep(
        self, job: Job, kind: str, footprint: Footprint, output: Snapshot, began: int, code: str = ""
    ) -> None:
        state = footprint.state(self._tree)
        is_same_compiler = self._tree.unchanged_since(self._toolchains.began, job.toolchain.programs)
        if is_same_compiler and self._tree.unchanged_since(began, footprint.found(self._tree)):
            self._cache.put(job.key(kind), footprint, state, f"{code}\n{outcome.to_text(output)}", self._tree)
        else:
            _log.debug("not keeping %s: something that it read changed meanwhile", job.entry.file)

    def _outcome(self, job: Job, output: Snapshot, failure: str | None, reads: Sequence[str]) -> Outcome:
        entry, recipe = job.entry, job.recipe
        unit = outcome.unit_of(entry, self._tree.checkout.roots, self._home)
        given = [word for word in entry.arguments if word not in recipe.without] + list(recipe.extra)
        recorded = self._from_root[options.shared(words_of(job.options) if recipe.foreign else given)]
        snapshot = outcome.snapshot_of(job, unit, recorded, output, failure)
        return Outcome(entry, snapshot, not failure, spelled_reads=reads)

    def _without_checkout(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._tree.checkout.from_root, words))


def _with_code(job: Job) -> str:
    """The checkout's place is in the code wherever __FILE__ is, so it is hidden from `Checkout` here."""
    return "with code " + os.fsencode(job.entry.file).hex()
