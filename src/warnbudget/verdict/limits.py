"""Comparing the numbers of one flag in two versions of a budget: its total, or its paths, and its targets."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from warnbudget.budget.model import Allowance
from warnbudget.support.patterns import Patterns, exact_name, exactly


class Limit(NamedTuple):
    # Such as "-Wshadow", "-Wshadow in src/**" or "-Wshadow on gfx90a".
    subject: str
    old: int
    new: int


def changed_limits(flag: str, was: Allowance, now: Allowance) -> list[Limit]:
    if was.paths is None or now.paths is None:
        limits = [Limit(flag, was.total, now.total)]
    else:
        limits = list(_path_limits(flag, was.paths, now.paths)) if was.paths != now.paths else []
    if was.targets is not None and now.targets is not None:
        limits += [
            Limit(f"{flag} on {target}", was.targets.get(target, 0), now.targets.get(target, 0))
            for target in {**was.targets, **now.targets}
        ]
    return [limit for limit in limits if limit.old != limit.new]


def loses_path_limits(was: Allowance, now: Allowance) -> bool:
    """Whether the paths gave way to a total, or were reordered so that another pattern may count a site."""
    if not was.paths or now.paths is None:
        return bool(was.paths)
    old, new = (
        [key for key in one if key in other]
        for one, other in ((was.paths, now.paths), (now.paths, was.paths))
    )
    return old != new and _ranks(old) != _ranks(new)


def _ranks(patterns: list[str]) -> dict[str, int]:
    """For each pattern, how many wildcard patterns stand at or before it.

    The order of plain files does not matter.
    """
    return dict(zip(patterns, accumulate(int(exact_name(key) is None) for key in patterns), strict=True))


def _path_limits(flag: str, old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[Limit]:
    # `src/a.c` and `/src/a.c` are the same pattern.
    gone = {_plain(key): key for key in old if key not in new}
    for key, number in new.items():
        if number != old.get(key):
            was = old.get(key if key in old else gone.pop(_plain(key), key), 0)
            yield Limit(f"{flag} in {key}", was, number)
    remaining = Patterns(new if gone else ())
    for key in gone.values():
        # The sites of a pattern that was removed are now counted by another pattern, if any matches them.
        if name := exact_name(key):
            heirs = list(filter(None, [remaining.last_match(name)]))
        else:
            heirs = [other for other in new if other in old and _may_take_over(other, key, list(old))]
        heir = max(heirs, key=new.__getitem__, default=None)
        if heir and new[heir] > old[key]:
            yield Limit(f"{flag} in {key} (now counted under {heir})", old[key], new[heir])
        elif not heir:
            yield Limit(f"{flag} in {key}", old[key], 0)


def _plain(pattern: str) -> str:
    name = exact_name(pattern)
    return exactly(name) if name else pattern


def _may_take_over(other: str, removed: str, order: list[str]) -> bool:
    """Whether `other` may match a site that `removed` counted. A later pattern had its sites already."""
    one, two = sorted((_fixed_start(other), _fixed_start(removed)), key=len)
    return two.startswith(one) and order.index(other) < order.index(removed)


def _fixed_start(pattern: str) -> str:
    """What every matching path starts with. A pattern with no slash inside it matches in any folder."""
    is_anchored = "/" in pattern.rstrip("/")
    return re.split(r"[*?\[\\]", pattern.removeprefix("./").lstrip("/"))[0] if is_anchored else ""
