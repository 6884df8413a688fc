"""The result of `prune` as JSON."""

from dataclasses import asdict

from warnbudget.report.data.as_json import VERSION, document
from warnbudget.suppressions.prune import Pruning


def render(pruning: Pruning, removed: list[str]) -> str:
    return document(
        {
            "version": VERSION,
            "compiler": pruning.compiler.name,
            "complete": pruning.survey.complete,
            "incomplete_because": list(pruning.survey.incomplete_because),
            "flags": [asdict(finding) for finding in pruning.findings],
            "removed": removed,
        }
    )
