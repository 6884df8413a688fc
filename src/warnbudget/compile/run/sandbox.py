"""Running one job's compiler in a scratch folder: for its warnings, for what it reads, or for its code."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warnbudget.compile.cache.dependencies import prerequisites
from warnbudget.compile.code import digest as code
from warnbudget.compile.command.arguments import words_of
from warnbudget.compile.command.rewrite import LENIENT, action, reporting
from warnbudget.compile.job import Job
from warnbudget.compile.run.overlay import SymlinkOverlay
from warnbudget.compile.run.process import Launcher
from warnbudget.logs.reader import read_input
from warnbudget.model import flags
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError

_MOST_TRIES = 8


class Compiled(NamedTuple):
    output: Snapshot
    # What went wrong, if anything did.
    failure: str | None
    reads: list[str]
    code: str | None = None


class Sandbox:
    def __init__(self, job: Job, launcher: Launcher, folder: Path) -> None:
        self._job, self._launcher, self._folder = job, launcher, folder
        self._log, self._rule, self._headers = folder / "log", folder / "rule", folder / "headers"
        # By the clock that stamps files, which runs a little behind the system's.
        self.began = folder.stat().st_ctime_ns
        self._mirror: SymlinkOverlay | None = None
        if job.tree.contents:
            self._mirror = SymlinkOverlay(
                folder / "mirror", job.tree, map(job.absolute, job.toolchain.include_folders or ())
            )
            for each in (job.entry.directory, os.path.dirname(job.entry.file), *job.own_include_folders):
                self._mirror.enter(each)
            self._mirror.adapt(map(self._mirror.inside, job.option_files))
            for _ in range(_MOST_TRIES):
                if not self._mirror.adapt(self._preprocess()[1]):
                    break

    def compile(self) -> Compiled:
        job = self._job
        return self._compile([[*job.words, *action(job.executable, job.is_syntax_only, self._folder)]])

    def compile_with_code(self) -> Compiled:
        """The code is None when there is none to compare, as for a file that the back end refuses."""
        job = self._job
        files = [self._folder / f"code-{index}" for index in range(len(job.passes))]
        commands = [code.command(job, *each) for each in zip(job.passes, files, strict=True)]
        both = self._compile(commands) if code.shows_every_warning(job) else None
        compiled = both if both and not both.failure else self.compile()
        if compiled.failure or (compiled is not both and any(self._run([*each, "-w"]) for each in commands)):
            return compiled
        if not all(map(Path.exists, files)):
            return compiled
        return compiled._replace(code=code.digest(map(Path.read_bytes, files), job.is_clang))

    def reads(self) -> list[str] | None:
        """What a compile would read, at the cost of preprocessing. None if that fails."""
        works, reads = self._preprocess()
        return self._outside(reads) if works else None

    def _compile(self, commands: Sequence[Sequence[str]]) -> Compiled:
        job, demoted = self._job, set[str]()
        ours = [*reporting(job.is_clang, job.words, self._folder), "-MD", "-MT", "x", "-MF", str(self._rule)]
        if job.toolchain.is_for_gpu:
            # The rule is one pass's, and each pass adds to this list.
            listing = ("-header-include-file", str(self._headers), "-sys-header-deps")
            ours += [word for each in listing for word in ("-Xclang", each)]
        for _ in range(_MOST_TRIES):
            lenient = [] if job.overrides.keep_fatal else [*sorted(demoted), *LENIENT]
            self._log.unlink(missing_ok=True)
            failure, reads = None, []
            for command in commands:
                failure = failure or self._run([*command, *ours, *lenient])
                reads += self._listed()
            try:
                output = self._output()
            except WarnbudgetError as error:
                return Compiled(Snapshot(), str(error), [])
            # A warning that is an error by default, or by a config file, needs its own option.
            fatal = {flags.demoting(site.flag) for site in output.sites if site.flag and site.is_fatal}
            if job.overrides.keep_fatal or fatal <= demoted:
                break
            demoted |= fatal
        if not (failure or reads or output.sites or job.entry.spoken_language.endswith("cpp-output")):
            failure = "its command ended without reading it"
        if self._mirror and (path := self._mirror.escaped(reads)):
            failure = f"it reaches {path} in a way that other contents cannot be put in place of"
        return Compiled(output, failure, self._outside(reads))

    def _preprocess(self) -> tuple[bool, list[str]]:
        failures, reads = [], []
        for options in self._job.passes:
            making = ["-w", "-M", "-MG", "-MT", "x", "-MF", str(self._rule)]
            failures.append(self._run([*words_of(options), *making]))
            reads += self._listed()
        return not any(failures), reads

    def _run(self, options: Sequence[str]) -> str | None:
        words = self._mirror.arguments(options) if self._mirror else options
        return self._launcher.run([self._job.executable, *words], self._directory, self._log)

    @property
    def _directory(self) -> str:
        directory = self._job.entry.directory
        return self._mirror.inside(directory) if self._mirror else directory

    def _output(self) -> Snapshot:
        if not self._log.exists() or not self._log.stat().st_size:
            return Snapshot()
        if self._mirror:
            self._log.write_bytes(os.fsencode(self._mirror.outside(os.fsdecode(self._log.read_bytes()))))
        return read_input(str(self._log), self._job.tree.checkout.roots, self._job.entry.directory)

    def _listed(self) -> list[str]:
        """The files that the last run read, which it listed in one or two ways."""
        spelled = prerequisites(_taken(self._rule))
        spelled += [re.sub(r"\\(.)", r"\1", line) for line in set(_taken(self._headers).splitlines())]
        directory = self._directory
        return [each if each[0] == "/" else f"{directory}/{each}" for each in spelled if each != os.devnull]

    def _outside(self, reads: list[str]) -> list[str]:
        return list(map(self._mirror.outside, reads)) if self._mirror else reads


def _taken(file: Path) -> str:
    try:
        text = os.fsdecode(file.read_bytes())
    except FileNotFoundError:
        return ""
    file.unlink()
    return text
