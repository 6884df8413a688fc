"""The project's `ignored` pragmas on one lane: which the compiler meets, and which may hide a given site."""

import re
import sys
from collections.abc import Collection, Hashable, Iterable, Sequence

from warnbudget.edits.project_files import disarmed
from warnbudget.edits.sources import Sources
from warnbudget.model.site import Diagnostic, Site
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma
from warnbudget.suppressions.prune.findings import IDLE, UNKNOWN, Judgement
from warnbudget.suppressions.prune.lane_facts import LaneFacts
from warnbudget.suppressions.prune.reach import Reach

_NUMBER = re.compile(r"'-W(\d+)'")
_GPU_MACRO = re.compile(r"\b__(gfx\d\w+?)__\b")


class LanePragmas:
    """A pragma is switched off by putting a number in place of its flag.

    The compiler then complains about that number, which also shows that it met the pragma.
    """

    def __init__(self, facts: LaneFacts, reaches: Sequence[Reach], sources: Sources) -> None:
        self._facts, self._sources = facts, sources
        self._reaches = {
            reach.pragma: reach
            for reach in reaches
            if reach.pragma.action == IGNORED and self.file_of(reach.pragma) in facts.reads
        }
        # The pragmas to judge, each with its number.
        self.numbers = {pragma: number for number, pragma in enumerate(self._reaches)}
        # Those that the compiler was seen to meet. The others are in an #if branch that this lane skips.
        self.met: set[Pragma] = set()
        self._by_label: dict[str, list[Reach]] = {}
        self._is_clang = facts.lane.compiler.family == "clang"
        # The flag under which this compiler complains about a pragma's unknown flag.
        self.complaint = "-Wunknown-warning-option" if self._is_clang else "-Wpragmas"
        self.note_complaints(facts.sites)

    def file_of(self, pragma: Pragma) -> str:
        return self._sources.file(pragma.file.path)

    def switched_off(self, pragmas: Collection[Pragma]) -> dict[str, bytes]:
        return disarmed(pragmas, self._sources, self.numbers.__getitem__)

    def suspects(self, site: Site, reads: Collection[str]) -> list[Pragma]:
        """The pragmas that may hide this site in a unit that reads these files, the nearest first."""
        distances = {
            pragma: distance
            for pragma, distance in self._distances(site).items()
            if self.file_of(pragma) in reads
        }
        # gcc's complaints can run together, so a pragma that it was not seen to meet may still count.
        met = [pragma for pragma in distances if pragma in self.met] if self._is_clang else []
        return sorted(met or distances, key=distances.__getitem__)

    def enclosing(self, site: Site) -> list[Pragma]:
        """The pragmas whose own lines hold the site."""
        return [pragma for pragma, distance in self._distances(site).items() if distance < sys.maxsize]

    def note_complaints(self, sites: Iterable[Site]) -> bool:
        """Add to `met` the pragmas that these sites complain about.

        Returns whether the compiler would also complain without our numbers, about a flag that it lacks.
        """
        is_real = False
        at_place: dict[tuple[str, int], list[Pragma]] = {}
        for pragma in self.numbers:
            for line in range(pragma.line, pragma.file.line_of(pragma.end) + 1):
                at_place.setdefault((pragma.file.path, line), []).append(pragma)
        by_number = list(self.numbers)
        for site in {site for site in sites if site.flag in COMPLAINTS}:
            # clang names the number. gcc only says where it is.
            numbers = map(int, _NUMBER.findall(site.message))
            about = {by_number[number] for number in numbers if number < len(by_number)}
            about.update(*(at_place.get(self._place(part), ()) for part in (site, *site.notes)))
            is_real |= site.flag == self.complaint and not about
            self.met |= about
        # The pragmas of one macro are all reported at one place, which makes one site.
        macros = {_macro_and_spelling(pragma) for pragma in self.met if pragma.definition}
        self.met.update(pragma for pragma in self.numbers if _macro_and_spelling(pragma) in macros)
        return is_real or any(pragma.flag not in self._facts.known for pragma in self.met)

    def judge_without_sites(self, pragma: Pragma) -> Judgement:
        """The judgement on a pragma that was not seen to hide anything."""
        if pragma.action != IGNORED:
            return Judgement(UNKNOWN, "it turns a warning on, or sets how severe it is")
        if pragma.flag in COMPLAINTS:
            return Judgement(UNKNOWN, "it keeps other compilers quiet about pragmas")
        found = self._facts.judge_without_sites(pragma.flag)
        if self._facts.problems and found.status == UNKNOWN:
            return found
        if pragma not in self.numbers:
            return Judgement(IDLE, "no compile reads its file")
        if found.status in (IDLE, UNKNOWN):
            return found
        if pragma not in self.met or (pragma.namespace == "clang" and not self._is_clang):
            return Judgement(IDLE, "no compile reaches it")
        return found

    def _distances(self, site: Site) -> dict[Pragma, int]:
        if site.label not in self._by_label:
            self._by_label[site.label] = [
                reach
                for pragma, reach in self._reaches.items()
                if pragma.flag == "-Weverything" or site.label in self._facts.covered_by(pragma.flag)
            ]
        places = [self._place(part) for part in (site, *site.notes)]
        return {
            reach.pragma: distance
            for reach in self._by_label[site.label]
            if (distance := reach.distance(places)) is not None
        }

    def _place(self, diagnostic: Diagnostic) -> tuple[str, int]:
        return self._sources.name(diagnostic.path or ""), diagnostic.line or 0


def gpu_targets_tested(reach: Reach) -> set[str]:
    """The GPU targets that an #if within the pragma's lines asks about, such as gfx90a for `__gfx90a__`."""
    file = reach.pragma.file
    conditions = (
        directive.text
        for directive in file.directives
        if directive.name.startswith(("if", "elif")) and file.line_of(directive.start) in reach.lines
    )
    return {target for condition in conditions for target in _GPU_MACRO.findall(condition)}


def _macro_and_spelling(pragma: Pragma) -> Hashable:
    """Its #define, and its text up to the flag. CLANG_OFF(...) and GCC_OFF(...) are for different lanes."""
    flag_start, _ = pragma.name_span or (0, 0)
    return pragma.file, pragma.definition, pragma.file.code[pragma.start : flag_start]
