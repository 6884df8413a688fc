"""Compiling one unit: `execute(request)` returns a result, on any thread, process or machine.

The request and the result are plain data, which can be pickled. The worker never sees the cache: its result
says what the compile depended on, and the caller checks that and stores it.
"""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warnbudget.compile import records
from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.cache.file_view import FileView
from warnbudget.compile.cache.includes import IncludeScanner, TooHard
from warnbudget.compile.job import Goal, Job
from warnbudget.compile.run.listings import FRAMEWORK_MARK, HEADER_MAP_MARK
from warnbudget.compile.run.messages import CompileRequest, CompileResult
from warnbudget.compile.run.probes import Probes
from warnbudget.compile.run.process import Launcher
from warnbudget.compile.run.sandbox import CompilerRun, Sandbox
from warnbudget.model.flags import BACK_END
from warnbudget.model.option_table import Trait
from warnbudget.model.problem import ProblemKind
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import clip

_DEFAULT_TIMEOUT = 3600
_NO_SOURCE = (
    "it does not exist. If it was deleted, make compile_commands.json again; if it is generated, build first"
)
# A log can have other problems, such as a missing end. Here the exit status says that the output is whole.
_DOUBTS = (ProblemKind.LOST, ProblemKind.NOT_UNDERSTOOD, ProblemKind.NO_FLAGS)


def execute(
    request: CompileRequest, launcher: Launcher | None = None, probes: Probes | None = None
) -> CompileResult:
    """The compiles of one run can share `launcher` and `probes`. Raises CompilerKilled."""
    job = request.job
    probes = probes or Probes(job.roots)
    fingerprint = probes.driver.plan(job.question).fingerprint
    with tempfile.TemporaryDirectory(
        prefix="warnbudget-", dir=launcher.scratch if launcher else None
    ) as scratch:
        folder = Path(scratch)
        launcher = launcher or Launcher(folder, _DEFAULT_TIMEOUT)
        sandbox = Sandbox(job, launcher, probes, folder, request.likely_reads)
        compiled = _compile(request, sandbox, folder)
        view = probes.shared_view(job.overrides.contents)
        result = _result(request, sandbox, compiled, view, fingerprint)
    try:
        dependencies = _dependencies(job, sandbox, result.reads, view, probes.scanner)
        state, found = dependencies.state(view), dependencies.found(view)
        changed = view.first_changed_since(sandbox.began, found)
        if changed := changed or view.first_changed_since(probes.began, job.plan.programs):
            raise TooHard(f"{job.roots.resolve(changed)} changed during the compile")
    except TooHard as reason:
        return result._replace(too_hard=str(reason))
    digests = list(map(view.content_digest.__getitem__, dependencies.reads))
    return result._replace(dependencies=dependencies, state=state, digests=digests)


class _Compiled(NamedTuple):
    # None if the request's known sites stand.
    run: CompilerRun | None
    code: str | None = None
    # Whether the warnings came from the runs that generated the code.
    is_from_code: bool = False
    # False if the options for generating code may have changed the warnings.
    is_exact: bool = True


def _compile(request: CompileRequest, sandbox: Sandbox, folder: Path) -> _Compiled:
    job = request.job
    if job.goal is Goal.FILES_READ:
        return _Compiled(sandbox.preprocess())
    if job.goal is Goal.WARNINGS:
        return _Compiled(sandbox.compile_as_usual())
    from warnbudget.compile.code.generate import generate_code  # `check` starts sooner without it.

    runs = _CodeRuns(sandbox, is_known_to_compile=request.known_sites is not None)
    code = generate_code(job, runs, folder)
    if len(runs.warnings) == len(job.passes):
        return _Compiled(CompilerRun("".join(runs.warnings), None), code, True, runs.is_exact)
    if request.known_sites is not None:
        return _Compiled(None, code)
    return _Compiled(runs.usual or sandbox.compile_as_usual(), code)


class _CodeRuns:
    """Runs the compiler for `generate_code`. If those runs show the warnings, we need no other for them."""

    def __init__(self, sandbox: Sandbox, is_known_to_compile: bool) -> None:
        self._sandbox, self._is_known_to_compile = sandbox, is_known_to_compile
        self.warnings: list[str] = []
        self.is_exact = True
        self.usual: CompilerRun | None = None

    def __call__(self, words: Sequence[str], warnings: bool = False, exact: bool = True) -> bool:
        if self.usual and self.usual.failure:
            return False  # The unit has an error, so no other options can help.
        run = self._sandbox.compile(words, warnings)
        if run.failure and not (self.usual or self._is_known_to_compile):
            self.usual = self._sandbox.compile_as_usual()
        elif warnings and not run.failure:
            self.warnings.append(run.text)
            self.is_exact &= exact
        return not run.failure


def _result(
    request: CompileRequest, sandbox: Sandbox, compiled: _Compiled, view: FileView, fingerprint: str
) -> CompileResult:
    job = request.job
    reads = sandbox.reads.union(filter(view.exists, job.possible_option_files))
    if compiled.run is None:
        reads.update(request.likely_reads)
        return CompileResult(fingerprint, request.known_sites or "", code=compiled.code, reads=sorted(reads))
    output, failure = sandbox.parse(compiled.run)
    if not (failure or sandbox.reads or output.sites or job.entry.source_language.endswith("cpp-output")):
        failure = "its command ended without reading it"
    return CompileResult(
        fingerprint,
        records.to_text(output),
        compiled.is_exact and not (compiled.is_from_code and _may_differ_from_usual(job, output)),
        failure and _cause(job, view, output, failure),
        output.errors,
        tuple(problem for problem in output.problems if problem.kind in _DOUBTS),
        None if failure else compiled.code,
        sorted(reads),
    )


def _may_differ_from_usual(job: Job, output: Snapshot) -> bool:
    """Generating code adds the back end's warnings, and a run for each pass repeats the driver's."""
    is_repeated = len(job.passes) > 1
    return any(
        site.flag in BACK_END or site.flag is None or (is_repeated and site.path is None)
        for site in output.sites
    )


def _cause(job: Job, view: FileView, output: Snapshot, failure: str) -> str:
    if not view.exists(job.entry.file):
        return _NO_SOURCE
    errors = [*output.errors, *(site for site in output.sites if site.is_fatal)]
    return clip(str(errors[0]), 300) if errors else failure


def _dependencies(
    job: Job, sandbox: Sandbox, reads: Sequence[str], view: FileView, scanner: IncludeScanner
) -> Dependencies:
    if option := job.too_hard_option:
        raise TooHard(f"with {option} the compiler reads files that it does not list")
    searched = sandbox.search_folders
    source = f"/{os.path.basename(job.entry.file)}"
    lists_source = any(path.endswith(source) for path in sandbox.reads)
    if not (job.plan.passes and searched and lists_source and sandbox.listed_all_reads):
        raise TooHard("the compiler did not list all that it read")
    if any(folder.endswith(HEADER_MAP_MARK) for folder in searched):
        raise TooHard("it uses a header map")
    folders = {folder.removesuffix(FRAMEWORK_MARK) for folder in searched}
    folders.update(job.values_of(Trait.INCLUDE_FOLDER))  # gcc may warn of a missing one, and not list it.
    if any("\n" in path for path in (job.entry.directory, *folders)):
        raise TooHard("a folder has a line break in its name")
    found = scanner.dependencies(view, reads, map(job.absolute, folders), job.values_of(Trait.DEFINES_MACRO))
    # `-include x.h` looks in the working directory, and then like any #include.
    forced = [name for name in job.values_of(Trait.FORCED_INCLUDE) if not os.path.isabs(name)]
    names = [*found.names, *forced]
    if any(folder.endswith(FRAMEWORK_MARK) for folder in searched):
        names += [name.replace("/", ".framework/Headers/", 1) for name in names if "/" in name]
    return Dependencies(found.reads, [*found.folders, *([job.entry.directory] if forced else [])], names)
