"""Why a site was left, or a change refused."""

from enum import Enum
from typing import NamedTuple

from warnbudget.model.compiler import Compiler


class Why(str, Enum):
    NO_FIX = "no-fix"
    # The compiler offers several fixes, and --flag does not name the flag.
    NOT_NAMED = "not-named"
    # Nothing shows which of those fixes leaves the program as it is.
    UNDECIDED = "undecided"
    # We write the edit for this flag ourselves, but not at a place like this one.
    NOT_WRITTEN = "not-written"
    NOT_EDITABLE = "not-editable"
    # The edit could harm another #if branch, or a comment.
    UNSAFE_TEXT = "unsafe-text"
    # The header of --macro-in is not included before this place.
    MACRO_NOT_VISIBLE = "macro-not-visible"
    DOES_NOT_COMPILE = "does-not-compile"
    STAYS = "stays"
    NEW_SITE = "new-site"
    CHANGES_CODE = "changes-code"
    CHANGED_MEANWHILE = "changed-meanwhile"
    # The compiler generates no code for a unit that reads the file.
    NO_CODE = "no-code"
    # No lane generates code from the edited line.
    NOT_COMPILED = "not-compiled"


class Reason(NamedTuple):
    kind: Why
    # It names no place, so that a report can count the sites that share it.
    sentence: str
    # The diagnostic, unit or file that shows it.
    detail: str | None = None
    # The compiler that objected.
    compiler: Compiler | None = None
    # For NEW_SITE, the flag of the new site.
    flag: str | None = None
    # For CHANGES_CODE: the function or variable, the lane, and the first lines of a diff of its code.
    symbol: str | None = None
    lane: str | None = None
    code_diff: tuple[str, ...] = ()

    @property
    def is_unknown_syntax(self) -> bool:
        """Such as gcc's -Wattributes for `[[clang::lifetimebound]]`."""
        return (self.flag or "").endswith(("attributes", "extensions"))


NO_FIX = Reason(Why.NO_FIX, "the compiler offers no fix")
