"""What `prune` finds, and how the lanes' answers add up."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.model.site import SiteKey

NEEDED, UNUSED, UNKNOWN = "needed", "unused", "unknown"
# On one lane only: the suppression does nothing there, which says nothing about other lanes.
IDLE = "idle"


class Judgement(NamedTuple):
    status: str
    because: str | None = None
    sites: Set[SiteKey] = frozenset()


class Place(NamedTuple):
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
    declared_at: tuple[Place, ...] = ()
    # The places were found by searching the build files, and not by asking the build system.
    text_match: bool = False
    # Those of the budget entry's paths that no site is in.
    stale_paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class PragmaFinding:
    path: str
    line: int
    flag: str
    status: str
    sites: int
    guarded: bool
    # The lanes' compilers that warn about the pragma itself.
    floods: tuple[str, ...] = ()
    # For an unguarded one, the last clang from before its flag, which the project's users may still have.
    too_new_for: str | None = None
    # It is in a header with no push and pop around it, so it holds for the code that includes that.
    leaks: bool = False
    in_macro: bool = False
    because: str | None = None
    needed_on: tuple[str, ...] = ()


def on_every_lane(judgements: Mapping[str, Judgement], unproved: str | None) -> Judgement:
    """Needed on one lane is needed. Unused takes every lane, so an `unproved` one leaves it unknown."""
    for status in (NEEDED, UNKNOWN, UNUSED):
        if alike := [each for each in judgements.values() if each.status == status]:
            if status == UNUSED and unproved:
                return Judgement(UNKNOWN, unproved)
            return Judgement(status, alike[0].because, set().union(*(each.sites for each in alike)))
    return Judgement(UNKNOWN, "; ".join(dict.fromkeys(each.because or "" for each in judgements.values())))


def needed_on(judgements: Mapping[str, Judgement]) -> tuple[str, ...]:
    return tuple(lane for lane, each in judgements.items() if each.status == NEEDED)
