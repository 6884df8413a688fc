"""What every writer is given, and what it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from warnbudget.model.compiler import Compiler
from warnbudget.model.site import FixIt, Site
from warnbudget.source.c_headers import is_offered_to_c, is_only_for_cpp
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import MacroDefinition

IN_MACRO = "the code is in a macro or in its arguments"
NEEDS_CLANG = "writing this edit needs clang on one lane: add --with clang++"


class WrittenEdit(NamedTuple):
    fixit: FixIt
    # It adds a cast that can lose part of the value, so someone should review it.
    narrows: bool = False


class Replacement(NamedTuple):
    """New text for the bytes between two offsets."""

    start: int
    end: int
    text: str


def insertion(offset: int, text: str) -> Replacement:
    return Replacement(offset, offset, text)


class NoEdit(Exception):
    """A writer leaves the site alone. The message says why, and names no place."""


@dataclass(frozen=True)
class EditRequest:
    site: Site
    # The file of the site, as it was compiled.
    file: SourceFile
    # The compiler that printed the site.
    compiler: Compiler
    # Some unit that reads the file is compiled as C.
    is_c: bool = False
    # All the sites of the same compile.
    unit_sites: Sequence[Site] = ()
    # Gives the project's own files that the unit reads.
    unit_files: Callable[[], Iterable[SourceFile]] = tuple

    @cached_property
    def files(self) -> list[SourceFile]:
        """The site's file, and then the other files of the project that the unit reads."""
        return [self.file, *(file for file in self.unit_files() if file.data != self.file.data)]

    @cached_property
    def macros(self) -> list[MacroDefinition]:
        """Every #define of `files`, in every #if branch."""
        return [macro for file in self.files for macro in file.macros]

    @cached_property
    def token(self) -> int:
        """The index of the token that the warning points at."""
        index = self.token_of(self.site)
        if index is None:
            raise NoEdit(IN_MACRO)
        return index

    def token_of(self, site: Site) -> int | None:
        offset = self.file.offset_of_warning(site.line or 0, site.column or 0, self.compiler)
        return self.file.outline.index_at(offset) if site.path == self.site.path else None

    @cached_property
    def ranges(self) -> list[range]:
        """The tokens of each source range that clang printed with the warning."""
        offsets = (
            (self.file.offset(span.line, span.column), self.file.offset(span.end_line, span.end_column))
            for span in self.site.ranges
        )
        return [self.file.outline.between(start or 0, end or 0) for start, end in offsets]

    @cached_property
    def must_be_c(self) -> bool:
        """Whether the edit has to be valid C: also in a header that offers itself to C with `extern "C"`."""
        start = self.file.tokens[self.token].start
        return not is_only_for_cpp(self.file, start) if self.is_c else is_offered_to_c(self.file, start)

    def require_clang(self) -> None:
        """gcc does not print where an expression ends, nor how to spell an attribute."""
        if self.compiler.family != "clang":
            raise NoEdit(NEEDS_CLANG)

    def written(self, *replacements: Replacement, narrows: bool = False) -> WrittenEdit:
        """One edit of the site's file, made of replacements that belong together."""
        edits = (self.file.edit(start, end, text, self.compiler) for start, end, text in replacements)
        return WrittenEdit(FixIt(tuple(edits)), narrows)


# Returns the edits that could remove the site, the best first, or raises NoEdit.
Writer = Callable[[EditRequest], list[WrittenEdit]]
