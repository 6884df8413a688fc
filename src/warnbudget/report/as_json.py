"""The JSON documents. Keys are sorted and there is no clock time, so equal inputs give equal bytes."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from warnbudget import snapshot_json
from warnbudget.flags import UNFLAGGED
from warnbudget.report import hotspots
from warnbudget.report.gate import Gate
from warnbudget.report.screen import HASH_COMMAND
from warnbudget.snapshot import Snapshot
from warnbudget.snapshot_json import site_to_json

if TYPE_CHECKING:
    from warnbudget.audit.compare import Audit
    from warnbudget.history import History
    from warnbudget.suppress.prune import Pruning

VERSION = 1
_encode = json.JSONEncoder(sort_keys=True).encode


def line(value: Any) -> str:
    text = _encode(value)
    return HASH_COMMAND.sub(r"#\\u0023", text) if "##" in text else text


def document(members: dict[str, Any]) -> str:
    """A member a line, and a list's items a line each, which keeps diffs and grep useful."""
    parts = []
    for key, value in sorted(members.items()):
        if isinstance(value, list | Iterator):
            items = ",\n    ".join(map(line, value))
            parts.append(f'  "{key}": [\n    {items}\n  ]' if items else f'  "{key}": []')
        else:
            parts.append(f'  "{key}": {line(value)}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def of_snapshot(snapshot: Snapshot) -> str:
    return document(snapshot_json.to_json(snapshot))


def of_sites(snapshot: Snapshot) -> str:
    return "".join(f"{line(site_to_json(site))}\n" for site in snapshot.sites)


def of_check(gate: Gate) -> str:
    verdict = gate.verdict
    flags = [
        {
            "flag": _flag(result.flag),
            "sites": len(result.sites),
            "occurrences": result.occurrences,
            "budget": result.budget,
            "excess": result.excess,
            "slack": result.slack,
            "cause": result.cause,
        }
        for result in verdict.flags
    ]
    return document(
        {
            "version": VERSION,
            "status": verdict.status,
            "complete": verdict.complete,
            "incomplete_because": list(verdict.incomplete_because),
            "compiler": verdict.snapshot.compiler and verdict.snapshot.compiler.name,
            "flags": flags,
            "proposed": verdict.proposed,
            "expired": [{"flag": _flag(flag), "message": why} for flag, why in verdict.expired],
            "new_sites": map(site_to_json, verdict.new_sites or ()),
            "remarks": [*verdict.snapshot.remarks, *verdict.remarks],
        }
    )


def of_audit(audit: "Audit") -> str:
    return document(
        {
            "version": VERSION,
            "complete": audit.complete,
            "incomplete_because": list(audit.incomplete_because),
            "old_compiler": audit.old.compiler and audit.old.compiler.name,
            "compiler": audit.new.compiler and audit.new.compiler.name,
            "flags": [asdict(change) | {"flag": _flag(change.flag)} for change in audit.flags],
            "new_sites": map(site_to_json, audit.new_sites),
            "fixed_sites": map(site_to_json, audit.fixed_sites),
            "regrouped_sites": [site_to_json(new) | {"old_flag": old.flag} for old, new in audit.regrouped],
            "one_target_sites": map(site_to_json, hotspots.on_one_gpu(audit.sites, audit.new)),
            "obsolete_flags": list(audit.obsolete),
        }
    )


def of_pruning(pruning: "Pruning", removed: list[str]) -> str:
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


def of_history(history: "History") -> str:
    return document(
        {
            "version": VERSION,
            "revisions": [asdict(point) | {"total": point.total} for point in history.points],
            "skipped": [{"commit": commit, "because": why} for commit, why in history.skipped],
        }
    )


def _flag(label: str) -> str | None:
    return None if label == UNFLAGGED else label
