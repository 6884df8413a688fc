"""The result of `check` as JSON."""

from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.data.as_json import VERSION, document, flag_value
from warnbudget.report.views.gate import Gate


def render(gate: Gate) -> str:
    verdict = gate.verdict
    flags = [
        {
            "flag": flag_value(result.flag),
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
            "expired": [{"flag": flag_value(flag), "message": why} for flag, why in verdict.expired],
            "new_sites": map(site_to_json, verdict.new_sites or ()),
            "remarks": [*verdict.snapshot.remarks, *verdict.remarks],
        }
    )
