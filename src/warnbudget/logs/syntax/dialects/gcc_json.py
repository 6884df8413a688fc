"""gcc's -fdiagnostics-format=json: one array of diagnostics for each compile."""

from collections.abc import Callable, Iterator
from typing import Any

from warnbudget.logs.syntax.grammar import flag_of
from warnbudget.model.site import Diagnostic, Site
from warnbudget.support.lazy_regex import lazy_regex

_KIND = lazy_regex(r'"kind": "(?:warning|pedwarn|(?:fatal )?error|note|sorry|internal)')


def opening(line: str) -> tuple[int, str] | None:
    at = line.find('[{"')
    return (at, line[at:]) if at >= 0 and _KIND.search(line, at) else None


def read(document: Any, resolve: Callable[[str, str | None], str]) -> tuple[str, list[Site]]:
    return "gcc", list(_sites(document, resolve))


def _sites(entries: Any, resolve: Callable[[str, str | None], str]) -> Iterator[Site]:
    for entry in entries:
        children = entry.get("children", [])
        if entry["kind"] != "note":
            severity = "warning" if entry["kind"] in ("warning", "pedwarn") else "error"
            notes = tuple(
                Diagnostic(*_place(child, resolve)) for child in children if child["kind"] == "note"
            )
            yield Site(*_place(entry, resolve), flag_of(entry.get("option", "")), severity, notes=notes)
        # gcc nests the warnings of one group under the first.
        yield from _sites(children, resolve)


def _place(
    entry: Any, resolve: Callable[[str, str | None], str]
) -> tuple[str | None, int | None, int | None, str]:
    caret = entry["locations"][0]["caret"] if entry.get("locations") else {}
    line, column = (max(0, int(caret.get(key, 0))) or None for key in ("line", "column"))
    return resolve(caret["file"], None) if caret.get("file") else None, line, column, str(entry["message"])
