"""The edits that clang and gcc print under -fdiagnostics-parseable-fixits."""

from collections.abc import Callable, Sequence

from warnbudget.model.site import Edit, FixIt
from warnbudget.support.lazy_regex import lazy_regex

_STRING = r'"((?:[^"\\]|\\[\\"tn]|\\[0-3][0-7]{2})*)"'
_PLACE = r"([0-9]{1,9}):([0-9]{1,9})"
_FIXIT = lazy_regex(rf"fix-it:{_STRING}:\{{{_PLACE}-{_PLACE}\}}:{_STRING}")


def read(lines: Sequence[str], note: str | None, resolve: Callable[[str], str]) -> FixIt | None:
    """None if any line is damaged, because a part of a fix would break the code."""
    edits = []
    for line in lines:
        if (found := _FIXIT.fullmatch(line)) is None:
            return None
        try:
            path, text = _unescaped(found[1]), _unescaped(found[6])
        except UnicodeError:
            return None
        edits.append(Edit(resolve(path), int(found[2]), int(found[3]), int(found[4]), int(found[5]), text))
    return FixIt(tuple(edits), note)


def _unescaped(text: str) -> str:
    """Each byte that is not ASCII has an octal escape of its own."""
    return text.encode().decode("unicode_escape").encode("latin-1").decode()
