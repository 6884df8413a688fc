"""The files that some compiles read: their text, the names in them, and the tokens that have code."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from warnbudget.experiment.experiment import Outcomes, code_of
from warnbudget.experiment.variant import Variant
from warnbudget.source.file import SourceFile
from warnbudget.support.memo import Memo
from warnbudget.support.paths import Roots, is_absolute

_DEFINE = re.compile(rb"define[ \t]+(\w+)")


class Spot(NamedTuple):
    """A token, or any place in a directive."""

    # A real path.
    path: str
    offset: int


def spots_touching(file: SourceFile, start: int, end: int) -> list[int]:
    """The offsets to ask about for an edit of these bytes: of the tokens in them, and of those they touch."""
    if file.directive_at(start) or file.definition_at(start):
        return [max(start - 1, 0) if file.definition_at(start) else start]
    near = range(max(file.outline.index_near(start - 1), 0), file.outline.index_near(end) + 1)
    touching = [file.tokens[index].start for index in near if file.tokens[index].end >= start]
    return touching or [start]


class CompiledSources:
    def __init__(self, variant: Variant, outcomes: Outcomes, roots: Roots) -> None:
        """`outcomes` are those of `variant`, and each has code."""
        self._variant, self._roots = variant, roots
        self._lane_reading = {path: unit.lane for unit, outcome in outcomes.items() for path in outcome.reads}
        self._main_files = {os.path.realpath(outcome.entry.file) for outcome in outcomes.values()}
        self._positions: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        real_path: Memo[str, str] = Memo(os.path.realpath)
        for code in filter(None, map(code_of, outcomes.values())):
            for path, positions in code.positions().items():
                self._positions[real_path[path]] |= positions
        self._reads = [outcome.reads for outcome in outcomes.values()]
        self.files = Memo(self._read)
        self._read_with = Memo(self._find_project_files_read_with)
        self._tokens_with_code = Memo(self._find_tokens_with_code)

    def is_read(self, path: str) -> bool:
        return path in self._lane_reading

    def is_main_file(self, path: str) -> bool:
        """Whether a unit starts from this file. Only that unit can use what it declares."""
        return path in self._main_files

    def has_code(self, path: str, indexes: Iterable[int]) -> bool:
        """Whether an instruction came from one of these tokens."""
        return not self._tokens_with_code[path].isdisjoint(indexes)

    def is_macro(self, name: str) -> bool:
        """Whether any file defines it, in any #if branch."""
        return name.encode("latin-1") in self._macro_names

    def mentions(self, name: str, path: str, only_there: bool = False) -> Iterator[Spot]:
        """Where the project names something that the file at `path` declares. That file comes first."""
        only_there = only_there or self.is_main_file(path)
        others = () if only_there else (other for other in self._read_with[path] if other != path)
        spelled, word = name.encode("latin-1"), re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        for file in (self.files[candidate] for candidate in (path, *others) if self.is_read(candidate)):
            for found in word.finditer(file.code) if spelled in file.data else ():
                if _is_a_use(file, name, found.start()):
                    yield Spot(file.path, found.start())

    def definitions_of(self, macro: str, path: str) -> Iterator[Spot]:
        """Each #define of this name in the project's files that are read with the one at `path`."""
        for file in self.project_files_with(macro, path) if self.is_macro(macro) else ():
            defining = (line for line in file.directives if line.macro and line.macro.name == macro)
            yield from (Spot(file.path, directive.start) for directive in defining)

    def project_files_with(self, name: str, path: str) -> Iterator[SourceFile]:
        """The files that have this name in them, and that some unit reads together with the one at `path`."""
        files = (self.files[other] for other in self._read_with[path])
        return (file for file in files if name.encode("latin-1") in file.data)

    @cached_property
    def _macro_names(self) -> set[bytes]:
        return {name for path in self._lane_reading for name in _DEFINE.findall(self.files[path].data)}

    def _read(self, path: str) -> SourceFile:
        return SourceFile(path, self._variant.read(self._lane_reading[path], path) or b"")

    def _find_project_files_read_with(self, path: str) -> list[str]:
        paths = set[str]().union(*(reads for reads in self._reads if path in reads))
        return sorted(other for other in paths if not is_absolute(self._roots.resolve(other)))

    def _find_tokens_with_code(self, path: str) -> set[int]:
        file = self.files[path]
        offsets = (file.offset(line, column) for line, column in self._positions[path])
        return {file.outline.index_near(offset) for offset in offsets if offset is not None}


def _is_a_use(file: SourceFile, name: str, offset: int) -> bool:
    """False for a word in a string or an #include, and for a macro's own name and parameters."""
    directive = file.directive_at(offset)
    if directive is None:
        return file.outline.index_at(offset) is not None
    if macro := directive.macro:
        return name != macro.name and name not in macro.parameter_names
    return directive.name != "undef" and not directive.is_include
