"""Diagnostics that come as JSON, on one line of a log or on many."""

import json
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType

from warnbudget.logs.syntax import dialects, prefix
from warnbudget.logs.syntax.context import MOST_CHARS
from warnbudget.logs.syntax.notes import shortened
from warnbudget.model.site import Site
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.words import clip

_STRING = lazy_regex(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ONLY_JSON = lazy_regex(r"[\[\]{}:, \d.+-]*(?:(?:true|false|null)[\[\]{}:, \d.+-]*)*")
_SURROGATE = lazy_regex(r"\\u[dD][89a-fA-F]\w\w")


class JsonDocument:
    """Collects lines until its brackets balance."""

    def __init__(self, dialect: ModuleType, lead: str, text: str) -> None:
        self.first_line = clip(text, 200)
        self._dialect, self._prefix = dialect, prefix.shape_of(lead)
        self._lines: list[str] = []
        self._depth = 0
        self._add(text, _STRING.sub("", text))

    @property
    def is_open(self) -> bool:
        return self._depth > 0

    def take(self, line: str) -> bool:
        """Add the line, or return False if it is not JSON."""
        text = self._prefix.strip(line)
        without_strings = _STRING.sub("", text)
        if is_json := _ONLY_JSON.fullmatch(without_strings) is not None:
            self._add(text, without_strings)
        return is_json

    def read(self, resolve: Callable[[str, str | None], str]) -> tuple[str, list[Site]] | None:
        """The compiler's family and its warnings and errors, or None if it is cut or of another shape."""
        try:
            text = _SURROGATE.sub(r"\\ufffd", "\n".join(self._lines))
            family, sites = self._dialect.read(json.loads(text, strict=False), resolve)
            return family, list(map(_clipped, sites))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            return None

    def _add(self, text: str, without_strings: str) -> None:
        self._lines.append(text)
        self._depth += without_strings.count("{") + without_strings.count("[")
        self._depth -= without_strings.count("}") + without_strings.count("]")


def opened_by(line: str) -> tuple[JsonDocument, int] | None:
    """The document that starts in this line, and where it does."""
    for dialect in dialects.DOCUMENTS if '":' in line else ():
        if found := dialect.opening(line):
            return JsonDocument(dialect, line[: found[0]], found[1]), found[0]
    return None


def _clipped(site: Site) -> Site:
    """The site with the same limits on length as one that is read from text."""
    notes = tuple(replace(note, message=clip(note.message, MOST_CHARS)) for note in shortened(site.notes)[0])
    source = site.source and clip(site.source, MOST_CHARS)
    return replace(site, message=site.message.replace("\n", " "), source=source, notes=notes)
