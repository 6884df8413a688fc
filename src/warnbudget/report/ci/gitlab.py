"""GitLab Code Quality. It lists every site, because GitLab finds the new ones by comparing two reports."""

from warnbudget.report.ci.annotations import annotation, budget_file, budget_notes, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.check.findings import every_site
from warnbudget.report.views.check.overview import CheckView


def render(view: CheckView) -> str:
    findings = every_site(view)
    fingerprint_of = fingerprints(findings)
    issues = []
    for note in budget_notes(view):
        severity = "major" if note.fails else "info" if note.is_progress else "minor"
        issues.append(_issue(note.message, note.rule, note.fingerprint, severity, budget_file(view), 1))
    for finding in findings:
        site, at = finding.site, annotation(finding, view)
        description, severity = f"{at.message} [{site.label}]", "major" if finding.is_blamed else "minor"
        issues.append(_issue(description, site.label, fingerprint_of[site.key], severity, at.path, at.line))
    return "[" + ",\n ".join(issues) + "]\n"


def _issue(description: str, check_name: str, fingerprint: str, severity: str, path: str, line: int) -> str:
    return as_json.line(
        {
            "description": description,
            "check_name": check_name,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": path, "lines": {"begin": line}},
        }
    )
