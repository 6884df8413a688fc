"""Everything on disk that decided a unit's result: the files it read, and the places where it found none.

A compiler lists only the first. But a new header can shadow an old one or turn `__has_include` true, so each
name that the unit may have asked for is also looked up in each folder that it searches.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from warnbudget.compile.cache.file_view import Memo, Tree

_NAME = rb"""(?:"([^"\n\0]+)"|<([^>\n\0]+)>)"""
_GAP = rb"(?:[ \t]|\\\r?\n|/\*.*?\*/)*"
# Also finds wrappers such as QT_HAS_INCLUDE(<x>). Directives in comments or under `#if 0` do no harm.
_ASKED = re.compile(rb"(?:include(?:_next)?|INCLUDE|import|embed)" + _GAP + rb"\(?" + _GAP + _NAME)
_INCLUDES_A_MACRO = re.compile(rb"#[ \t]*include(?:_next)?[ \t]+\w")
_TESTS_A_MACRO = re.compile(rb"__has_include(?:_next)?[ \t]*\([ \t]*(\w+)")
_ESCAPED_IN_RULE = re.compile(r"\\([ #])|\$(\$)")


class Dependencies(NamedTuple):
    # Absolute, and otherwise as the compiler spelled them, so that a changed symbolic link is followed anew.
    reads: Sequence[str]
    # Those that it searches, and those of the including files, where `#include "x"` looks first.
    folders: Sequence[str]
    names: Sequence[str]

    def state(self, tree: Tree) -> bytes:
        """Equal for two trees only if the unit would read the same in both."""
        held = "\0".join(map("\n".join, tree.headers.held(self.folders, self.names)))
        return hashlib.sha256(b"".join(map(tree.digest.__getitem__, self.reads)) + os.fsencode(held)).digest()

    def found(self, tree: Tree) -> set[str]:
        """The files that it read, and the others that are in a place where it looks."""
        held = zip(self.folders, tree.headers.held(self.folders, self.names), strict=True)
        return {
            *self.reads,
            *(name if name[0] == "/" else f"{at}/{name}" for at, names in held for name in names),
        }

    def to_text(self) -> str:
        return "\0".join(map("\n".join, self))

    @classmethod
    def from_text(cls, text: str) -> "Dependencies":
        return cls._make(part.split("\n") if part else [] for part in text.split("\0"))


class _Asks(NamedTuple):
    names: frozenset[str]
    # Its own folder, unless it asks for nothing that would be looked for there.
    folder: str | None
    includes_a_macro: bool
    tested_macros: frozenset[bytes]


class Tracer:
    """Works out footprints, reading each header once."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._asks = Memo(self._asks_of)

    def dependencies(
        self, reads: Iterable[str], folders: Iterable[str], defines: Sequence[str]
    ) -> Dependencies | None:
        """None when there is no telling what it looked for. `defines` are the command's, as `NAME=value`."""
        reads, folders = sorted(set(reads)), set(folders)
        asks = [self._asks[path] for path in reads]
        names: set[str] = set().union(*(each.names for each in asks))
        folders.update(each.folder for each in asks if each.folder)
        if any(each.includes_a_macro for each in asks):
            # The macro stood for some file that was read, by its path from one of the folders.
            names.update(path[len(at) + 1 :] for at in folders for path in reads if path.startswith(at + "/"))
        for macro in set(chain.from_iterable(each.tested_macros for each in asks)):
            for value in self._definitions(macro, reads, defines):
                literal = re.match(_NAME, value)
                if literal is None:
                    return None
                names.add(os.fsdecode(literal[1] or literal[2]))
        return Dependencies(reads, sorted(folders), sorted(names))

    def _asks_of(self, path: str) -> _Asks:
        text = self._tree.read(path) or b""
        asked = _ASKED.findall(text)
        includes_a_macro = _INCLUDES_A_MACRO.search(text) is not None
        tested = frozenset(
            macro for macro in _TESTS_A_MACRO.findall(text) if not _is_a_parameter(macro, text)
        )
        looks_beside = includes_a_macro or tested or any(quoted for quoted, _ in asked)
        names = frozenset(os.fsdecode(b"\n".join(map(b"".join, asked))).split("\n") if asked else ())
        return _Asks(names, os.path.dirname(path) if looks_beside else None, includes_a_macro, tested)

    def _definitions(self, macro: bytes, reads: Sequence[str], defines: Sequence[str]) -> Iterator[bytes]:
        pattern = re.compile(rb"define[ \t]+%b\b[ \t=]*(.*)" % macro)
        given = os.fsencode("".join(f"define {each}\n" for each in defines))
        for text in chain([given], map(self._tree.read, reads)):
            yield from pattern.findall(text or b"")


def _is_a_parameter(name: bytes, text: bytes) -> bool:
    """As in `#define HAS_INCLUDE(x) __has_include(x)`, whose uses name the headers."""
    return re.search(rb"define[ \t]+\w*(?i:include)\w*\([ \t]*%b[ \t]*\)" % name, text) is not None


def prerequisites(rule: str) -> list[str]:
    """The files in the make rule that `-M` writes."""
    text = rule.partition(": ")[2].replace("\\\n", " ")
    if "\\" not in text and "$" not in text:
        return [word for word in text.replace("\n", " ").split(" ") if word]
    words = re.findall(r"(?:\\ |[^ \n])+", text)
    return [_ESCAPED_IN_RULE.sub(lambda found: found[1] or found[2], word) for word in words]
