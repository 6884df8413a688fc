"""Collecting what the scanner finds in a log, and turning it into a snapshot."""

from typing import NamedTuple

from warnbudget.logs.build import completeness
from warnbudget.logs.build.attribution import units_of
from warnbudget.logs.build.directories import Directories, Entered
from warnbudget.logs.build.evidence import Evidence, LastCommand, Seen
from warnbudget.logs.build.jobs import BuildJob, JobReader
from warnbudget.logs.build.results import ResultBuilder, warning_options
from warnbudget.logs.build.tools import ToolLine
from warnbudget.logs.counting.passes import Passes
from warnbudget.logs.counting.sites import SiteCounter
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import context
from warnbudget.logs.syntax.diagnostics import DiagnosticLine
from warnbudget.logs.syntax.documents import JsonDocument
from warnbudget.logs.syntax.grammar import PassSummary
from warnbudget.model.site import Diagnostic, Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Unit, UnitResult
from warnbudget.support.paths import Roots, is_source
from warnbudget.support.words import clip


class ScanState(NamedTuple):
    """What must be known about the earlier lines in order to start reading between two compiles."""

    entered: tuple[Entered, ...] = ()
    last_command: LastCommand = LastCommand()
    maybe_counted: int = 0


class Findings:
    def __init__(self, roots: Roots, build_dir: str | None, state: ScanState | None = None) -> None:
        entered, last_command, maybe_counted = state or ScanState()
        self.directories = Directories(roots, build_dir, entered)
        self.evidence = Evidence(last_command)
        self.passes = Passes(maybe_counted)
        self.sites = SiteCounter(self.directories)
        self.job = BuildJob()
        self.jobs = [self.job]
        self.last_window = Window(b"", 0, 0)
        self._job_reader = JobReader(self.directories)

    @property
    def state(self) -> ScanState | None:
        """None while some compile's output is unfinished."""
        if self.evidence.open_pass or not self.passes.add_up:
            return None
        return ScanState(
            tuple(self.directories.entered), self.evidence.last_command, self.passes.maybe_counted
        )

    def start_job(self, job: BuildJob) -> None:
        self._end_job()
        self.job = job
        self.jobs.append(job)

    def add_tool_line(self, line: ToolLine) -> bool:
        """Returns whether the line starts a compile."""
        self.evidence.add(line)
        if line.directory_change:
            self.directories.change(line.directory_change)
        job = self._job_reader.started_by(line, self.job)
        if job:
            self.start_job(job)
        return bool(job and job.compiles)

    def add_summary(self, summary: PassSummary) -> None:
        warnings, errors, target = summary
        job = self.job
        closed, adds_up = self.passes.close(warnings + errors, target)
        job.passes.append(closed)
        job.family = "clang"
        job.miscounted |= not adds_up
        self.evidence.open_pass = None
        if errors:
            job.failed = True
            self.evidence.add_failed_pass(summary)

    def add_wording(self, line: DiagnosticLine) -> None:
        """Note what a warning shows about its job: that it failed, or which compiler ran."""
        self.job.failed |= line.severity != "warning"
        if line.family:
            self.job.family = line.family
            self.evidence.families.add(line.family)

    def add_other(self, line: DiagnosticLine) -> None:
        """Add an error, or a warning that is not a site, such as the linker's."""
        if is_limit := line.message.startswith("too many errors emitted"):
            self.evidence.seen.add(Seen.ERROR_LIMIT)
        if line.is_hard_error:
            path = self.directories.place(line.path).path
            self._add_error(Diagnostic(path or None, line.line, line.column, line.message))
        if line.is_counted_by_clang:
            self.passes.count_other(certain=line.is_hard_error or is_limit)

    def add_document(self, document: JsonDocument) -> None:
        if (read := document.read(self.directories.resolve_from)) is None:
            self.evidence.not_understood = self.evidence.not_understood or document.first_line
            return
        family, sites = read
        self.job.family = family
        self.evidence.seen.add(Seen.DOCUMENT)
        if family == "gcc":
            self.evidence.families.add(family)
        elif sites:
            self.evidence.seen.add(Seen.CLANGS_SARIF)
        for site in sites:
            self._add_from_document(site, family == "clang")

    def close(self) -> None:
        self._end_job()
        self.passes.finish()

    def merge(self, later: "Findings") -> None:
        """Add what another process found in the next part of the log."""
        self.evidence.merge(later.evidence)
        self.passes.merge(later.passes)
        self.sites.merge(later.sites)
        self.job.merge(later.jobs[0])
        self.jobs += later.jobs[1:]
        self.job, self.last_window = self.jobs[-1], later.last_window
        self.directories.reset(later.directories.entered)

    def snapshot(self) -> Snapshot:
        self.close()
        evidence, sites = self.evidence, self.sites.finish()
        units = units_of(self.jobs)
        builder = ResultBuilder(units, evidence.identified, evidence.failed_outputs)
        results = [result for unit in units for result in builder.of(unit)]
        results.sort(key=lambda result: result.unit.names)
        if not results and (Seen.MSBUILD in evidence.seen or "msvc" in evidence.families):
            results = [UnitResult(Unit((name,))) for name in sorted(evidence.bare_sources)]
        running, ends_in_ninja = self.directories.running, self.job.step is not None
        problems = completeness.problems(
            evidence, self.passes, sites, results, self.last_window, running, ends_in_ninja
        )
        return Snapshot(
            sites=sites,
            errors=tuple(evidence.errors),
            problems=tuple(problems),
            compilers=evidence.compilers(self.passes.summaries > 0),
            results=tuple(results),
            targets=frozenset(evidence.targets),
            warning_options=warning_options(results),
            remarks=tuple(completeness.remarks(evidence, sites)),
        )

    def _end_job(self) -> None:
        if rest := self.passes.end_job():
            self.job.passes.append(rest)
            self.job.warned_sources += filter(is_source, {key[1] for key in rest.sites})

    def _add_error(self, error: Diagnostic) -> None:
        self.job.failed = True
        message = clip(error.message, context.MOST_CHARS)
        self.evidence.add_error(Diagnostic(error.path, error.line, error.column, message))

    def _add_from_document(self, site: Site, is_counted_by_clang: bool) -> None:
        if site.is_fatal and not site.flag:
            self._add_error(site)
            if is_counted_by_clang:
                self.passes.count_other(certain=True)
            return
        self.job.failed |= site.is_fatal
        unit = site.path if is_source(site.path or "") else None
        tally = self.sites.add_parsed(site, unit)
        (self.passes.counted if is_counted_by_clang else self.passes.uncounted).append(tally)
