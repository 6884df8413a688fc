"""The result of `prune` as JSON."""

from dataclasses import asdict

from warnbudget.commands.prune import Pruning
from warnbudget.report.data.as_json import VERSION, document


def render(pruning: Pruning) -> str:
    return document(
        {
            "version": VERSION,
            "compiler": pruning.compiler.name,
            "lanes": pruning.lanes,
            "unproved": pruning.unproved,
            "complete": pruning.complete,
            "incomplete_because": pruning.incomplete_because,
            "flags": [
                asdict(finding) | {"declared_at": [place._asdict() for place in finding.declared_at]}
                for finding in pruning.flags
            ],
            "pragmas": list(map(asdict, pruning.pragmas)),
            "removed": pruning.removed,
            "removed_pragmas": [
                {"path": pragma.path, "line": pragma.line, "flag": pragma.flag}
                for pragma in pruning.removed_pragmas
            ],
        }
    )
