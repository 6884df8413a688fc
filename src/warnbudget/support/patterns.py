"""gitignore-style patterns over the paths of sites."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

NO_FILE = "<no file>"
MOST_WILDCARDS = 8
_SPECIAL = re.compile(r"[\\*?\[\]]| $")
# A pattern with no wildcard that starts at the root: `/a.c`, or `src/a.c` with its slash inside.
_EXACT = re.compile(r"(?:/|(?=[\w-][^\\]*/[^\\]+$))((?:[^\\*?\[]|\\.)*(?:[^\\*?\[/ ]|\\.))")


def exactly(path: str | None) -> str:
    """An anchored pattern for this one file."""
    return "/" + _SPECIAL.sub(r"\\\g<0>", _matched_name(path))


def exact_name(pattern: str) -> str | None:
    """The one path that a pattern such as `/a.c` or `src/a.c` names. None for `*.c`, `a.c` or `src/`."""
    found = _EXACT.fullmatch(pattern)
    return found and re.sub(r"\\(.)", r"\1", found[1])


class Patterns:
    """Patterns in the order written: the last one that matches decides, and `!` negates."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)
        # A per-file budget has thousands of exact names, which a dictionary finds at once.
        self._exact: dict[str, int] = {}
        self._globs: dict[int, re.Pattern[str]] = {}
        self._last_index: dict[str | None, int] = {}
        for index, pattern in enumerate(self._patterns):
            if name := exact_name(pattern):
                self._exact[name] = index
            else:
                self._globs[index] = _compile(pattern)

    def last_match(self, path: str | None) -> str | None:
        return self._pattern_at(self._index_for(path))

    def last_match_of_any(self, paths: Iterable[str | None]) -> str | None:
        """The last pattern that matches any of a file's names."""
        return self._pattern_at(max(map(self._index_for, paths)))

    def match(self, path: str | None) -> bool:
        return self.last_match(path) is not None

    def _pattern_at(self, index: int) -> str | None:
        return None if index < 0 or self._patterns[index].startswith("!") else self._patterns[index]

    def _index_for(self, path: str | None) -> int:
        """The index of the last pattern that matches, or -1."""
        if path not in self._last_index:
            name = _matched_name(path)
            parts = name.split("/")
            found = [self._exact.get("/".join(parts[: depth + 1]), -1) for depth in range(len(parts))]
            if self._globs:
                found += [
                    index for index in self._glob_index.candidates(name) if self._globs[index].search(name)
                ]
            self._last_index[path] = max(found)
        return self._last_index[path]

    @cached_property
    def _glob_index(self) -> "_GlobIndex":
        return _GlobIndex({index: self._patterns[index] for index in self._globs})


class _GlobIndex:
    """Finds the few patterns that may match a path, so that no path is tried against thousands.

    A path can match `src/gemm/**/*.hpp` only if it contains both `src/gemm/` and `.hpp`. Each pattern is
    filed under the rarest such piece that it has, and one search of the path finds all the pieces in it.
    """

    def __init__(self, patterns: Mapping[int, str]) -> None:
        from ahocorasick_rs import BytesAhoCorasick

        pieces = {index: _fixed_pieces(pattern) for index, pattern in patterns.items()}
        uses = Counter(piece for own in pieces.values() for piece in own)
        by_piece: dict[bytes, list[int]] = {}
        for index, own in pieces.items():
            rarest = min(own, key=lambda piece: (uses[piece], -len(piece)), default=b"/")
            by_piece.setdefault(rarest, []).append(index)
        self._indexes = list(by_piece.values())
        self._search = BytesAhoCorasick(list(by_piece))

    def candidates(self, path: str) -> set[int]:
        found = self._search.find_matches_as_indexes(_as_bytes(f"/{path}/"), overlapping=True)
        return {index for piece, _, _ in found for index in self._indexes[piece]}


def _fixed_pieces(pattern: str) -> list[bytes]:
    """The runs of plain characters between a pattern's wildcards, character classes and escapes."""
    pieces = re.split(r"\[.*\]|\\.?|[*?\s]", re.sub(r"^!?(?:\./)?", "", pattern))
    return [_as_bytes(piece) for piece in pieces if piece.strip("/")]


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _matched_name(path: str | None) -> str:
    return (path or "").lstrip("/") or NO_FILE


# A command needs each pattern several times, and the cache of `re` holds only 512.
@lru_cache(maxsize=50_000)
def _compile(pattern: str) -> re.Pattern[str]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    problem = f"'{clip(pattern, 60)}' is not a gitignore-style pattern such as src/** or *.hpp"
    if len(re.findall(r"\*+", pattern)) > MOST_WILDCARDS:
        raise WarnbudgetError(f"{problem}: the limit is {MOST_WILDCARDS} wildcards.")
    if re.search(r"\\[\w.]|\w\\\*\*", pattern):
        raise WarnbudgetError(f"{problem}: write / between directories.")
    try:
        regex = GitIgnoreBasicPattern(re.sub(r"^(!?)\./", r"\1/", pattern)).regex
    except (ValueError, re.error):
        regex = None
    if regex is None:
        raise WarnbudgetError(f"{problem}.")
    return regex
