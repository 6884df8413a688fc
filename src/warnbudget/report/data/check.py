"""The result of `check` as JSON."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from warnbudget.model.site import Site
from warnbudget.model.snapshot_json import diagnostic_to_json, problem_to_json, site_to_json
from warnbudget.report.data.as_json import VERSION, document, flag_value
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.verdict.model import FlagResult

if TYPE_CHECKING:
    from warnbudget.verdict.budget_diff.change import BudgetChange


def render(view: CheckView) -> str:
    check = view.check
    if view.has_several_lanes:
        complete = all(lane.verdict.complete for lane in view.lanes)
        lanes = {"complete": complete, "lanes": list(map(_lane, view.lanes))}
    else:
        lanes = _lane(view.worst)
    whole = {
        "version": VERSION,
        "status": view.status,
        "absent": view.absent,
        "drifted": list(check.drifted),
        "loosened": list(map(_budget_change, check.loosened)),
        "lowered": list(map(_budget_change, check.lowered)),
    }
    return document(lanes | whole)


def _lane(lane: LaneView) -> dict[str, Any]:
    verdict = lane.verdict
    return {
        "config": lane.config,
        "status": verdict.status,
        "complete": verdict.complete,
        "incomplete_because": list(verdict.incomplete_because),
        "problems": list(map(problem_to_json, verdict.incomplete_because)),
        "compiler": verdict.snapshot.compiler and verdict.snapshot.compiler.name,
        "flags": list(map(_flag, verdict.flags)),
        "likely_bugs": [result.flag for result in lane.likely_bugs],
        "proposed": verdict.proposed,
        "expired": [{"flag": flag_value(flag), "message": why} for flag, why in verdict.expired],
        "new_sites": [_new_site(site, lane) for site in verdict.new_sites or ()],
        "new_sites_are_exact": lane.compared_builds,
        "remarks": [*verdict.snapshot.remarks, *verdict.remarks],
    }


def _flag(result: FlagResult) -> dict[str, Any]:
    over_on = [
        {"target": overrun.target, "sites": overrun.sites, "budget": overrun.budget}
        for overrun in result.overruns
        if overrun.target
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


def _new_site(site: Site, lane: LaneView) -> dict[str, Any]:
    note = lane.changed_note(site)
    # Fix-its are known only for what was compiled, and the answer must not depend on what the cache had.
    return site_to_json(replace(site, fixits=())) | ({"caused_at": diagnostic_to_json(note)} if note else {})


def _budget_change(change: "BudgetChange") -> dict[str, Any]:
    return {key: getattr(change, key) for key in ("config", "kind", "flag", "old", "new", "reason", "text")}
