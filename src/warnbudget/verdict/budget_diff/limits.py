"""Comparing the numbers of one flag in two versions of a budget: its total, or its paths, and its targets."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, takewhile
from typing import NamedTuple

from warnbudget.budget.model import Allowance
from warnbudget.support.paths import is_c_file
from warnbudget.support.patterns import Patterns, exact_name, exactly
from warnbudget.support.words import listing


class Limit(NamedTuple):
    # Such as "-Wshadow", "-Wshadow in src/**" or "-Wshadow on gfx90a".
    subject: str
    old: int
    new: int


def changed_limits(flag: str, was: Allowance, now: Allowance) -> list[Limit]:
    if was.paths is None or now.paths is None:
        limits = [Limit(flag, was.total, now.total)]
    elif list(was.paths) == list(now.paths):  # The usual case. Matching up thousands of patterns is slow.
        old, new = was.paths, now.paths
        limits = [Limit(f"{flag} in {key}", old[key], new[key]) for key in new if old[key] != new[key]]
    else:
        limits = list(_path_limits(flag, was.paths, now.paths))
    if was.targets is not None and now.targets is not None:
        limits += [
            Limit(f"{flag} on {target}", was.targets.get(target, 0), now.targets.get(target, 0))
            for target in {**was.targets, **now.targets}
        ]
    return [limit for limit in limits if limit.old != limit.new]


def has_reordered_paths(old: Mapping[str, int], new: Mapping[str, int]) -> bool:
    """Whether the patterns changed their order, so that another one may now count a site."""
    if list(old) == list(new):
        return False
    before, after = _in_effect(old), _in_effect(new)
    kept_before, kept_after = [key for key in before if key in after], [key for key in after if key in before]
    return _ranks(kept_before) != _ranks(kept_after)


def _ranks(patterns: list[str]) -> dict[str, int]:
    """Each pattern's place in the order. Files that stand side by side share one, as they cannot overlap."""
    return dict(zip(patterns, accumulate(int(not _file_of(key)) for key in patterns), strict=True))


def _in_effect(paths: Mapping[str, int]) -> dict[str, str]:
    """Each key, in order, under its one spelling. Of `src/a.c` and `/src/a.c`, only the later has effect."""
    keys: dict[str, str] = {}
    for key in paths:
        name = exact_name(key)
        spelling = exactly(name) if name else key
        keys.pop(spelling, None)
        keys[spelling] = key
    return keys


def _path_limits(flag: str, old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[Limit]:
    before, after = _in_effect(old), _in_effect(new)
    for spelling, key in after.items():
        was = old[before[spelling]] if spelling in before else 0
        yield Limit(f"{flag} in {key}", was, new[key])
    removed = [spelling for spelling in before if spelling not in after]
    remaining = Patterns(new if removed else ())
    # The sites of a removed pattern are now counted by whichever other patterns match them.
    for spelling in removed:
        key = before[spelling]
        if file := _file_of(key):
            others = list(filter(None, [remaining.last_match(file)]))
        else:
            earlier = takewhile(spelling.__ne__, before)  # A later pattern already had the sites it matches.
            others = [after[other] for other in earlier if other in after and _may_overlap(other, spelling)]
        room = sum(new[other] for other in others)
        if room > old[key]:
            yield Limit(f"{flag} in {key} (now counted under {listing(others)})", old[key], room)
        elif not others:
            yield Limit(f"{flag} in {key}", old[key], 0)


def _file_of(pattern: str) -> str | None:
    """The one C or C++ file that the pattern names. `src/core` may be a folder, so it gives None."""
    name = exact_name(pattern)
    return name if name and is_c_file(name) else None


def _may_overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((_fixed_start(one), _fixed_start(other)), key=len)
    return longer.startswith(shorter)


def _fixed_start(pattern: str) -> str:
    """What every matching path starts with. A pattern with no slash inside it matches in any folder."""
    is_anchored = "/" in pattern.rstrip("/")
    return re.split(r"[*?\[\\]", pattern.removeprefix("./").lstrip("/"))[0] if is_anchored else ""
