"""The project's `ignored` pragmas on one lane: which the compiler reaches, and which may hide a given site.

A pragma is switched off by putting a number in place of its flag, as in `ignored "-W00012"`. The compiler
then warns that it does not know that flag, which also tells us that it reached the pragma.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence

from warnbudget.edits.project_files import disarmed
from warnbudget.edits.sources import Sources
from warnbudget.model.site import Diagnostic, Site
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma
from warnbudget.suppressions.prune.baseline import LaneBaseline
from warnbudget.suppressions.prune.findings import NOT_APPLICABLE, NOT_READ, UNKNOWN, UNUSED, Judgement
from warnbudget.suppressions.prune.pragma_scope import ELSEWHERE, PragmaScope

_NUMBER = re.compile(r"'-W(\d+)'")


class LanePragmas:
    def __init__(self, baseline: LaneBaseline, scopes: Sequence[PragmaScope], sources: Sources) -> None:
        self._baseline, self._sources = baseline, sources
        self._scopes = [
            scope
            for scope in scopes
            if scope.pragma.action == IGNORED and self.file_of(scope.pragma) in baseline.reads
        ]
        self._scopes_by_label: dict[str, list[PragmaScope]] = {}
        # The pragmas in files that this lane reads, each with its number.
        self.searched = {scope.pragma: number for number, scope in enumerate(self._scopes)}
        # Those that the compiler was seen to reach. The others are in an #if branch that this lane skips.
        self.reached: set[Pragma] = set()
        self._is_clang = baseline.lane.compiler.family == "clang"
        self.unknown_flag_warning = "-Wunknown-warning-option" if self._is_clang else "-Wpragmas"
        self._warns_of_other_flags = False
        self.note_warnings(baseline.sites)

    @property
    def has_unknown_flag(self) -> bool:
        """Whether the compiler meets a flag that it lacks, apart from our numbers."""
        known = self._baseline.known_flags
        return self._warns_of_other_flags or any(pragma.flag not in known for pragma in self.reached)

    def file_of(self, pragma: Pragma) -> str:
        return self._sources.file(pragma.file.path)

    def switched_off(self, pragmas: Collection[Pragma]) -> dict[str, bytes]:
        """The contents of the files, with each of these pragmas' numbers in place of its flag."""
        return disarmed(pragmas, self._sources, self.searched.__getitem__)

    def suspects(self, site: Site, reads: Collection[str]) -> list[Pragma]:
        """The pragmas that may hide this site in a unit that reads these files, the nearest first."""
        distances = {
            pragma: distance
            for pragma, distance in self._distances(site).items()
            if self.file_of(pragma) in reads
        }
        # gcc's warnings about pragmas can run together, so it may have reached one that we did not see.
        reached = [pragma for pragma in distances if pragma in self.reached] if self._is_clang else []
        return sorted(reached or distances, key=distances.__getitem__)

    def enclosing(self, site: Site) -> list[Pragma]:
        """The pragmas whose own lines hold the site."""
        return [pragma for pragma, distance in self._distances(site).items() if distance != ELSEWHERE]

    def note_warnings(self, sites: Iterable[Site]) -> None:
        """Add to `reached` the pragmas that these sites warn about."""
        by_line: dict[tuple[str, int], list[Pragma]] = {}
        for pragma in self.searched:
            for line in range(pragma.line, pragma.file.line_of(pragma.end) + 1):
                by_line.setdefault((pragma.file.path, line), []).append(pragma)
        for site in {site for site in sites if site.flag in COMPLAINTS}:
            # clang names the number. gcc only says where it is.
            numbers = map(int, _NUMBER.findall(site.message))
            about = {self._scopes[number].pragma for number in numbers if number < len(self._scopes)}
            about.update(*(by_line.get(self._line_of(part), ()) for part in (site, *site.notes)))
            self._warns_of_other_flags |= site.flag == self.unknown_flag_warning and not about
            self.reached |= about
        # The pragmas of one macro are all reported at one place, which makes one site.
        macros = {_macro_and_spelling(pragma) for pragma in self.reached if pragma.definition}
        self.reached.update(pragma for pragma in self.searched if _macro_and_spelling(pragma) in macros)

    def judge_without_sites(self, pragma: Pragma) -> Judgement:
        """The judgement on a pragma that was not seen to hide anything."""
        if pragma.action != IGNORED:
            return Judgement(UNKNOWN, "it turns a warning on, or sets how severe it is")
        if pragma.flag in COMPLAINTS:
            return Judgement(UNKNOWN, "it keeps other compilers quiet about pragmas")
        judgement = self._baseline.judge_without_sites(pragma.flag)
        # A compile that failed may have stopped before it read the pragma's file.
        if pragma not in self.searched and not (self._baseline.problems and judgement.status == UNKNOWN):
            return Judgement(NOT_APPLICABLE, NOT_READ)
        is_obeyed = pragma in self.reached and (self._is_clang or pragma.namespace != "clang")
        if judgement.status == UNUSED and not is_obeyed:
            return Judgement(NOT_APPLICABLE, "no compile reaches it")
        return judgement

    def _distances(self, site: Site) -> dict[Pragma, int]:
        """`PragmaScope.distance` for each pragma that may apply to the site."""
        if site.label not in self._scopes_by_label:
            self._scopes_by_label[site.label] = [
                scope
                for scope in self._scopes
                if scope.pragma.flag == "-Weverything"
                or site.label in self._baseline.covered_by(scope.pragma.flag)
            ]
        lines = [self._line_of(part) for part in (site, *site.notes)]
        return {
            scope.pragma: distance
            for scope in self._scopes_by_label[site.label]
            if (distance := scope.distance(lines)) is not None
        }

    def _line_of(self, diagnostic: Diagnostic) -> tuple[str, int]:
        return self._sources.name(diagnostic.path or ""), diagnostic.line or 0


def _macro_and_spelling(pragma: Pragma) -> Hashable:
    """Equal for the pragmas that a compiler reaches together: those of one #define that are spelled alike.

    CLANG_OFF(...) and GCC_OFF(...) in one macro differ, since each is for one compiler.
    """
    flag_start, _ = pragma.name_span or (0, 0)
    return pragma.file, pragma.definition, pragma.file.code[pragma.start : flag_start]
