"""The result of `check` as JSON."""

from dataclasses import replace
from typing import Any

from warnbudget.model.site import Site
from warnbudget.model.snapshot_json import diagnostic_to_json, problem_to_json, site_to_json
from warnbudget.report.data.as_json import VERSION, document, flag_value
from warnbudget.report.views.board import Board
from warnbudget.report.views.gate import Gate
from warnbudget.verdict.model import FlagResult


def render(board: Board) -> str:
    if len(board.gates) == 1:
        return document({"version": VERSION, **_lane(board.worst)})
    complete = all(gate.verdict.complete for gate in board.gates)
    lanes = list(map(_lane, board.gates))
    return document({"version": VERSION, "status": board.status, "complete": complete, "lanes": lanes})


def _lane(gate: Gate) -> dict[str, Any]:
    verdict = gate.verdict
    return {
        "config": gate.config,
        "status": verdict.status,
        "complete": verdict.complete,
        "incomplete_because": list(verdict.incomplete_because),
        "problems": list(map(problem_to_json, verdict.incomplete_because)),
        "compiler": verdict.snapshot.compiler and verdict.snapshot.compiler.name,
        "flags": list(map(_flag, verdict.flags)),
        "proposed": verdict.proposed,
        "expired": [{"flag": flag_value(flag), "message": why} for flag, why in verdict.expired],
        "new_sites": [_new_site(site, gate) for site in verdict.new_sites or ()],
        "remarks": [*verdict.snapshot.remarks, *verdict.remarks],
    }


def _flag(result: FlagResult) -> dict[str, Any]:
    over_on = [
        {"target": each.target, "sites": each.sites, "budget": each.budget}
        for each in result.overruns
        if each.target
    ]
    return {
        "flag": flag_value(result.flag),
        "sites": len(result.sites),
        "occurrences": result.occurrences,
        "budget": result.budget,
        "excess": result.excess,
        "slack": result.slack,
        "cause": result.cause,
    } | ({"over_on": over_on} if over_on else {})


def _new_site(site: Site, gate: Gate) -> dict[str, Any]:
    note = gate.changed_note(site)
    # Fix-its are known only for what was compiled, and the answer must not depend on what was reused.
    return site_to_json(replace(site, fixits=())) | ({"caused_at": diagnostic_to_json(note)} if note else {})
