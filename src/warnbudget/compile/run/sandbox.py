"""Running one job's compiler so that it writes only in a scratch folder, and reads the edited contents."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from warnbudget.compile.command.arguments import words_of
from warnbudget.compile.command.database import is_hipcc
from warnbudget.compile.job import Job
from warnbudget.compile.run.listings import ReadLists, search_list_options, split_search_lists, take_text
from warnbudget.compile.run.overlay import SymlinkOverlay
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import Environment, Launcher
from warnbudget.logs.reader import read_output
from warnbudget.model import flags
from warnbudget.model.option_table import Trait
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import joined

_MOST_TRIES = 8
_NOTHING_FATAL = ("-Wno-error", "-Wno-fatal-errors")
_UNUSED_ARGUMENT = "-Wunused-command-line-argument"


class CompilerRun(NamedTuple):
    # What it printed, with the paths that it would have printed outside the overlay.
    text: str
    # Why it failed, or None.
    failure: str | None


class Sandbox:
    """`reads` and `search_folders` gather what all its runs read and searched."""

    def __init__(
        self, job: Job, launcher: Launcher, probes: Probes, folder: Path, likely_reads: Sequence[str]
    ) -> None:
        self._job, self._launcher, self._folder = job, launcher, folder
        self._log, self._lists = folder / "log", ReadLists(folder)
        # We take the time from a file, since the clock that stamps files runs a little behind the system's.
        self.began = folder.stat().st_ctime_ns
        self.reads: set[str] = set()
        self.search_folders: set[str] = set()
        self.listed_all_reads = True
        self._demotions: set[str] = set()
        self._env: Environment = job.question.env
        self._directory = job.entry.directory
        self._overlay = self._make_overlay(probes, likely_reads) if job.overrides.contents else None
        if self._overlay:
            self._env, self._directory = (
                self._overlay.variables(self._env),
                self._overlay.inside(self._directory),
            )

    def compile_as_usual(self) -> CompilerRun:
        job = self._job
        if not job.is_syntax_only:
            return self.compile([*job.words, "-c", "-o", str(self._folder / "out.o")])
        # Without -c, hipcc adds its options for the linker.
        return self.compile([*job.words, "-fsyntax-only", *(["-c"] if is_hipcc(job.executable) else [])])

    def compile(self, words: Sequence[str], warnings: bool = True) -> CompilerRun:
        """No warning fails this compile, unless the job has `keep_fatal`."""
        for _ in range(_MOST_TRIES):
            run = self._run_in_overlay([*words, *self._our_options(), *([] if warnings else ["-w"])])
            if self._job.overrides.keep_fatal or not run.failure:
                break
            # A warning that is an error by default, or through a config file, needs its own option.
            sites = self.parse(run)[0].sites
            fatal = {flags.demoting(site.flag) for site in sites if site.flag and site.is_fatal}
            if fatal <= self._demotions:
                break
            self._demotions |= fatal
        return run

    def preprocess(self) -> CompilerRun:
        """Only to learn what the unit reads."""
        job = self._job
        listing = [*self._lists.preprocessing_options(job.is_clang), *search_list_options(job.is_clang)]
        runs = [self._run_in_overlay([*words_of(options), *listing]) for _, options in job.passes]
        failure = None if self.listed_all_reads else "the compiler did not list all that it read"
        return next((run for run in runs if run.failure), runs[0]._replace(failure=failure))

    def parse(self, run: CompilerRun) -> tuple[Snapshot, str | None]:
        """What a run printed, and why it failed or cannot be read."""
        if not run.text:
            return Snapshot(), run.failure
        try:
            output = read_output(os.fsencode(run.text), self._job.roots, self._job.entry.directory)
        except WarnbudgetError as error:
            return Snapshot(), str(error)
        return replace(output, sites=tuple(filter(self._is_in_the_real_build, output.sites))), run.failure

    def _our_options(self) -> list[str]:
        job = self._job
        words = ["-fdiagnostics-parseable-fixits", *search_list_options(job.is_clang)]
        words += self._lists.options(job.is_clang, len(job.plan.passes))
        if job.is_clang:
            words += ["-fdiagnostics-print-source-range-info", "-ferror-limit=0", "-fno-crash-diagnostics"]
            if any(argument.option in ("-fmodules", "-fimplicit-modules") for argument in job.options):
                words.append(f"-fmodules-cache-path={self._folder / 'modules'}")
            if not job.plan.unused_arguments:
                words.append(flags.silencing(_UNUSED_ARGUMENT))
        return words if job.overrides.keep_fatal else [*words, *sorted(self._demotions), *_NOTHING_FATAL]

    def _is_in_the_real_build(self, site: Site) -> bool:
        """False for a warning that our options caused: under -fsyntax-only, clang calls `-Wa,x` unused."""
        return site.flag != _UNUSED_ARGUMENT or site.message in self._job.plan.unused_arguments

    def _run_in_overlay(self, words: Sequence[str]) -> CompilerRun:
        """Runs the compiler again if a path led it out of the overlay. `likely_reads` makes that rare."""
        overlay = self._overlay
        for _ in range(_MOST_TRIES):
            run, reads, is_whole = self._run(words)
            if overlay is None:
                break
            missed = overlay.missed_edit(reads)
            if missed:
                run = run._replace(
                    failure=f"it reaches {missed} by a path that cannot lead to the edited text"
                )
            if not (run.failure or overlay.adds_files):
                break
            if not self._close_exits(overlay, reads if is_whole else self._reads_despite_missing_headers()):
                break
        self.reads.update(map(overlay.outside, reads) if overlay else reads)
        self.listed_all_reads &= is_whole
        return run

    def _reads_despite_missing_headers(self) -> list[str]:
        listing = self._lists.preprocessing_options(self._job.is_clang, despite_missing_headers=True)
        return [
            path for _, options in self._job.passes for path in self._run([*words_of(options), *listing])[1]
        ]

    def _run(self, words: Sequence[str]) -> tuple[CompilerRun, list[str], bool]:
        """The run, the files that it read, and whether that list is whole."""
        command = [self._job.executable, *(self._overlay.words(words) if self._overlay else words)]
        failure = self._launcher.run(command, self._directory, self._log, self._env)
        text = take_text(self._log)
        folders, text = split_search_lists(self._overlay.outside(text) if self._overlay else text)
        self.search_folders |= folders
        reads, is_whole = self._lists.take()
        return CompilerRun(text, failure), [joined(self._directory, path) for path in reads], is_whole

    def _make_overlay(self, probes: Probes, likely_reads: Sequence[str]) -> SymlinkOverlay:
        job = self._job
        # An include folder outside the project may be a system folder, which must stay out of the overlay.
        names_outside_folder = any(job.roots.relative(folder) == folder for folder in self._include_folders())
        system_folders = probes.system_folders[job.question] if names_outside_folder else ()
        view = probes.shared_view(job.overrides.contents)
        overlay = SymlinkOverlay(
            self._folder / "overlay", view, probes.scanner, map(job.absolute, system_folders)
        )
        overlay.enter(job.entry.directory)
        for folder in self._own_folders():
            if os.path.realpath(folder) != folder:
                overlay.enter(folder)
        overlay.close_exits(job.possible_option_files, are_options=True)
        forced = (
            job.absolute(argument.value) for argument in job.options if argument.has(Trait.FORCED_INCLUDE)
        )
        self._close_exits(overlay, [job.entry.file, *forced, *likely_reads])
        return overlay

    def _close_exits(self, overlay: SymlinkOverlay, reads: Iterable[str]) -> bool:
        """The system's headers lead to no edited file, and copying their folders would take long."""
        ours = (overlay.top, *self._job.roots.names, *self._own_folders())
        return overlay.close_exits(overlay.outside(path) for path in reads if path.startswith(ours))

    def _own_folders(self) -> list[str]:
        entry = self._job.entry
        return [entry.directory, os.path.dirname(entry.file), *self._include_folders()]

    def _include_folders(self) -> list[str]:
        job = self._job
        return [
            job.absolute(argument.value) for argument in job.options if argument.has(Trait.INCLUDE_FOLDER)
        ]
