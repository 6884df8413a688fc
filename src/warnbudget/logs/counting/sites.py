"""Counting each warning towards its site."""

from dataclasses import dataclass

from warnbudget.logs.build.directories import Directories
from warnbudget.logs.counting.tally import AFTER_ALL_UNITS, NO_UNIT, SiteTally
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import context, prefix
from warnbudget.logs.syntax.context import Excerpt, ExcerptSetting
from warnbudget.logs.syntax.diagnostics import DiagnosticLine
from warnbudget.model.site import Site, SiteContext, SiteKey, site_key


@dataclass(slots=True)
class Occurrence:
    """A warning's line with its site looked up, so that counting it again is cheap."""

    line: DiagnosticLine
    tally: SiteTally
    is_counted_by_clang: bool
    is_in_a_file: bool
    # Its own file, if that is a source file.
    source: str | None
    # Its context is wanted only in a unit whose name sorts before this one. See `SiteTally`.
    wanted_before: str = AFTER_ALL_UNITS


class SiteCounter:
    def __init__(self, directories: Directories) -> None:
        self._directories = directories
        self.tallies: dict[SiteKey, SiteTally] = {}
        self._setting = ExcerptSetting(directories.roots, None, prefix.NONE)
        # The warning whose notes are being collected: (occurrence, unit, end of its line, the lines above).
        self.open: tuple[Occurrence, str, int, bytes] | None = None

    def occurrence(self, line: DiagnosticLine) -> Occurrence:
        _, message, flag, spelled, number, column = line[:6]
        path, spelling, is_in_a_file, source, link = self._directories.place(spelled)
        key = site_key(flag, path, number, column, message)
        if (tally := self.tallies.get(key)) is None:
            tally = self.tallies[key] = SiteTally(key, number, column)
        if spelling and spelling not in tally.spellings:
            tally.spellings += (spelling,)
        if link and link not in tally.links:
            tally.links += (link,)
        return Occurrence(line, tally, line.is_counted_by_clang, is_in_a_file, source)

    def open_context(self, occurrence: Occurrence, unit: str, above: bytes, end: int) -> None:
        """Start collecting its context, if this may be the occurrence that its site will show."""
        line = occurrence.line
        limit = occurrence.tally.wanted_before(line.severity, line.message)
        if unit < limit:
            self.open = occurrence, unit, end, above
            if self._setting.directory != self._directories.current or self._setting.prefix != line.prefix:
                self._setting = ExcerptSetting(
                    self._directories.roots, self._directories.current, line.prefix
                )
        elif occurrence.is_counted_by_clang and occurrence.is_in_a_file and line.severity == "warning":
            occurrence.wanted_before = limit

    def close_context(self, window: Window, until: int) -> None:
        """Stop collecting the open warning's context, because the next diagnostic starts at `until`."""
        if self.open:
            (occurrence, unit, end, above), self.open = self.open, None
            line = occurrence.line
            below = context.cut_below(window, end, until)
            excerpt = Excerpt(above, below, line.line, self._setting, line.ranges)
            occurrence.tally.offer(line.severity, line.message, unit, excerpt)

    def add_parsed(self, site: Site, unit: str | None) -> SiteTally:
        """Add a warning from a JSON document, which already has its context."""
        tally = self.tallies.setdefault(site.key, SiteTally(site.key, site.line, site.column))
        tally.offer(
            site.severity, site.message, unit or NO_UNIT, SiteContext(site.source, site.notes, (), ())
        )
        return tally

    def merge(self, later: "SiteCounter") -> None:
        for key, tally in later.tallies.items():
            if self.tallies.setdefault(key, tally) is not tally:
                self.tallies[key].merge(tally)

    def finish(self) -> tuple[Site, ...]:
        """Each tally is freed as its site is made, which halves the peak memory."""
        tallies = [self.tallies[key] for key in sorted(self.tallies, reverse=True)]
        self.tallies.clear()
        return tuple(tallies.pop().site() for _ in range(len(tallies)))
