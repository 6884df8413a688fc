"""The loop over a log's lines.

Two things make it fast. Only the lines that hold a search word, such as "warning", are visited. And a line
that is repeated, as a header's warning is in every unit, is parsed once and then found in a cache.
"""

from collections.abc import Iterable

from warnbudget.logs.build import tools
from warnbudget.logs.build.evidence import Seen
from warnbudget.logs.build.jobs import BuildJob
from warnbudget.logs.build.tools import ToolLine
from warnbudget.logs.counting.findings import Findings
from warnbudget.logs.counting.line_cache import LineCache
from warnbudget.logs.counting.sites import Occurrence
from warnbudget.logs.counting.tally import NO_UNIT
from warnbudget.logs.input.search import with_hits
from warnbudget.logs.input.windows import NEWLINE, REACH_BYTES, Window, clean, windows
from warnbudget.logs.syntax import context, includes, lines, prefix
from warnbudget.logs.syntax.diagnostics import DiagnosticLine
from warnbudget.logs.syntax.documents import JsonDocument
from warnbudget.logs.syntax.grammar import PassSummary
from warnbudget.logs.syntax.usual import UsualWarning
from warnbudget.model.snapshot import Snapshot, refuse_too_many_sites
from warnbudget.support.paths import Roots, names_a_file

# What a line means. False stands for a line of no interest, since the cache gives None for an unknown one.
_Event = Occurrence | lines.Meaning | bool


def scan(texts: Iterable[str], roots: Roots, build_dir: str | None) -> Snapshot:
    findings = Findings(roots, build_dir)
    scanner = Scanner(findings)
    for window, hits in with_hits(windows(texts)):
        scanner.read(window, hits)
    return findings.snapshot()


class Scanner:
    def __init__(self, findings: Findings) -> None:
        self._found = findings
        self._line_cache: LineCache[_Event] = LineCache()
        self._line_cache.switch(findings.directories.current)
        self._usual = UsualWarning(prefix.NONE, 0)
        self._document: JsonDocument | None = None
        # The source that is being compiled. It is "" until a warning's chain of includes shows it.
        self._unit = ""
        # The offsets of that compile's first line and of the next line to read. Between two windows, they are
        # relative to the `start` of the next one.
        self._pass_start = self._read_to = 0
        # The end of the last warning in this window that went through `_count`.
        self._last_end = 0
        # Where ninja's status starts in a line.
        self._status_at = 0

    def read(self, window: Window, hits: list[int]) -> None:
        """This loop runs for every warning line, so it uses local names, which Python finds faster."""
        data, line_cache, sites = window.data, self._line_cache, self._found.sites
        find, rfind, count = data.find, data.rfind, self._found.passes.counted.append
        recall, skip = line_cache.known.get, line_cache.skip
        self._pass_start += window.start
        self._last_end = 0
        read_to = self._continue_document(window, window.start + self._read_to)
        unit = self._unit
        for hit in hits:
            if hit < read_to:
                continue
            start, read_to = rfind(NEWLINE, 0, hit) + 1, find(NEWLINE, hit) + 1
            event = recall(data[start + skip : read_to])
            if type(event) is Occurrence and unit >= event.wanted_before:
                count(event.tally)
                continue
            if event is None:
                event, read_to = self._parse(window, start, read_to, hit)
            if type(event) is Occurrence:
                self._count(event, window, start, read_to - 1)
            elif event:
                read_to = self._handle_other(event, window, start, read_to)
            recall, skip = line_cache.known.get, line_cache.skip
            # While a warning's notes are being collected, the next warning must go through `_count`,
            # which ends them. An empty unit turns the shortcut above off.
            unit = "" if sites.open else self._unit
        self._finish_window(window, read_to)

    def _finish_window(self, window: Window, read_to: int) -> None:
        self._found.sites.close_context(window, len(window.data))
        self._found.last_window = window
        self._pass_start -= window.end
        self._read_to = max(0, read_to - window.end)
        if window.ends_the_log and self._document:
            self._found.add_document(self._document)
        refuse_too_many_sites(sites := len(self._found.sites.tallies))
        self._line_cache.make_room_for(sites)

    def _parse(self, window: Window, start: int, after: int, hit: int) -> tuple[_Event, int]:
        """What the line means, and where the next line to read starts. A message may span several."""
        if usual := self._usual.read(window, start, after - 1):
            occurrence = self._found.sites.occurrence(usual)
            if occurrence.tally.context:  # Cache a line from its second time on, since many never recur.
                self._line_cache.remember(window.data[start:after], usual.width, occurrence)
            return occurrence, after
        if self._read_usual_status(window, start, after):
            return False, after
        raw = window.data[start:after]
        if (known := self._line_cache.recall(raw)) is not None:
            return known, after
        line = clean(raw)
        meaning, width = lines.interpret(line, window, start, after - 1)
        event: _Event = meaning or False
        if not (type(meaning) is ToolLine and meaning.status):
            self._found.evidence.progress.add_other_line(line)
        if type(meaning) is DiagnosticLine:
            after, event = meaning.end + 1, self._with_its_site(meaning)
        if width is not None and isinstance(event, Occurrence | PassSummary):
            # `width` counts characters without colour codes, and the cache needs bytes with them.
            prefix_bytes = width and raw.find(line[width : width + 24].encode(), width)
            self._line_cache.remember(raw, prefix_bytes, event)
        elif width is not None and meaning is None:
            self._line_cache.remember_at_same_width(raw, hit - start, event)
        return event, after

    def _with_its_site(self, line: DiagnosticLine) -> _Event:
        self._found.evidence.torn_lines += line.torn
        if not line.is_site or line.has_garbled_path:
            return line
        if line.tool:
            self._found.evidence.add_driver(line.tool)
        elif line.path and (line.prefix, line.width) != (self._usual.prefix, self._usual.width):
            self._usual = UsualWarning(line.prefix, line.width)
        return self._found.sites.occurrence(line)

    def _read_usual_status(self, window: Window, start: int, after: int) -> bool:
        """A shortcut for `[3/9] Building CXX object a.o`. No two such lines are equal, so none is cached."""
        found, step = self._found, tools.USUAL_STATUS.match(window.data, start + self._status_at, after)
        if step is None or not found.evidence.progress.add_next_compile(done := int(step[1]), int(step[2])):
            return False
        found.sites.close_context(window, start)
        found.start_job(BuildJob(step[4].decode(), step[3].decode(), done))
        self._unit, self._pass_start = "", after
        return True

    def _count(self, occurrence: Occurrence, window: Window, start: int, end: int) -> None:
        """Count a warning that the shortcut in `read` cannot handle.

        It is the first of a compile, or is not from clang, or its site may keep the notes below it.
        """
        found, line, tally = self._found, occurrence.line, occurrence.tally
        sites, evidence, is_clangs = found.sites, found.evidence, occurrence.is_counted_by_clang
        sites.close_context(window, start)
        (found.passes.counted if is_clangs else found.passes.uncounted).append(tally)
        if line.family or line.severity != "warning":
            found.add_wording(line)
        elif (
            not self._unit and (evidence.saw_gcc or not tally.context) and context.is_from_gcc(window, start)
        ):
            found.job.family = "gcc"
            evidence.seen.add(Seen.GCC)
        if not occurrence.is_in_a_file:
            sites.open_context(occurrence, NO_UNIT, b"", end)
            return
        # Chains of includes and of instantiations stand above a warning, and most warnings have neither.
        since, self._last_end = max(self._last_end, start - REACH_BYTES), end
        has_chain = window.data.find(b" from ", since, start) >= 0
        # gcc prints nothing between two units, so the unit is looked up for each of its warnings.
        if not (is_clangs and tally.context):
            top = includes.top_of_chain(window, start) if has_chain else None
            if top is None and line.is_translated:
                top = includes.top_of_translated_chain(window, start)
            self._enter_unit(top, occurrence)
        elif not self._unit:
            self._enter_unit(includes.top_of_pass(window, self._pass_start, start), occurrence)
        if is_clangs and evidence.open_pass is None:
            evidence.open_pass = window, end
        if self._unit < occurrence.wanted_before:
            above = context.cut_above(window, since, start) if has_chain else b""
            sites.open_context(occurrence, self._unit, above, end)

    def _enter_unit(self, top: str | None, occurrence: Occurrence) -> None:
        """`top` is the file that the warning's chain of includes starts in, if it has a chain."""
        unit = (
            occurrence.source if top is None else names_a_file(top) and self._found.directories.resolve(top)
        )
        sources = self._found.job.warned_sources
        if unit and unit != self._unit and sources[-1:] != [unit]:
            sources.append(unit)
        self._unit = unit or self._unit or NO_UNIT

    def _handle_other(self, event: _Event, window: Window, start: int, after: int) -> int:
        """Handle a line that is not a warning. Returns where the next line to read starts."""
        found = self._found
        if type(event) is not ToolLine:
            found.sites.close_context(window, after)
        if type(event) is PassSummary:
            found.add_summary(event)
            self._unit, self._pass_start = "", after
        elif type(event) is ToolLine:
            if found.add_tool_line(event):
                self._unit, self._pass_start = "", after
            if event.status:
                self._status_at = max(
                    0, window.data.find(b"[%d/" % event.status[0], start + event.at, after) - start
                )
            if event.directory_change:
                self._line_cache.switch(found.directories.current)
        elif type(event) is DiagnosticLine:
            found.add_other(event)
        elif type(event) is lines.NotUnderstood:
            found.evidence.not_understood = found.evidence.not_understood or event.line.strip()
        elif type(event) is JsonDocument:
            self._document = event
            return self._continue_document(window, after)
        return after

    def _continue_document(self, window: Window, at: int) -> int:
        """Pass lines to a JSON document that is still open, until it closes or the window ends."""
        if (document := self._document) is None:
            return at
        while document.is_open:
            if at >= window.end:
                return at
            after = window.data.find(NEWLINE, at) + 1
            if not document.take(clean(window.data[at:after])):
                break
            at = after
        self._found.add_document(document)
        self._document = None
        return at
