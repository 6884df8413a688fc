"""GitLab Code Quality. It lists every site, as GitLab finds the new ones by comparing two reports."""

from warnbudget.report.ci.anchors import anchor, fingerprints
from warnbudget.report.data import as_json
from warnbudget.report.views.gate import Gate


def render(gate: Gate) -> str:
    prints = fingerprints(gate)
    entries = []
    for site in gate.all_sites:
        at = anchor(site, gate)
        entry = {
            "description": f"{at.message} [{site.label}]",
            "check_name": site.label,
            "fingerprint": prints[site.key],
            "severity": "major" if site.key in gate.blamed_keys else "minor",
            "location": {"path": at.path, "lines": {"begin": at.line}},
        }
        entries.append(as_json.line(entry))
    return "[" + ",\n ".join(entries) + "]\n"
