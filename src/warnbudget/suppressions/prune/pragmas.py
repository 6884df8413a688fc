"""Judging, on one lane, the diagnostic pragmas of the project's files."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.edits.project_files import disarmed
from warnbudget.edits.sources import Sources
from warnbudget.model.site import Diagnostic, Site
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma
from warnbudget.suppressions.prune.baseline import Baseline
from warnbudget.suppressions.prune.findings import IDLE, NEEDED, UNKNOWN, Judgement
from warnbudget.suppressions.prune.reach import Reach
from warnbudget.suppressions.prune.search import Revealed, Search

_NUMBER = re.compile(r"'-W(\d+)'")


class PragmaJudge:
    def __init__(
        self, baseline: Baseline, overrides: CompileOverrides, reaches: Sequence[Reach], sources: Sources
    ) -> None:
        """`recipe` is the baseline's, less the options that are to go."""
        self._baseline, self._sources = baseline, sources
        self._readers: dict[str, set[int]] = {sources.file(each.pragma.file.path): set() for each in reaches}
        for unit, outcome in enumerate(baseline.outcomes):
            for file in outcome.reads & self._readers.keys():
                self._readers[file].add(unit)
        self._reaches = [
            each for each in reaches if each.pragma.action == IGNORED and self._units(each.pragma)
        ]
        self._numbers = {each.pragma: number for number, each in enumerate(self._reaches)}
        self._by_flag: dict[str, list[Reach]] = {}
        families = {each.family for each in baseline.compilers}
        self._is_clang, self._is_gcc = families == {"clang"}, families == {"gcc"}
        asking = ["-Wunknown-warning-option"] * self._is_clang + ["-Wpragmas"] * self._is_gcc
        self._overrides = replace(overrides, extra=(*overrides.extra, *asking))
        # The pragmas that a compiler was seen to meet, and so are not in an #if that this lane passes over.
        self.met: set[Pragma] = set()
        units = sorted({unit for pragma in self._numbers for unit in self._units(pragma)})
        self._needed = Search(self._reveal, self._suspects).needed(self._numbers, units)
        self._note_met(baseline.snapshot.sites)

    def judgement(self, pragma: Pragma) -> Judgement:
        if pragma.action != IGNORED:
            return Judgement(UNKNOWN, "it turns a warning on, or sets how severe it is")
        if pragma in self._needed:
            return Judgement(NEEDED, None, self._needed[pragma])
        if pragma.flag in COMPLAINTS:
            return Judgement(UNKNOWN, "it keeps other compilers quiet about pragmas")
        found = self._baseline.without_sites(pragma.flag)
        if self._baseline.problems and found.status == UNKNOWN:
            return found
        is_for_clang = pragma.namespace == "clang" and self._is_gcc
        if not self._units(pragma):
            return Judgement(IDLE, "no compile reads its file")
        if found.status != IDLE and (is_for_clang or pragma not in self.met):
            return found if found.status == UNKNOWN else Judgement(IDLE, "no compile reaches it")
        return found

    def has_judged(self, pragma: Pragma) -> bool:
        return pragma in self._numbers

    def _units(self, pragma: Pragma) -> set[int]:
        return self._readers[self._sources.file(pragma.file.path)]

    def _reveal(self, absent: frozenset[Pragma], units: Collection[int]) -> Revealed:
        overrides = replace(
            self._overrides, contents=disarmed(absent, self._sources, self._numbers.__getitem__)
        )
        new = self._baseline.new_sites(overrides, units)
        self._note_met([site for sites in new.values() for site in sites])
        revealed = {
            unit: [site for site in sites if site.flag not in COMPLAINTS] for unit, sites in new.items()
        }
        return {unit: sites for unit, sites in revealed.items() if sites}

    def _suspects(self, site: Site, unit: int) -> list[Pragma]:
        if site.label not in self._by_flag:
            self._by_flag[site.label] = [
                each
                for each in self._reaches
                if each.pragma.flag == "-Weverything"
                or site.label in self._baseline.covered_by(each.pragma.flag)
            ]
        places = [self._place(each) for each in (site, *site.notes)]
        read = (each for each in self._by_flag[site.label] if unit in self._units(each.pragma))
        distances = {
            each.pragma: distance for each in read if (distance := each.distance(places)) is not None
        }
        # gcc's complaints can run together, so one that it was not seen to meet may still count.
        met = [each for each in distances if each in self.met] if self._is_clang else []
        return sorted(met or distances, key=distances.__getitem__)

    def _note_met(self, sites: Sequence[Site]) -> None:
        """clang names the number that took the flag's place. gcc only says where it is."""
        complaints = {site for site in sites if site.flag in COMPLAINTS}
        numbers = {int(number) for site in complaints for number in _NUMBER.findall(site.message)}
        places = {self._place(each) for site in complaints for each in (site, *site.notes)}
        for pragma, number in self._numbers.items():
            lines = range(pragma.line, pragma.file.line_of(pragma.end) + 1)
            if number in numbers or any((pragma.file.path, line) in places for line in lines):
                self.met.add(pragma)
        # The pragmas of one macro print at one place, and so make one site.
        alike = {_kind(pragma) for pragma in self.met if pragma.definition}
        self.met.update(pragma for pragma in self._numbers if _kind(pragma) in alike)

    def _place(self, diagnostic: Diagnostic) -> tuple[str, int]:
        return self._sources.name(diagnostic.path or ""), diagnostic.line or 0


def _kind(pragma: Pragma) -> Hashable:
    """Its #define, and its text up to the flag: CLANG_OFF(...) and GCC_OFF(...) are for different lanes."""
    flag_start, _ = pragma.name_span or (0, 0)
    return pragma.file, pragma.definition, pragma.file.code[pragma.start : flag_start]
