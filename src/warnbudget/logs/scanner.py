"""The loop over a log's windows.

Only lines with a trigger word are visited, and each distinct line is parsed once. A line is remembered without
its prefix, so a timestamp does not make it distinct.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from warnbudget.diagnostic import Diagnostic, SiteKey, site_key
from warnbudget.logs import completeness, context, grammar, lines
from warnbudget.logs.directories import Directories
from warnbudget.logs.evidence import Evidence
from warnbudget.logs.framing import Window, clean, windows
from warnbudget.logs.grammar import Summary
from warnbudget.logs.headers import Header
from warnbudget.logs.memo import Memo
from warnbudget.logs.passes import Passes
from warnbudget.logs.tally import NO_UNIT, Tally
from warnbudget.logs.tools import ToolLine
from warnbudget.logs.triggers import Triggers
from warnbudget.paths import Roots, is_file, is_source
from warnbudget.snapshot import Snapshot, refuse_too_many
from warnbudget.words import clip


@dataclass(slots=True)
class _Printing:
    """A header of a site, ready to be counted each time that its line recurs."""

    header: Header
    path: str | None
    tally: Tally
    counted: bool
    bar: str


_Event = _Printing | Summary | ToolLine | Header | bool


def scan(texts: Iterable[str], roots: Roots, build_dir: str | None) -> Snapshot:
    scanner = _Scanner(Directories(roots, build_dir))
    for window in windows(texts):
        scanner.read(window)
    return scanner.finish(window)


class _Scanner:
    def __init__(self, directories: Directories) -> None:
        self._directories = directories
        self._evidence = Evidence(directories)
        self._passes = Passes()
        self._triggers = Triggers()
        self._memo: Memo[_Event] = Memo()
        self._tallies: dict[SiteKey, Tally] = {}
        self._saw_gcc_wording = False
        # The file that the current pass compiles; "" until a header shows it.
        self._unit = ""
        # How far the last message ran on past the end of the last window.
        self._overrun = 0

    def read(self, window: Window) -> None:
        data, offset = window.data, window.start
        find, rfind = data.find, data.rfind
        memo, count = self._memo, self._passes.printed.append
        end = offset + self._overrun
        for _, hit, _ in self._triggers.find(window):
            hit += offset
            if hit < end:
                continue
            start = rfind(b"\n", 0, hit) + 1
            end = find(b"\n", hit)
            event = memo.known.get(data[start + memo.skip : end])
            if event is None:
                event, end = self._recall_or_parse(window, start, hit, end)
            if type(event) is _Printing:
                if event.counted:
                    count(event.tally)
                else:
                    self._count_apart(event, window, start)
                if self._unit < event.bar or not self._unit:
                    self._consider(event, window, start, end)
            elif type(event) is Summary:
                self._close_pass(event)
            elif type(event) is ToolLine:
                self._follow_tool(event)
            elif type(event) is Header:
                self._note_other(event)
        self._overrun = max(0, end - window.end)
        self._passes.fold()
        refuse_too_many(len(self._tallies))

    def finish(self, last: Window) -> Snapshot:
        self._passes.finish()
        evidence = self._evidence
        sites = tuple(self._tallies.pop(key).finished() for key in sorted(self._tallies))
        return Snapshot(
            sites=sites,
            errors=tuple(evidence.errors),
            problems=tuple(completeness.problems(evidence, self._passes, sites, _ends_abruptly(last))),
            compilers=evidence.compilers(self._passes.summaries > 0, self._saw_gcc_wording),
            units=evidence.units,
            targets=frozenset(evidence.targets),
            warning_options=evidence.warning_options,
            remarks=tuple(completeness.remarks(evidence, sites)),
        )

    def _recall_or_parse(self, window: Window, start: int, hit: int, end: int) -> tuple[_Event, int]:
        raw = window.data[start:end]
        if (event := self._memo.recall(raw)) is not None:
            return event, end
        line = clean(raw)
        meaning, width = lines.interpret(line, window, start, end)
        event = meaning or False
        if isinstance(meaning, Header):
            end = meaning.end
            self._evidence.torn_lines += meaning.torn
            if meaning.is_site:
                event = self._printing(meaning)
            elif not meaning.is_hard_error:
                lines.passed_over("it has no flag, no location and no compiler's name", line)
        if width is not None and isinstance(event, _Printing | Summary):
            self._memo.remember(raw, line, width, event)
        elif width is not None and (meaning is None or isinstance(meaning, ToolLine)):
            self._memo.remember_at_same_width(raw, min(hit - start, width or hit - start), event)
        return event, end

    def _printing(self, header: Header) -> _Printing:
        path = header.path and self._directories.resolve(header.path)
        key = site_key(header.flag, path, header.line, header.column, header.message)
        tally = self._tallies.get(key) or self._tallies.setdefault(key, Tally())
        spelling = header.path and self._directories.unusual_spelling(header.path)
        if spelling and spelling not in tally.spellings:
            tally.spellings += (spelling,)
        if header.speaker:
            self._evidence.add_driver(header.speaker)
        elif not header.is_counted and grammar.is_gcc_wording(header.message):
            self._saw_gcc_wording = self._evidence.saw_gcc = True
        return _Printing(header, path or None, tally, header.is_counted, tally.bar(header))

    def _count_apart(self, event: _Printing, window: Window, start: int) -> None:
        """No summary will count this header or end its unit."""
        event.tally.occurrences += 1
        if event.path:
            self._unit = self._unit_shown(event, window, start) or self._unit

    def _consider(self, event: _Printing, window: Window, start: int, end: int) -> None:
        """Find the unit if this header opens a pass, and read its context if it may be the least occurrence."""
        if not self._unit and is_file(event.path):
            self._unit = self._unit_shown(event, window, start) or NO_UNIT
            if event.counted and self._evidence.awaits_summary is None:
                self._evidence.awaits_summary = context.quotes_source(window, end)
        unit = self._unit if self._unit and event.path else NO_UNIT
        if unit >= event.bar:
            return
        tally, header = event.tally, event.header
        if tally.best is None and event.path:
            # gcc may mark no boundary between units, so the first sight of a site looks for itself.
            self._unit = unit = self._unit_shown(event, window, start) or unit
            self._evidence.saw_gcc |= bool(grammar.GCC_CONTEXT.search(next(window.before(start), "")))
        if unit < tally.bar(header):
            source, notes = context.source_and_notes(header, window, end, self._directories.resolve)
            tally.offer(header, event.path, unit, source, notes)
        event.bar = tally.bar(header)

    def _unit_shown(self, event: _Printing, window: Window, start: int) -> str | None:
        if top := context.top_of_includes(window, start):
            return self._directories.resolve(top) if is_file(top) else None
        return event.path if event.path and is_source(event.path) else None

    def _close_pass(self, summary: Summary) -> None:
        self._passes.close(summary.warnings + summary.errors, summary.target)
        self._unit, self._evidence.awaits_summary = "", None
        if summary.errors:
            self._evidence.add_failed_pass(summary)

    def _follow_tool(self, line: ToolLine) -> None:
        self._evidence.add(line)
        if line.unit or line.command:
            self._passes.start_job()
            self._unit = ""
        if line.directory:
            self._directories.follow(*line.directory)
            self._memo.switch(self._directories.current)

    def _note_other(self, header: Header) -> None:
        """An error, or a warning that is no site."""
        is_limit = header.message.startswith("too many errors emitted")
        self._evidence.hit_error_limit |= is_limit
        if header.is_hard_error:
            path = header.path and self._directories.resolve(header.path)
            message = clip(header.message, context.MOST_CHARS)
            self._evidence.add_error(Diagnostic(path or None, header.line, header.column, message))
        if header.is_counted:
            self._passes.count_other(certain=header.is_hard_error or is_limit)


def _ends_abruptly(last: Window) -> bool:
    """Whether the last line is one that never ends a compiler's output."""
    line = next(last.before(len(last.data)), "")
    found = grammar.located(line)
    lost_its_flag = found and not grammar.bracket(found.text) and not last.data.endswith(b"\n\n")
    return bool(lost_its_flag or grammar.INCLUDED.search(line, 0, 8192) or grammar.gutter(line))
