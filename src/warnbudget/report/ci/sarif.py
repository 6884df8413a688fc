"""SARIF 2.1.0, within the limits of GitHub code scanning."""

from typing import Any
from urllib.parse import quote

from warnbudget.model.flags import reference_url
from warnbudget.model.site import Site
from warnbudget.report.ci.anchors import anchor, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.gate import Gate
from warnbudget.support.version import VERSION
from warnbudget.support.words import count, printable

MOST_RESULTS = 25_000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(gate: Gate) -> str:
    verdict = gate.verdict
    notices = [f"The counts are a lower bound: {reason}" for reason in verdict.incomplete_because]
    if (left_out := len(gate.all_sites) - MOST_RESULTS) > 0:
        notices.append(f"{count(left_out, 'site')} left out: code scanning takes {MOST_RESULTS:,} results.")
    prints = fingerprints(gate)
    run = {
        "tool": {
            "driver": {
                "name": "warnbudget",
                "version": VERSION,
                "rules": [_rule(result.flag) for result in verdict.flags if result.sites],
            }
        },
        "invocations": [
            {
                "executionSuccessful": verdict.complete,
                "toolExecutionNotifications": [
                    {"level": "warning", "message": _message(text)} for text in notices
                ],
            }
        ],
        "results": [_result(site, gate, prints[site.key]) for site in gate.all_sites[:MOST_RESULTS]],
    }
    return as_json.line({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(flag: str) -> dict[str, Any]:
    return {
        "id": flag,
        "shortDescription": {"text": f"Compiler warning {flag}"},
        "fullDescription": {
            "text": f"The compiler printed {flag} here, and the site counts against its budget."
        },
        "help": {"text": f"Fix the code, or see `warnbudget explain {flag}`."},
        "helpUri": reference_url(flag),
    }


def _result(site: Site, gate: Gate, fingerprint: str) -> dict[str, Any]:
    at = anchor(site, gate)
    region = {"startLine": at.line} | ({"startColumn": at.column} if at.column else {})
    location = {"artifactLocation": {"uri": quote(at.path, errors="replace")}, "region": region}
    return {
        "ruleId": site.label,
        "level": "error" if site.key in gate.blamed_keys else "warning",
        "message": _message(at.message),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"warnbudget/v1": fingerprint},
    } | ({"baselineState": "new"} if site.key in gate.new_keys else {})


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a message as a link."""
    text = printable(text)
    return {
        "text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text
    }
