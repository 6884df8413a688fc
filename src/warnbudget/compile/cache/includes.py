"""The names of the headers that a unit may have looked for, from the text of the files that it read.

A name too many does no harm, so we take no notice of `#if 0`. Where we cannot tell the names, we say so.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.cache.file_view import FileView, digest_of
from warnbudget.source import lexer
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import folder_of

_Found = TypeVar("_Found")
_KEYWORD = rb"i(?:nclude(?:_next)?|mport)"
_INCLUDE = lazy_regex(rb"%b[ \t]*(?:\"([^\"\n\0]+)\"|<([^>\n\0]+)>)" % _KEYWORD)
_INCLUDE_OF_A_MACRO = lazy_regex(rb"#[ \t]*%b[ \t]+\w" % _KEYWORD)
# A comment or a line break inside the directive, as in `#include /* why */ "a.h"`.
_INTERRUPTED_INCLUDE = lazy_regex(rb"#[ \t]*(?:%b[ \t]*|[a-z_]*(?=\\))?(?:/\*|\\\s)" % _KEYWORD)
# A unit with one of these is never cached: #embed has search folders of its own, and the pragma compares
# the times of files.
_TOO_HARD = {
    "#embed": lazy_regex(rb"^[ \t]*#[ \t]*embed\b|__has_embed[ \t]*\([ \t]*[\"<A-Z]", re.M),
    "#pragma GCC dependency": lazy_regex(rb"\bGCC[ \t]+dependency[ \t]*\\?[\"<]"),
}
_TESTS = ("__has_include", "__has_include_next")
_HEADER_NAME = r'"(?P<quoted>[^"\0]+)"|<(?P<angled>[^>\0]+)>'
_DIRECTIVE = lazy_regex(
    r"#[ \t]*(?:if\b|elif\b|define[ \t]+(?P<macro>\w+)(?:\((?P<parameters>[^)\n]*)\))?)(?P<rest>.*)"
)


class TooHard(Exception):
    """We cannot tell all that a compile depends on, so its result is not cached. The message says why."""


class Includes(NamedTuple):
    """What one file's directives ask for."""

    names: frozenset[str]
    includes_a_macro: bool
    tests_for_headers: bool
    # A key of _TOO_HARD, if the file has that directive.
    too_hard: str | None


class _Uses(NamedTuple):
    """How one file uses `__has_include`, or a macro that stands for it."""

    names: set[str]
    # `HAS` in `#define HAS(x) __has_include(x)`.
    wrappers: set[str]
    # `CONFIG` in `__has_include(CONFIG)`.
    operands: set[str]


class IncludeScanner:
    """It serves one run, in which it scans each distinct file once, for all units."""

    def __init__(self) -> None:
        # Both are keyed by a file's digest. The second has the scans for `__has_include` and its wrappers.
        self._includes: dict[bytes | None, Includes] = {}
        self._scanned: dict[tuple[object, ...], Any] = {}

    def includes(self, view: FileView, path: str) -> Includes:
        if (digest := view.content_digest[path]) not in self._includes:
            data, digest = _read(view, path)
            self._includes[digest] = _includes(data)
        return self._includes[digest]

    def dependencies(
        self, view: FileView, reads: Iterable[str], search_folders: Iterable[str], defines: Sequence[str]
    ) -> Dependencies:
        """`defines` are the command's, as `NAME=value`. Raises TooHard."""
        files = {path: self.includes(view, path) for path in sorted(set(reads))}
        if directive := next((found.too_hard for found in files.values() if found.too_hard), None):
            raise TooHard(f"it uses {directive}")
        names = self._tested_names(view, files, defines).union(*(found.names for found in files.values()))
        folders = {*search_folders, *map(folder_of, files)}
        if any(found.includes_a_macro for found in files.values()):
            names.update(_names_from_folders(files, folders))
        return Dependencies(list(files), sorted(folders), sorted(names))

    def _tested_names(self, view: FileView, files: dict[str, Includes], defines: Sequence[str]) -> set[str]:
        """The operands of `__has_include`, also where macros stand for it or for the operand."""
        command_line = "".join(f"#define {define.replace('=', ' ', 1)}\n" for define in defines)
        names: set[str] = set()
        waiting, done = set(_TESTS), set[str]()
        while waiting:
            macro = waiting.pop()
            done.add(macro)
            paths = [path for path, found in files.items() if found.tests_for_headers or macro not in _TESTS]
            in_files = [self._scan(view, path, _uses, macro) for path in paths]
            for uses in filter(None, [*in_files, _uses(os.fsencode(command_line), macro)]):
                names |= uses.names
                waiting |= uses.wrappers - done
                for operand in uses.operands:
                    names.update(_defined_names(os.fsencode(command_line), operand))
                    names.update(*(self._scan(view, path, _defined_names, operand) for path in files))
        return names

    def _scan(self, view: FileView, path: str, scan: Callable[[bytes, str], _Found], macro: str) -> _Found:
        if ((digest := view.content_digest[path]), scan, macro) not in self._scanned:
            data, digest = _read(view, path)
            self._scanned[digest, scan, macro] = scan(data, macro)
        found: _Found = self._scanned[digest, scan, macro]
        return found


def _read(view: FileView, path: str) -> tuple[bytes, bytes | None]:
    """The text with its own digest. The file may have been edited since the view took its digest."""
    data = view.read(path)
    return data or b"", digest_of(data)


def _includes(data: bytes) -> Includes:
    if _INTERRUPTED_INCLUDE.search(data):  # The lexer is too slow to run on every header.
        data += b"\n" + _without_comments(data).encode("latin-1")
    names = os.fsdecode(b"\0".join(map(b"".join, _INCLUDE.findall(data))))
    return Includes(
        frozenset(names.split("\0") if names else ()),
        _INCLUDE_OF_A_MACRO.search(data) is not None,
        b"__has_include" in data,
        _too_hard_directive(data),
    )


def _too_hard_directive(data: bytes) -> str | None:
    if b"embed" not in data and b"dependency" not in data:  # Far quicker than the patterns.
        return None
    return next((directive for directive, pattern in _TOO_HARD.items() if pattern.search(data)), None)


def _uses(data: bytes, macro: str) -> _Uses | None:
    if macro.encode() not in data:
        return None
    uses = _Uses(set(), set(), set())
    use = re.compile(
        rf"(defined[ \t(]*)?\b{macro}\b(?P<call>\s*\(\s*(?:{_HEADER_NAME}|(?P<word>\w+)\s*\))?)?"
    )
    for directive in _directives(data):
        parameters = re.findall(r"\w+", (directive["parameters"] or "").replace("...", " __VA_ARGS__"))
        for found in use.finditer(directive["rest"]):
            is_built_up = not set(parameters).isdisjoint(re.findall(r"\w+", found["angled"] or ""))
            if found[1]:
                continue
            if (found["quoted"] or found["angled"]) and not is_built_up:
                uses.names.add(_header_name(found))
            elif directive["macro"] and (parameters == [found["word"]] or not (found["call"] or parameters)):
                uses.wrappers.add(directive["macro"])
            elif found["word"] and found["word"] not in parameters:
                uses.operands.add(found["word"])
            else:
                raise TooHard(f"macros put together the name that {macro} tests")
    return uses


def _defined_names(data: bytes, macro: str) -> list[str]:
    """The header names that the file defines this macro as."""
    directives = _directives(data) if macro.encode() in data else ()
    values = [directive["rest"].strip() for directive in directives if directive["macro"] == macro]
    names = [_header_name(found) for value in values if (found := re.fullmatch(_HEADER_NAME, value))]
    if len(names) < len(values):
        raise TooHard(f"other macros put together the header name {macro}")
    return names


def _directives(data: bytes) -> Iterator[re.Match[str]]:
    return _DIRECTIVE.finditer(_without_comments(data))


def _without_comments(data: bytes) -> str:
    return lexer.without_comments(data.decode("latin-1"))


def _header_name(found: re.Match[str]) -> str:
    return os.fsdecode((found["quoted"] or found["angled"]).encode("latin-1"))


def _names_from_folders(paths: Iterable[str], folders: set[str]) -> Iterator[str]:
    """`#include MACRO` named one of the files that were read, by its path from one of the folders."""
    # Compilers tidy some paths: clang drops a leading `./`, and gcc resolves links in system folders.
    starts = folders.union(map(os.path.normpath, folders), map(os.path.realpath, folders))
    for path in paths:
        for slash in re.finditer("/+", path):
            if path[: slash.start()] in starts:
                yield path[slash.end() :]
