"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import functools
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.report.ci.annotations import Annotation, annotation, budget_file, budget_notes, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.check.findings import Finding, every_site
from warnbudget.report.views.check.overview import CheckView
from warnbudget.source.file import SourceFile
from warnbudget.support.version import VERSION
from warnbudget.support.words import count, printable

# GitHub rejects a run with more results than the first, and shows the most severe up to the second.
MOST_RESULTS = 25_000
MOST_SHOWN = 5_000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(view: CheckView) -> str:
    findings = every_site(view)
    fingerprint_of = fingerprints(findings)
    lines_of = functools.lru_cache(64)(view.repository.lines)
    # SARIF wants baselineState on every result or on none.
    has_baseline = all(lane.compared_builds for lane in view.lanes)
    results = []
    for finding in findings[:MOST_RESULTS]:
        result = _result(finding, annotation(finding, view), fingerprint_of[finding.site.key], lines_of)
        if has_baseline:
            result["baselineState"] = "new" if finding.is_new else "unchanged"
        results.append(result)
    rules = [_rule(flag) for flag in sorted({finding.site.label for finding in findings})]
    run = {
        "tool": {"driver": {"name": "warnbudget", "version": VERSION, "rules": rules}},
        # GitHub rejects a run that was not successful, so an incomplete log is only a notification.
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": list(_notifications(view, len(findings))),
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    if not view.has_several_lanes and view.worst.needs_name:
        # Without a category of its own, one lane's upload would close the alerts of another.
        run["automationDetails"] = {"id": f"warnbudget/{view.worst.config}/"}
    return as_json.line({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _notifications(view: CheckView, sites: int) -> Iterator[dict[str, Any]]:
    """What is not a site. A change to the budget is no alert, since there is no code to fix."""
    notices = [f"The counts are a lower bound: {problem}" for problem in view.problems]
    if sites > MOST_RESULTS:
        left_out = count(sites - MOST_RESULTS, "site")
        notices.append(f"{left_out} left out: code scanning takes {MOST_RESULTS:,} results.")
    if sites > MOST_SHOWN:
        notices.append(f"GitHub shows only {MOST_SHOWN:,} of the results, with the errors first.")
    for text in notices:
        yield {"level": "warning", "message": _message(text)}
    for note in budget_notes(view):
        location = _location(budget_file(view), {"startLine": 1})
        level = "note" if note.is_progress else "warning"
        yield {"level": level, "message": _message(note.message), "locations": [location]}


def _rule(flag: str) -> dict[str, Any]:
    return {
        "id": flag,
        "shortDescription": _message(f"Compiler warning {flag}"),
        "fullDescription": _message(
            f"The compiler printed {flag} here, and the site counts against its budget."
        ),
        "help": _message(f"Fix the code, or see `warnbudget explain {flag}`."),
        "helpUri": catalogue().manual_for(flag),
    }


def _result(
    finding: Finding, at: Annotation, fingerprint: str, lines_of: Callable[[str | None], list[bytes]]
) -> dict[str, Any]:
    region = {"startLine": at.line}
    if at.column:
        line = b"".join(lines_of(finding.site.path)[at.line - 1 : at.line])
        region["startColumn"] = _in_code_points(at.column, line, finding.lane.verdict.compiler)
    return {
        "ruleId": finding.site.label,
        "level": "error" if finding.is_blamed else "warning",
        "message": _message(at.message),
        "locations": [_location(at.path, region)],
        # GitHub reads only primaryLocationLineHash, which its upload action adds and wants left to it.
        "partialFingerprints": {"warnbudget/v1": fingerprint},
    }


def _in_code_points(column: int, line: bytes, compiler: Compiler | None) -> int:
    """The column in characters, as SARIF counts it. It stays as it is if we do not have the source line."""
    offset = SourceFile("", line).offset_of_warning(1, column, compiler or Compiler("clang"))
    return len(line[:offset].decode("utf-8-sig", "replace")) + 1 if line and offset is not None else column


def _location(path: str, region: dict[str, int]) -> dict[str, Any]:
    return {
        "physicalLocation": {"artifactLocation": {"uri": quote(path, errors="replace")}, "region": region}
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` in a message as a placeholder, and `[text](target)` as a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}
