"""cl.exe: `a.cpp(12,5): warning C4996: ...`. The word may be translated, so the number decides."""

from warnbudget.logs.syntax.grammar import (
    HEAD_CHARS,
    LONG_HEAD_CHARS,
    LocatedLine,
    UnlocatedLine,
    without_project,
)
from warnbudget.support.lazy_regex import lazy_regex

_LOCATED = lazy_regex(r"\(([0-9]{1,9})(?:,([0-9]{1,9}))?(?:,[0-9,]+)?\) ?: ([^:]{1,30}?) (C[0-9]{4,5}) ?: *")
_COMMAND_LINE = lazy_regex(r"\b(?:cl|c1|c1xx) ?: ([^:]{1,40}?) ([CD][0-9]{4}) ?: *")
_WARNING_NUMBER = lazy_regex(r"C[456]...|C.....|D9...")
_ERROR = lazy_regex(r"(?i:err|fehler|chyba|błąd|hata|ошибка|エラー|오류|错误|錯誤)")


def located(line: str) -> LocatedLine | None:
    if (found := _LOCATED.search(line, 0, LONG_HEAD_CHARS)) is None:
        return None
    severity, flag = _meaning(found[3], found[4])
    text, column = without_project(line[found.end() :]), int(found[2]) if found[2] else None
    return LocatedLine(line[: found.start()], int(found[1]), column, severity, text, "msvc", flag)


def unlocated(line: str) -> UnlocatedLine | None:
    if (found := _COMMAND_LINE.search(line, 0, HEAD_CHARS)) is None:
        return None
    severity, flag = _meaning(found[1], found[2])
    return UnlocatedLine(
        f"{line[: found.start()]}cl: ", severity, without_project(line[found.end() :]), "msvc", flag
    )


def _meaning(word: str, number: str) -> tuple[str, str | None]:
    """The severity and the flag. /we and /sdl make a warning an error, and it keeps its number."""
    if not _WARNING_NUMBER.fullmatch(number):
        return "error", None
    return "error" if _ERROR.search(word) else "warning", number
