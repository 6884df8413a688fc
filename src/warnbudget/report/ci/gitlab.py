"""GitLab Code Quality. It lists every site, as GitLab finds the new ones by comparing two reports."""

from warnbudget.report.ci.anchors import anchor, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.board import Board
from warnbudget.report.views.findings import every_site


def render(board: Board) -> str:
    findings = every_site(board)
    prints = fingerprints(findings)
    entries = []
    for finding in findings:
        site, at = finding.site, anchor(finding)
        entry = {
            "description": f"{at.message} [{site.label}]",
            "check_name": site.label,
            "fingerprint": prints[site.key],
            "severity": "major" if finding.is_blamed else "minor",
            "location": {"path": at.path, "lines": {"begin": at.line}},
        }
        entries.append(as_json.line(entry))
    return "[" + ",\n ".join(entries) + "]\n"
