"""SARIF 2.1.0, within the limits of GitHub code scanning."""

from typing import Any
from urllib.parse import quote

from warnbudget.model.shipped import catalogue
from warnbudget.report.ci.anchors import anchor, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.board import Board
from warnbudget.report.views.findings import Finding, every_site, problems
from warnbudget.support.version import VERSION
from warnbudget.support.words import count, printable

MOST_RESULTS = 25_000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(board: Board) -> str:
    findings = every_site(board)
    notices = [f"The counts are a lower bound: {problem}" for problem in problems(board)]
    if (left_out := len(findings) - MOST_RESULTS) > 0:
        notices.append(f"{count(left_out, 'site')} left out: code scanning takes {MOST_RESULTS:,} results.")
    prints = fingerprints(findings)
    rules = [_rule(flag) for flag in sorted({each.site.label for each in findings})]
    # GitHub rejects a run that was not successful, so an incomplete log is only a notification.
    invocation = {
        "executionSuccessful": True,
        "toolExecutionNotifications": [{"level": "warning", "message": _message(text)} for text in notices],
    }
    run = {
        "tool": {"driver": {"name": "warnbudget", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "results": [_result(each, prints[each.site.key]) for each in findings[:MOST_RESULTS]],
    }
    if len(board.gates) == 1 < len(board.worst.lanes):
        # Without a category of its own, one lane's upload would close the alerts of another.
        run["automationDetails"] = {"id": f"warnbudget/{board.worst.config}/"}
    return as_json.line({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(flag: str) -> dict[str, Any]:
    return {
        "id": flag,
        "shortDescription": {"text": f"Compiler warning {flag}"},
        "fullDescription": {
            "text": f"The compiler printed {flag} here, and the site counts against its budget."
        },
        "help": {"text": f"Fix the code, or see `warnbudget explain {flag}`."},
        "helpUri": catalogue().manual_for(flag),
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    at = anchor(finding)
    region = {"startLine": at.line} | ({"startColumn": at.column} if at.column else {})
    location = {"artifactLocation": {"uri": quote(at.path, errors="replace")}, "region": region}
    return {
        "ruleId": finding.site.label,
        "level": "error" if finding.is_blamed else "warning",
        "message": _message(at.message),
        "locations": [{"physicalLocation": location}],
        # GitHub reads only primaryLocationLineHash, which its upload action adds and wants left to it.
        "partialFingerprints": {"warnbudget/v1": fingerprint},
    } | ({"baselineState": "new"} if finding.is_new else {})


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a message as a link."""
    text = printable(text)
    return {
        "text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text
    }
