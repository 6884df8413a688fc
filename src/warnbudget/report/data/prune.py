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
                asdict(each) | {"declared_at": [place._asdict() for place in each.declared_at]}
                for each in pruning.flags
            ],
            "pragmas": list(map(asdict, pruning.pragmas)),
            "removed": pruning.removed,
            "removed_pragmas": [
                {"path": each.path, "line": each.line, "flag": each.flag} for each in pruning.removed_pragmas
            ],
        }
    )
