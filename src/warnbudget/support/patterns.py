"""gitignore-style patterns over the paths of sites."""

import re
from collections.abc import Iterable

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

NO_FILE = "<no file>"
MOST_WILDCARDS = 8
_SPECIAL = re.compile(r"[\\*?\[\]]| $")
# A slash inside a pattern anchors it, as one at its start does.
_EXACT = re.compile(r"(?:/|(?=[\w-][^\\]*/[^\\]+$))((?:[^\\*?\[]|\\.)*(?:[^\\*?\[/ ]|\\.))")


def exactly(path: str | None) -> str:
    """An anchored pattern for this one file."""
    return "/" + _SPECIAL.sub(r"\\\g<0>", _subject(path))


def exact_name(pattern: str) -> str | None:
    """The one file that a pattern of that kind names. None for any other pattern."""
    found = _EXACT.fullmatch(pattern)
    return found and re.sub(r"\\(.)", r"\1", found[1])


class Patterns:
    """Patterns in the order written: the last one that matches decides, and `!` negates."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)
        # A per-file budget has thousands of exact names, which a dictionary finds at once.
        self._exact: dict[str, int] = {}
        self._globs: list[tuple[int, re.Pattern[str]]] = []
        self._answers: dict[str | None, str | None] = {}
        for index, pattern in enumerate(self._patterns):
            if name := exact_name(pattern):
                self._exact[name] = index
            else:
                self._globs.append((index, _compile(pattern)))

    def last_match(self, path: str | None) -> str | None:
        if path not in self._answers:
            self._answers[path] = self._search(_subject(path))
        return self._answers[path]

    def match(self, path: str | None) -> bool:
        return self.last_match(path) is not None

    def _search(self, path: str) -> str | None:
        parts = path.split("/")
        found = [self._exact.get("/".join(parts[: depth + 1]), -1) for depth in range(len(parts))]
        index = max(found + [index for index, glob in self._globs if glob.search(path)])
        return None if index < 0 or self._patterns[index].startswith("!") else self._patterns[index]


def _subject(path: str | None) -> str:
    return (path or "").lstrip("/") or NO_FILE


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
