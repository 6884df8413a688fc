"""Counting each header towards its site, and keeping the site's least occurrence."""

from dataclasses import dataclass

from warnbudget.logs import context, grammar, units
from warnbudget.logs.candidates import Candidate, Candidates
from warnbudget.logs.evidence import Evidence
from warnbudget.logs.framing import Window
from warnbudget.logs.headers import Header
from warnbudget.logs.jobs import Job
from warnbudget.logs.passes import Passes
from warnbudget.logs.tally import ABOVE_ANY_UNIT, NO_UNIT, Tally
from warnbudget.model.site import Site, SiteKey, site_key
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.support.paths import is_file, is_source


@dataclass(slots=True)
class Printing:
    """A header of a site, ready to be counted each time that its line recurs."""

    header: Header
    path: str | None
    tally: Tally
    is_counted: bool
    is_in_a_file: bool
    # Its unit when no chain of includes stands above it.
    own_unit: str | None
    # In a unit that sorts at or above this, counting is all that there is to do.
    bar: str = ABOVE_ANY_UNIT


class Sites:
    def __init__(self, evidence: Evidence, passes: Passes) -> None:
        self._evidence = evidence
        self._directories = evidence.directories
        self._passes = passes
        self.candidates = Candidates(self._directories.roots)
        self._tallies: dict[SiteKey, Tally] = {}
        self._earlier: tuple[Site, ...] = ()
        self.job = Job()
        # The job's warnings that no count of clang's includes.
        self.uncounted: list[Tally] = []

    def __len__(self) -> int:
        return len(self._tallies)

    def follow(self, earlier: "Sites") -> None:
        self._earlier = earlier.finished()

    def printing(self, header: Header) -> Printing:
        path = self._directories.resolve(header.path) if header.path else None
        key = site_key(header.flag, path, header.line, header.column, header.message)
        tally = self._tallies.get(key) or self._tallies.setdefault(key, Tally(key))
        spelling = header.path and self._directories.unusual_spelling(header.path)
        if spelling and spelling not in tally.spellings:
            tally.spellings += (spelling,)
        is_counted = header.is_counted
        if header.speaker:
            self._evidence.add_driver(header.speaker)
        elif not is_counted and grammar.is_gcc_wording(header.message):
            self._evidence.saw_gcc_wording = self._evidence.saw_gcc = True
        return Printing(
            header, path, tally, is_counted, is_file(path), path if is_source(path or "") else None
        )

    def count(self, event: Printing, unit: str, window: Window, pass_start: int, start: int, end: int) -> str:
        """Count a header that opens a pass, is not clang's, or may be its site's least occurrence.

        `unit` is the pass's, or "" while none has shown, and the result is the same after this header.
        """
        if event.is_counted:
            self._passes.printed.append(event.tally)
        else:
            event.tally.occurrences += 1
            self.uncounted.append(event.tally)
            if grammar.is_gcc_wording(event.header.message):
                self.job.family = "gcc"
        self.job.failed |= event.header.severity != "warning"
        if not event.is_in_a_file:
            self._offer(event, NO_UNIT, window, start, end)
            return unit
        # No summary ends a unit of gcc's, so its headers, and any at first sight, look for themselves.
        if not (event.is_counted and event.tally.least):
            unit = self._unit(event, units.top_of_includes(window, start)) or unit or NO_UNIT
        elif not unit:
            unit = self._unit(event, units.top_of_pass(window, pass_start, start)) or NO_UNIT
        if unit not in self.job.shown and unit != NO_UNIT:
            self.job.shown += (unit,)
        if event.is_counted and self._evidence.open_pass is None:
            self._evidence.open_pass = window, end
        if unit < event.bar:
            self._offer(event, unit, window, start, end)
        return unit

    def finished(self) -> tuple[Site, ...]:
        self.candidates.read_all()
        own = tuple(self._tallies.pop(key).finished() for key in sorted(self._tallies))
        return merge([Snapshot(self._earlier), Snapshot(own)]).sites if self._earlier else own

    def _unit(self, event: Printing, top: str | None) -> str | None:
        if top is None:
            return event.own_unit
        return self._directories.resolve(top) if is_file(top) else None

    def _offer(self, event: Printing, unit: str, window: Window, start: int, end: int) -> None:
        tally, header, evidence = event.tally, event.header, self._evidence
        if unit < tally.bar(header):
            if not (tally.least or evidence.saw_gcc):
                evidence.saw_gcc = context.is_from_gcc(window, start)
            directory, excerpt = self._directories.current, context.excerpt(window, end)
            self.candidates.add(tally, Candidate(header, event.path, unit, directory, excerpt))
        if event.is_counted and event.is_in_a_file and header.severity == "warning":
            event.bar = tally.bar(header)
