"""Counting each warning towards its site."""

from dataclasses import dataclass

from warnbudget.logs.build.directories import Directories
from warnbudget.logs.counting.tally import ABOVE_ANY_UNIT, NO_UNIT, Tally
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import context, prefix
from warnbudget.logs.syntax.context import Excerpt, Setting
from warnbudget.logs.syntax.diagnostics import DiagnosticLine
from warnbudget.model.site import Context, Site, SiteKey, site_key


@dataclass(slots=True)
class Occurrence:
    """A warning's line with its site looked up, ready to be counted each time that the line recurs."""

    line: DiagnosticLine
    tally: Tally
    in_clangs_count: bool
    is_in_a_file: bool
    # Its own file, if that is a source file.
    source: str | None
    # In a unit that sorts at or above this, there is nothing to do but count it.
    unit_to_beat: str = ABOVE_ANY_UNIT


class Sites:
    def __init__(self, directories: Directories) -> None:
        self._directories = directories
        self.tallies: dict[SiteKey, Tally] = {}
        self._setting = Setting(directories.roots, None, prefix.NONE)
        # The occurrence whose context is still being printed, with its unit, its end and the lines above.
        self.open: tuple[Occurrence, str, int, bytes] | None = None

    def occurrence(self, line: DiagnosticLine) -> Occurrence:
        _, message, flag, spelled, number, column = line[:6]
        path, spelling, is_in_a_file, source, link = self._directories.place(spelled)
        key = site_key(flag, path, number, column, message)
        if (tally := self.tallies.get(key)) is None:
            tally = self.tallies[key] = Tally(key, number, column)
        if spelling and spelling not in tally.spellings:
            tally.spellings += (spelling,)
        if link and link not in tally.links:
            tally.links += (link,)
        return Occurrence(line, tally, line.in_clangs_count, is_in_a_file, source)

    def consider(self, occurrence: Occurrence, unit: str, above: bytes, end: int) -> None:
        """Keep its context, if it may be the occurrence that its site shows."""
        line = occurrence.line
        to_beat = occurrence.tally.unit_to_beat(line.severity, line.message)
        if unit < to_beat:
            self.open = occurrence, unit, end, above
            if self._setting.directory != self._directories.current or self._setting.prefix != line.prefix:
                self._setting = Setting(self._directories.roots, self._directories.current, line.prefix)
        elif occurrence.in_clangs_count and occurrence.is_in_a_file and line.severity == "warning":
            occurrence.unit_to_beat = to_beat

    def close_context(self, window: Window, until: int) -> None:
        """The next diagnostic starts here, so the context of the last has ended."""
        if self.open:
            (occurrence, unit, end, above), self.open = self.open, None
            line = occurrence.line
            below = context.cut_below(window, end, until)
            excerpt = Excerpt(above, below, line.line, self._setting, line.ranges)
            occurrence.tally.offer(line.severity, line.message, unit, excerpt)

    def add_read(self, site: Site, unit: str | None) -> Tally:
        """A warning from a document, which comes with its context."""
        tally = self.tallies.setdefault(site.key, Tally(site.key, site.line, site.column))
        tally.offer(site.severity, site.message, unit or NO_UNIT, Context(site.source, site.notes, (), ()))
        return tally

    def merge(self, later: "Sites") -> None:
        for key, tally in later.tallies.items():
            if self.tallies.setdefault(key, tally) is not tally:
                self.tallies[key].merge(tally)

    def finish(self) -> tuple[Site, ...]:
        """Each tally goes as its site is made, so that the two are never all in memory."""
        tallies = [self.tallies[key] for key in sorted(self.tallies, reverse=True)]
        self.tallies.clear()
        return tuple(tallies.pop().site() for _ in range(len(tallies)))
