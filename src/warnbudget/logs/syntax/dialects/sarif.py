"""The SARIF that gcc and clang write. In gcc's, a rule's id is the flag. clang's has no flags."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from warnbudget.logs.syntax.grammar import flag_of
from warnbudget.model.site import Diagnostic, Site
from warnbudget.support.lazy_regex import lazy_regex

_OPENING = lazy_regex(r'\{?\s*("\$schema": ?"[^"]*sarif)')
_SCHEME = lazy_regex(r"^file://[^/]*(?:/(?=[A-Za-z]:))?")


def opening(line: str) -> tuple[int, str] | None:
    """Where the document starts, and its text in this line. In indented JSON the `{` is on the line above."""
    found = _OPENING.search(line) if '"$schema"' in line else None
    return found and (found.start(), "{" + line[found.start(1) :])


def read(document: Any, resolve: Callable[[str, str | None], str]) -> tuple[str, list[Site]]:
    (run,) = document["runs"]
    name = run["tool"]["driver"]["name"]
    if name != "clang" and not name.startswith("GNU "):
        raise ValueError(f"it is from {name}, and only gcc's and clang's is read")
    return "clang" if name == "clang" else "gcc", list(_sites(run, resolve))


def _sites(run: Any, resolve: Callable[[str, str | None], str]) -> Iterator[Site]:
    bases = {name: _path(base["uri"]) for name, base in run.get("originalUriBaseIds", {}).items()}

    def diagnostic(location: Any, message: Any) -> Diagnostic:
        place = location.get("physicalLocation", {})
        file, region = place.get("artifactLocation", {}), place.get("region", {})
        path = resolve(_path(file["uri"]), bases.get(file.get("uriBaseId"))) if file.get("uri") else None
        line, column = (max(0, int(region.get(key, 0))) or None for key in ("startLine", "startColumn"))
        return Diagnostic(path, line, column, str(message["text"]))

    last: Site | None = None
    crashes = [
        crash for call in run.get("invocations", []) for crash in call.get("toolExecutionNotifications", [])
    ]
    for result in (*run["results"], *crashes):
        # clang lists the ranges that it underlines, and then the place of the caret.
        location = (result.get("locations") or [{}])[-1]
        found, level = diagnostic(location, result["message"]), result.get("level", "warning")
        if level == "note" and last:
            last = replace(last, notes=(*last.notes, found))
        elif level in ("warning", "error"):
            yield from filter(None, [last])
            snippet = location.get("physicalLocation", {}).get("contextRegion", {}).get("snippet", {})
            related = [other for other in result.get("relatedLocations", []) if "message" in other]
            last = Site(
                *(found.path, found.line, found.column, found.message),
                flag_of(result.get("ruleId", "")),
                level,
                source=snippet.get("text", "").partition("\n")[0].strip() or None,
                notes=tuple(diagnostic(other, other["message"]) for other in related),
            )
    yield from filter(None, [last])


def _path(uri: str) -> str:
    return unquote(_SCHEME.sub("", uri))
