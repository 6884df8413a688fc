"""Which lines a pragma applies to, and which compilers warn about it, going by the text of its file."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from warnbudget.edits.writers.pragma_guards import is_guarded
from warnbudget.model.compiler import Compiler
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma, regions
from warnbudget.source.preprocessor import Branch
from warnbudget.support.paths import is_source

# As a distance: the site is outside the pragma's lines, and the pragma may still apply to it.
ELSEWHERE = sys.maxsize
_CLANGS_WARNING = "-Wunknown-warning-option"
_GPU_MACRO = re.compile(r"\b__(gfx\d\w+?)__\b")
_KEEPS_GCC_OUT = re.compile(r"clang|__has_warning|__GNUC__ >", re.I)


@dataclass(frozen=True)
class PragmaScope:
    pragma: Pragma
    # From the pragma to its pop, or to the end of the file.
    lines: range
    has_pop: bool
    has_includes: bool
    # The warnings about unknown pragmas that are turned off here, by this pragma or an earlier one.
    muted_warnings: frozenset[str]

    @property
    def leaks(self) -> bool:
        """Whether it still holds in the code that includes its header."""
        pragma = self.pragma
        is_in_header = not (pragma.definition or is_source(pragma.file.path))
        return pragma.action == IGNORED and is_in_header and not self.has_pop

    @property
    def guarded(self) -> bool:
        """Whether a clang that lacks the flag stays quiet."""
        return _CLANGS_WARNING in self.muted_warnings or is_guarded(self.pragma)

    @property
    def gpu_targets_tested(self) -> set[str]:
        """The GPU targets that an #if within its lines asks about, such as gfx90a for `__gfx90a__`."""
        file = self.pragma.file
        conditions = (
            directive.text
            for directive in file.directives
            if directive.is_conditional and file.line_of(directive.start) in self.lines
        )
        return {target for condition in conditions for target in _GPU_MACRO.findall(condition)}

    @property
    def branches_with_code(self) -> list[Branch]:
        """The branches of each #if within its lines that hold code or an #include. `#if 0` is left out."""
        file = self.pragma.file
        includes = {file.line_of(line.start) for line in file.directives if line.is_include}
        return [
            branch
            for conditional in file.conditionals
            if file.line_of(conditional.start) in self.lines and not self.pragma.definition
            for branch in conditional.branches
            for lines in [range(file.line_of(branch.opening.end) + 1, file.line_of(branch.closing.start))]
            if branch.opening.text != "0"
            and (
                file.outline.between(branch.opening.end, branch.closing.start) or includes.intersection(lines)
            )
        ]

    def distance(self, places: Sequence[tuple[str, int]]) -> int | None:
        """How many lines below the pragma a site is, or ELSEWHERE, or None if the pragma cannot apply.

        `places` are the path and line of the site, and then those of its notes.
        """
        for path, line in places:
            if path == self.pragma.file.path and line in self.lines:
                return line - self.lines.start
        is_in_other_file = places[0][0] != self.pragma.file.path
        reaches_other_files = self.has_includes or not self.has_pop
        return ELSEWHERE if self.pragma.definition or (is_in_other_file and reaches_other_files) else None

    def is_warned_about(self, compiler: Compiler, known: frozenset[str], is_reached: bool | None) -> bool:
        """`known` are the compiler's flags. If no compile shows whether it is reached, its #if decides."""
        pragma = self.pragma
        if compiler.family == "gcc":
            warning = "-Wunknown-pragmas" if pragma.namespace == "clang" else "-Wpragmas"
            is_unknown = pragma.namespace == "clang" or pragma.flag not in known
            is_skipped = any(map(_KEEPS_GCC_OUT.search, pragma.conditions))
        else:
            warning = _CLANGS_WARNING
            is_unknown = pragma.flag not in known and pragma.flag != "-Weverything"
            is_for_others = any("!" in text and "clang" in text.lower() for text in pragma.conditions)
            is_skipped = self.guarded or is_for_others
        if is_reached is None:
            is_reached = pragma.namespace is not None and not is_skipped
        return is_unknown and is_reached and warning not in self.muted_warnings


def scopes_of(pragmas: Iterable[Pragma]) -> Iterator[PragmaScope]:
    """The scope of each pragma that names a flag. `pragmas` must be in order, file by file."""
    for file, group in groupby(pragmas, key=lambda pragma: pragma.file):
        in_file = list(group)
        pairs = regions(in_file)
        includes = [line.start for line in file.directives if line.is_include]
        # Each pragma so far that turns off a warning about pragmas, with the offset at which it ends.
        muting: list[tuple[Pragma, int]] = []
        for pragma in (pragma for pragma in in_file if pragma.name_span):
            pops = [
                pop.start
                for push, pop in pairs
                if push.start <= pragma.start < pop.start and pop.definition == pragma.definition
            ]
            end = min(pops, default=len(file.text))
            if pragma.action == IGNORED and pragma.flag in COMPLAINTS:
                muting.append((pragma, end))
            yield PragmaScope(
                pragma,
                lines=range(pragma.line, file.line_of(end) + 1),
                has_pop=bool(pops),
                has_includes=any(pragma.start < include < end for include in includes),
                muted_warnings=frozenset(
                    earlier.flag
                    for earlier, until in muting
                    if pragma.start < until and earlier.definition == pragma.definition
                ),
            )
