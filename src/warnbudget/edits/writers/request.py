"""What every writer is given, and what it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.model.compiler import Compiler
from warnbudget.model.site import FixIt, Site
from warnbudget.source.file import SourceFile


class WrittenEdit(NamedTuple):
    fixit: FixIt
    # It adds a cast that can lose part of the value, so someone should review it.
    narrows: bool = False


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


# Returns the edits that could remove the site, the best first, or raises NoEdit.
Writer = Callable[[EditRequest], list[WrittenEdit]]
