"""The words of a compile command, grouped into options with their values."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_FORWARDER = re.compile(r"-Xclang$|-Xarch_|-Xpreprocessor$")
_WITH_VALUE = re.compile(
    r"-(?:o|MF|MT|MQ|MJ|include|include-pch|imacros|dependency-file|-?serialize-diagnostics"
    r"|serialize-diagnostic-file|gen-cdb-fragment-path|index-store-path|aux-info|dumpdir|dumpbase|-output"
    r"|[xDUIFBL]|i(?:system|quote|dirafter|sysroot|vfsoverlay|framework|prefix|withprefix(?:before)?)"
    r"|cxx-isystem|-include-directory|-sysroot|-config|-param|target|arch|mllvm|Xlinker|Xassembler)"
)
_INCLUDE_FOLDER = re.compile(
    r"(?:-I|-i(?:system|quote|dirafter)|-cxx-isystem|--include-directory=?)(.*)", re.S
)


class Group(NamedTuple):
    """One option with its value, and what forwards it: `-Xclang -include -Xclang pch.h`."""

    words: tuple[str, ...]
    option: str
    value: str = ""

    @property
    def is_input(self) -> bool:
        return not self.option.startswith("-")

    @property
    def include_folder(self) -> str | None:
        found = _INCLUDE_FOLDER.match(self.option)
        return found and (found[1] or self.value)


def groups(arguments: Iterable[str]) -> Iterator[Group]:
    words = iter(arguments)

    def forwarded(first: str) -> list[str]:
        return [first, next(words, "")] if _FORWARDER.match(first) else [first]

    for word in words:
        if alone := _alone(word):
            yield alone
            continue
        head = forwarded(word)
        value = forwarded(next(words, "")) if _WITH_VALUE.fullmatch(head[-1]) else []
        yield Group((*head, *value), head[-1], value[-1] if value else "")


def words_of(some: Iterable[Group]) -> list[str]:
    return [word for group in some for word in group.words]


@lru_cache(maxsize=4096)
def _alone(word: str) -> Group | None:
    return None if _FORWARDER.match(word) or _WITH_VALUE.fullmatch(word) else Group((word,), word)
