"""The loop over a log's windows.

Only lines with a trigger word are visited, and each distinct line is parsed once. A line is remembered
without its prefix, so a timestamp does not make it distinct.
"""

import io
from collections.abc import Iterable
from typing import NamedTuple

from warnbudget.logs import completeness, context, lines, tools
from warnbudget.logs.attribution import UnitJobs, units_of
from warnbudget.logs.directories import Directories, Entered
from warnbudget.logs.evidence import NO_COMMAND, Evidence, LastCommand
from warnbudget.logs.framing import Window, clean, windows
from warnbudget.logs.grammar import Summary
from warnbudget.logs.headers import Header
from warnbudget.logs.jobs import Compile, Job
from warnbudget.logs.memo import Memo
from warnbudget.logs.passes import Passes
from warnbudget.logs.results import Results
from warnbudget.logs.sites import Printing, Sites
from warnbudget.logs.tally import Tally
from warnbudget.logs.tools import Command, ToolLine
from warnbudget.logs.triggers import with_hits
from warnbudget.model import options
from warnbudget.model.site import Diagnostic
from warnbudget.model.snapshot import Snapshot, refuse_too_many
from warnbudget.model.unit import Printed, Result, in_order
from warnbudget.support.paths import Roots, is_source
from warnbudget.support.words import clip

MOST_OPTION_SETS = 200
_Pass = tuple[str | None, tuple[Tally, ...]]
# False is a line that means nothing.
_Event = Printing | Summary | ToolLine | Header | bool


def scan(texts: Iterable[str], roots: Roots, build_dir: str | None) -> Snapshot:
    scanner = Scanner(roots, build_dir)
    for window, hits in with_hits(windows(texts)):
        scanner.read(window, hits)
    return scanner.finish()


class Carried(NamedTuple):
    """All that the lines after a compile need to know of those before."""

    entered: tuple[Entered, ...] = ()
    last_command: LastCommand = NO_COMMAND
    maybe_counted: int = 0


class Scanner:
    def __init__(self, roots: Roots, build_dir: str | None, carried: Carried | None = None) -> None:
        entered, last_command, maybe_counted = carried or Carried()
        self._directories = Directories(roots, build_dir, entered)
        self._evidence = Evidence(self._directories, last_command)
        self._passes = Passes(maybe_counted)
        self.sites = Sites(self._evidence, self._passes)
        self._memo: Memo[_Event] = Memo()
        self._last = Window(b"", 0, 0)
        # The file that the current pass compiles; "" until a header shows it.
        self._unit = ""
        # Where the pass began, and where the last message ended, counted from the end of the last window.
        self._pass_start = self._overrun = 0
        # Where ninja's status began in the last line that had one.
        self._status_at = 0
        self.jobs = [self.sites.job]
        self.results: list[tuple[UnitJobs, Result]] = []
        self._offset = 0
        self._job_passes: list[_Pass] = []
        self._printed: dict[tuple[_Pass, ...], tuple[Printed, ...]] = {}
        self._options: dict[tuple[str, ...], tuple[str, ...]] = {}

    @property
    def carried(self) -> Carried | None:
        """None while some compile's output is unfinished."""
        if self._unit or self._evidence.open_pass or not self._passes.are_balanced:
            return None
        return Carried(self._directories.entered, self._evidence.last_command, self._passes.maybe_counted)

    def wind_up(self) -> None:
        """Do what was put off and drop what is only kept for speed, before processes join their work."""
        self.sites.candidates.read_all()
        self._memo = Memo()
        self._end_output()
        self._printed.clear()

    def follow(self, earlier: "Scanner") -> None:
        """Add what another scanner read, up to where this one began with what it carried."""
        self._evidence.follow(earlier._evidence)
        self._passes.follow(earlier._passes)
        self.sites.follow(earlier.sites)
        earlier._end_output()
        earlier.jobs[-1].extend(self.jobs[0])
        self.jobs[:1] = earlier.jobs
        self.sites.job = self.jobs[-1]

    def read(self, window: Window, hits: list[int]) -> None:
        """This loop runs for every warning line of a log, so it keeps to local names."""
        stream, rfind, memo = io.BytesIO(window.data), window.data.rfind, self._memo
        seek, readline, count = stream.seek, stream.readline, self._passes.printed.append
        recall, unprefixed = memo.known.get, memo.unprefixed
        unit, pass_start, read_to = self._unit, window.start + self._pass_start, window.start + self._overrun
        for hit in hits:
            if hit < read_to:
                continue
            start = seek(rfind(b"\n", 0, hit) + 1)
            raw = readline()
            read_to = start + len(raw)
            event = recall(raw[unprefixed])
            if type(event) is Printing and unit >= event.bar:
                count(event.tally)
                continue
            if event is None:
                if self._took_next_step(raw, self._offset + start - window.start):
                    unit, pass_start = "", read_to
                    continue
                event, read_to = self._recall_or_parse(raw, window, start, hit)
                recall, unprefixed = memo.known.get, memo.unprefixed
            if type(event) is Printing:
                unit = self.sites.count(event, unit, window, pass_start, start, read_to - 1)
            elif type(event) is Summary:
                self._close_pass(event)
                unit, pass_start = "", read_to
            elif type(event) is ToolLine:
                if self._follow_tool(event, raw, self._offset + start - window.start):
                    unit, pass_start = "", read_to
                recall = memo.known.get
            elif type(event) is Header:
                self._note_other(event)
        self._unit, self._last = unit, window
        self._offset += window.end - window.start
        self._pass_start, self._overrun = pass_start - window.end, max(0, read_to - window.end)
        self._passes.keep_memory_flat()
        refuse_too_many(len(self.sites))

    def finish(self) -> Snapshot:
        self._end_output()
        self._passes.finish()
        evidence, sites = self._evidence, self.sites.finished()
        units = units_of(self.jobs)
        reader = Results(units, evidence.identified, evidence.failed_outputs)
        self.results = [(unit, result) for unit in units for result in reader.of(unit)]
        results = sorted((result for _, result in self.results), key=lambda result: result.unit.names)
        commands = {result.options for result in results}
        option_sets = frozenset(options.about_warnings(each) for each in commands if each is not None)
        knows_options = None not in commands and 0 < len(option_sets) <= MOST_OPTION_SETS
        return Snapshot(
            sites=sites,
            errors=tuple(evidence.errors),
            problems=tuple(completeness.problems(evidence, self._passes, sites, results, self._last)),
            compilers=evidence.compilers(self._passes.summaries > 0),
            results=tuple(results),
            targets=frozenset(evidence.targets),
            warning_options=option_sets if knows_options else None,
            remarks=tuple(completeness.remarks(evidence, sites)),
        )

    def _took_next_step(self, raw: bytes, offset: int) -> bool:
        """No two status lines are equal, so the usual one is known by its form and its number."""
        step = tools.USUAL_STATUS.match(raw, self._status_at)
        if step is None or not self._evidence.progress.took_step(int(step[1]), int(step[2])):
            return False
        self._start_job(
            Job(offset, self._directories.current, step[4].decode(), step[3].decode(), int(step[1]))
        )
        return True

    def _start_job(self, job: Job) -> None:
        self._end_output()
        self._passes.start_job()
        self.jobs.append(job)
        self.sites.job = job

    def _end_output(self) -> None:
        job, passes, uncounted = self.sites.job, self._job_passes, self.sites.uncounted
        if rest := (*self._passes.printed, *uncounted):
            passes.append((None, rest))
            job.ended = False
            job.shown += tuple({tally.key[1] for tally in rest if is_source(tally.key[1])})
            uncounted.clear()
            self._passes.put_aside()
        if passes:
            key = tuple(passes)
            if (printed := self._printed.get(key)) is None:
                each = (Printed(tally.key, target, 1) for target, tallies in passes for tally in tallies)
                printed = self._printed[key] = in_order(each)
            job.printed = in_order(job.printed + printed) if job.printed else printed
            passes.clear()

    def _recall_or_parse(self, raw: bytes, window: Window, start: int, hit: int) -> tuple[_Event, int]:
        """What the line means, and where the next starts, after any that its message runs on to."""
        end = start + len(raw) - 1
        if (event := self._memo.recall(raw)) is not None:
            return event, end + 1
        line = clean(raw)
        meaning, width = lines.interpret(line, window, start, end)
        event = meaning or False
        if not (type(meaning) is ToolLine and meaning.status):
            self._evidence.progress.other_line(line)
        if isinstance(meaning, Header):
            end = meaning.end
            self._evidence.torn_lines += meaning.torn
            if meaning.is_site and not meaning.false_place:
                event = self.sites.printing(meaning)
            elif not meaning.is_hard_error:
                lines.passed_over("it has no flag, no location and no compiler's name", line)
        if width is not None and isinstance(event, (Printing, Summary)):
            self._memo.remember(raw, line, width, event)
        elif width is not None and meaning is None:
            self._memo.remember_at_same_width(raw, hit - start, event)
        return event, end + 1

    def _close_pass(self, summary: Summary) -> None:
        warnings, errors, target = summary
        job, printed = self.sites.job, tuple(self._passes.printed)
        adds_up = self._passes.close(warnings + errors, target)
        self._job_passes.append((target if adds_up else None, printed))
        job.miscounted |= not adds_up
        job.family, job.ended = "clang", target is None
        job.failed |= errors > 0
        self._evidence.open_pass = None
        if errors:
            self._evidence.add_failed_pass(summary)

    def _follow_tool(self, line: ToolLine, raw: bytes, offset: int) -> bool:
        """Whether the line starts a job."""
        self._evidence.add(line)
        if line.status:
            self._status_at = raw.find(b"[%d/" % line.status[0], line.at)
        if line.directory:
            self._directories.follow(*line.directory)
            self._memo.switch(self._directories.current)
        if line.unit or line.command:
            # CMake's and meson's object names are unique; automake's `CC util.o` is only so in its directory.
            is_unique = line.status or line.percent is not None
            name = line.unit and (line.unit if is_unique else self._directories.resolve(line.unit))
            # waf numbers its steps too, but names their sources, and prints each as it starts.
            step = line.status[0] if line.status and not is_source(line.unit or "") else None
            command = line.command and self._resolved(line.command)
            self._start_job(Job(offset, self._directories.current, name, line.language, step, command))
            return True
        if line.status or line.percent is not None or (line.links and self.sites.job.step is None):
            self._end_output()
            self.sites.job = Job(offset, step=line.status and line.status[0])
            self.jobs.append(self.sites.job)
        return False

    def _resolved(self, command: Command) -> Compile:
        resolve, output = self._directories.resolve, command.output
        sources = tuple(map(resolve, command.sources))
        names = (resolve(output),) if output and output.endswith((".o", ".obj", ".lo")) else sources
        shared = options.shared(command.arguments)
        return Compile(command.compiler, names, sources, output, self._options.setdefault(shared, shared))

    def _note_other(self, header: Header) -> None:
        """An error, or a warning that is no site."""
        is_limit = header.message.startswith("too many errors emitted")
        self._evidence.hit_error_limit |= is_limit
        if header.is_hard_error:
            self.sites.job.failed = True
            path = header.path and self._directories.resolve(header.path)
            message = clip(header.message, context.MOST_CHARS)
            self._evidence.add_error(Diagnostic(path or None, header.line, header.column, message))
        if header.is_counted:
            self._passes.count_other(certain=header.is_hard_error or is_limit)
