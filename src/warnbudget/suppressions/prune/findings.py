"""What `prune` finds. The fields of the two findings are the keys of its JSON."""

from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.model.site import SiteKey

NEEDED, UNUSED, UNKNOWN = "needed", "unused", "unknown"
# One lane's answer about a suppression that has no effect there, such as a clang flag on gcc.
NOT_APPLICABLE = "not applicable"
NOT_READ = "no compile reads its file"


class Judgement(NamedTuple):
    """The status of one suppression, with the reason for it or the sites that need the suppression."""

    status: str
    because: str | None = None
    sites: Set[SiteKey] = frozenset()


class BuildFileLine(NamedTuple):
    path: str
    line: int


@dataclass(frozen=True)
class FlagFinding:
    flag: str
    status: str
    sites: int
    in_budget: bool
    in_commands: bool
    because: str | None = None
    # The lanes on which it is needed.
    needed_on: tuple[str, ...] = ()
    declared_at: tuple[BuildFileLine, ...] = ()
    # True if `declared_at` comes from searching the build files' text, and not from the build system.
    text_match: bool = False
    # The budget entry's paths that no site is in.
    stale_paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class PragmaFinding:
    path: str
    line: int
    flag: str
    status: str
    sites: int
    guarded: bool
    # The lanes' compilers that warn about the pragma itself, in every file that reads it.
    floods: tuple[str, ...] = ()
    # For an unguarded pragma, the newest clang that lacks its flag. The project's users may still have it.
    too_new_for: str | None = None
    # It is in a header with no push and pop around it, so it also affects the code that includes the header.
    leaks: bool = False
    in_macro: bool = False
    because: str | None = None
    needed_on: tuple[str, ...] = ()
