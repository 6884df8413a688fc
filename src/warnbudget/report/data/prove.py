"""The result of `prove` as JSON."""

from dataclasses import asdict
from typing import Any

from warnbudget.commands.prove import ChangedCode, ChangeProof
from warnbudget.experiment.coverage.unproved import Unproved
from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.data.as_json import VERSION, document


def render(proof: ChangeProof, with_diffs: bool) -> str:
    return document(
        {
            "version": VERSION,
            "status": proof.status,
            "changed": (_changed(code, with_diffs) for code in proof.changed),
            "broken": map(asdict, proof.broken),
            "new_sites": map(site_to_json, proof.new_sites),
            "fixed_sites": map(site_to_json, proof.fixed_sites),
            "unproved": map(_unproved, proof.unproved),
            "files": list(proof.files),
            "lanes": list(proof.lanes),
            "units": proof.units,
            "remarks": list(proof.remarks),
        }
    )


def _changed(code: ChangedCode, with_diffs: bool) -> dict[str, Any]:
    return {key: value for key, value in asdict(code).items() if value and (with_diffs or key != "diff")}


def _unproved(item: Unproved) -> dict[str, Any]:
    removed = {"removed": True} if item.is_removed else {}
    return {"path": item.path, "line": item.line, "because": item.because, **removed}
