"""The loop over a log's windows.

Only lines with a trigger word are visited, and each distinct line is parsed once. A line is remembered
without its prefix, so a timestamp does not make it distinct.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from warnbudget.diagnostic import Diagnostic, SiteKey, site_key
from warnbudget.logs import completeness, context, grammar, lines
from warnbudget.logs.directories import Directories
from warnbudget.logs.evidence import Evidence
from warnbudget.logs.framing import NEWLINE, Window, clean, windows
from warnbudget.logs.grammar import Summary
from warnbudget.logs.headers import Header
from warnbudget.logs.memo import Memo
from warnbudget.logs.passes import Passes
from warnbudget.logs.tally import ABOVE_ANY_UNIT, NO_UNIT, Tally
from warnbudget.logs.tools import ToolLine
from warnbudget.logs.triggers import with_hits
from warnbudget.paths import Roots, is_file, is_source
from warnbudget.snapshot import Snapshot, refuse_too_many
from warnbudget.words import clip


@dataclass(slots=True)
class _Printing:
    """A header of a site, ready to be counted each time that its line recurs."""

    header: Header
    path: str | None
    tally: Tally
    is_counted: bool
    # In a unit that sorts at or above this, counting is all that there is to do.
    bar: str = ABOVE_ANY_UNIT


# False is a line that means nothing.
_Event = _Printing | Summary | ToolLine | Header | bool


def scan(texts: Iterable[str], roots: Roots, build_dir: str | None) -> Snapshot:
    scanner = _Scanner(Directories(roots, build_dir))
    for window, hits in with_hits(windows(texts)):
        scanner.read(window, hits)
    return scanner.finish(window)


class _Scanner:
    def __init__(self, directories: Directories) -> None:
        self._directories = directories
        self._evidence = Evidence(directories)
        self._passes = Passes()
        self._memo: Memo[_Event] = Memo()
        self._tallies: dict[SiteKey, Tally] = {}
        # The file that the current pass compiles; "" until a header shows it.
        self._unit = ""
        # How far the last message ran on past the end of the last window.
        self._overrun = 0

    def read(self, window: Window, hits: list[int]) -> None:
        """This loop runs for every warning line of a log, so it keeps to local names."""
        data, offset = window.data, window.start
        find, rfind, count = data.find, data.rfind, self._passes.printed.append
        recall, skip, unit = self._memo.known.get, self._memo.skip + 1, self._unit
        end = offset + self._overrun
        for hit in hits:
            hit += offset
            if hit < end:
                continue
            newline = rfind(NEWLINE, 0, hit)
            end = find(NEWLINE, hit)
            event = recall(data[newline + skip : end])
            if type(event) is _Printing and unit >= event.bar:
                count(event.tally)
            elif event is not False:
                end = self._take(event, window, newline + 1, hit, end)
                recall, skip, unit = self._memo.known.get, self._memo.skip + 1, self._unit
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
            problems=tuple(completeness.problems(evidence, self._passes, sites, last)),
            compilers=evidence.compilers(self._passes.summaries > 0),
            units=evidence.units,
            targets=frozenset(evidence.targets),
            warning_options=evidence.warning_options,
            remarks=tuple(completeness.remarks(evidence, sites)),
        )

    def _take(self, event: _Event | None, window: Window, start: int, hit: int, end: int) -> int:
        """Act on one line, and return where it ends, with any lines that its message runs on to."""
        if event is None:
            event, end = self._recall_or_parse(window, start, hit, end)
        if type(event) is _Printing:
            self._count(event, window, start, end)
        elif type(event) is Summary:
            self._passes.close(event.warnings + event.errors, event.target)
            self._unit, self._evidence.open_pass = "", None
            if event.errors:
                self._evidence.add_failed_pass(event)
        elif type(event) is ToolLine:
            self._follow_tool(event)
        elif type(event) is Header:
            self._note_other(event)
        return end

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
            if meaning.is_site and not meaning.false_place:
                event = self._printing(meaning)
            elif not meaning.is_hard_error:
                lines.passed_over("it has no flag, no location and no compiler's name", line)
        if width is not None and isinstance(event, _Printing | Summary):
            self._memo.remember(raw, line, width, event)
        elif width is not None and meaning is None:
            self._memo.remember_at_same_width(raw, hit - start, event)
        return event, end

    def _printing(self, header: Header) -> _Printing:
        path = self._directories.resolve(header.path) if header.path else None
        key = site_key(header.flag, path, header.line, header.column, header.message)
        tally = self._tallies.get(key) or self._tallies.setdefault(key, Tally())
        spelling = header.path and self._directories.unusual_spelling(header.path)
        if spelling and spelling not in tally.spellings:
            tally.spellings += (spelling,)
        is_counted = header.is_counted
        if header.speaker:
            self._evidence.add_driver(header.speaker)
        elif not is_counted and grammar.is_gcc_wording(header.message):
            self._evidence.saw_gcc_wording = self._evidence.saw_gcc = True
        return _Printing(header, path, tally, is_counted)

    def _count(self, event: _Printing, window: Window, start: int, end: int) -> None:
        """Count a header that opens a pass, is not clang's, or may be its site's least occurrence."""
        tally, header, evidence = event.tally, event.header, self._evidence
        if event.is_counted:
            self._passes.printed.append(tally)
        else:
            tally.occurrences += 1
        unit = NO_UNIT
        if is_file(event.path):
            # No summary ends a unit of gcc's, so its headers, and any at first sight, look for themselves.
            if not (self._unit and event.is_counted and tally.best):
                self._unit = self._unit_shown(event, window, start) or self._unit or NO_UNIT
            if event.is_counted and evidence.open_pass is None:
                evidence.open_pass = window, end
            unit = self._unit
        if unit >= event.bar:
            return
        if unit < tally.bar(header):
            evidence.saw_gcc = evidence.saw_gcc or context.is_from_gcc(window, start)
            source, notes = context.source_and_notes(header, window, end, self._directories.resolve)
            tally.offer(header, event.path, unit, source, notes)
        if event.is_counted and is_file(event.path):
            event.bar = tally.bar(header)

    def _unit_shown(self, event: _Printing, window: Window, start: int) -> str | None:
        if top := context.top_of_includes(window, start):
            return self._directories.resolve(top) if is_file(top) else None
        return event.path if event.path and is_source(event.path) else None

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
