"""Why a site was left, or a change refused."""

from enum import Enum
from typing import NamedTuple

from warnbudget.model.compiler import Compiler


class Why(str, Enum):
    NO_FIX = "no-fix"
    # The compiler offers choices. The flag was not named, or the code does not single one out.
    NOT_NAMED = "not-named"
    UNDECIDED = "undecided"
    NOT_EDITABLE = "not-editable"
    DOES_NOT_COMPILE = "does-not-compile"
    STAYS = "stays"
    NEW_SITE = "new-site"
    CHANGES_CODE = "changes-code"
    CHANGED_MEANWHILE = "changed-meanwhile"
    NO_CODE = "no-code"


class Reason(NamedTuple):
    kind: Why
    # Names no place, so that the sites of one flag can share it.
    sentence: str
    # The diagnostic or the unit that shows it.
    detail: str | None = None
    # The compiler that objected.
    compiler: Compiler | None = None
    # The flag of the new site.
    flag: str | None = None

    @property
    def is_unknown_syntax(self) -> bool:
        return (self.flag or "").endswith(("attributes", "extensions"))
