"""What `prune` finds, and how the lanes' answers add up."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.model.site import SiteKey

NEEDED, UNUSED, UNKNOWN = "needed", "unused", "unknown"
# A lane's answer when the suppression does not apply to it, such as a clang flag on gcc.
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
    # True if the places come from searching the build files' text, and not from the build system.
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
    # For an unguarded pragma, the newest clang that lacks its flag. The project's users may still have it.
    too_new_for: str | None = None
    # It is in a header with no push and pop around it, so it also affects the code that includes the header.
    leaks: bool = False
    in_macro: bool = False
    because: str | None = None
    needed_on: tuple[str, ...] = ()


def on_every_lane(by_lane: Sequence[tuple[str, Judgement]], doubt: str | None) -> Judgement:
    """A suppression is needed if any lane needs it, and unused only if no lane does.

    `doubt` says which way of building was not tried. It turns `unused` into `unknown`.
    """
    judgements = [judgement for _, judgement in by_lane]
    for status in (NEEDED, UNKNOWN, UNUSED):
        if agreeing := [judgement for judgement in judgements if judgement.status == status]:
            if status == UNUSED and doubt:
                return Judgement(UNKNOWN, doubt)
            sites = set[SiteKey]().union(*(judgement.sites for judgement in agreeing))
            return Judgement(status, agreeing[0].because, sites)
    return Judgement(UNKNOWN, "; ".join(dict.fromkeys(judgement.because or "" for judgement in judgements)))


def needed_on(by_lane: Sequence[tuple[str, Judgement]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(lane for lane, judgement in by_lane if judgement.status == NEEDED))
