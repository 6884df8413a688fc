"""Recognising a site after a formatter has split or joined its line, which its quoted source cannot."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from warnbudget.model.site import Site

Contents = Mapping[str, bytes | None]
_LAYOUT = re.compile(rb"[\s\\]+")
_LINES_AROUND = 12
_BYTES_AROUND = 16


def without_reformatted(
    new: Sequence[Site], after: Contents, gone: Sequence[Site], before: Contents
) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
    """Both lists, less the pairs that have one flag and the same code around them, apart from layout."""
    waiting: dict[object, list[Site]] = {}
    for site, code in zip(gone, _code_around(gone, before), strict=True):
        if code:
            waiting.setdefault((site.flag, code), []).append(site)
    fresh, paired = [], set()
    for site, code in zip(new, _code_around(new, after), strict=True):
        if alike := waiting.get((site.flag, code)):
            paired.add(alike.pop().key)
        else:
            fresh.append(site)
    return tuple(fresh), tuple(site for site in gone if site.key not in paired)


def _code_around(sites: Sequence[Site], contents: Contents) -> list[tuple[bytes, bytes] | None]:
    @cache
    def lines_of(path: str) -> list[bytes]:
        return (contents.get(path) or b"").splitlines()

    def around(site: Site) -> tuple[bytes, bytes] | None:
        lines = lines_of(site.path or "")
        if not (site.line and site.column) or site.line > len(lines):
            return None
        at, line = site.line - 1, lines[site.line - 1]
        above = b"".join([*lines[max(0, at - _LINES_AROUND) : at], line[: site.column - 1]])
        below = b"".join([line[site.column - 1 :], *lines[at + 1 : at + _LINES_AROUND]])
        return _LAYOUT.sub(b"", above)[-_BYTES_AROUND:], _LAYOUT.sub(b"", below)[:_BYTES_AROUND]

    return list(map(around, sites))
