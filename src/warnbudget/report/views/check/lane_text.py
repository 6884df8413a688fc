"""The title and the one-line summary of a lane's verdict."""

from warnbudget.report.views.check.lane import LaneView
from warnbudget.support.words import count
from warnbudget.verdict import model


def title(lane: LaneView) -> str:
    verdict = lane.verdict
    if verdict.status == model.PASS:
        return "PASS" if verdict.complete else "UNPROVED"
    if verdict.status == model.AVALANCHE:
        return "AVALANCHE"
    if verdict.status == model.INCOMPLETE:
        return "INCOMPLETE"
    if lane.failing:
        return "OVER BUDGET"
    if verdict.expired:
        return "EXPIRED"
    return "NEW WARNINGS" if verdict.fails_on_new else "BUDGET TOO HIGH"


def summary(lane: LaneView) -> str:
    verdict = lane.verdict
    if verdict.status == model.AVALANCHE:
        return _avalanche(lane)
    if len(lane.failing) == 1:
        return standing(lane, lane.failing[0].flag)
    if lane.failing:
        excess = sum(result.excess for result in lane.failing)
        return f"{len(lane.failing)} flags are over by {_sites(excess, verdict.complete)}"
    if verdict.expired:
        return f"{count(len(verdict.expired), 'date')} in the budget passed"
    if verdict.fails_on_new and lane.new_sites:
        return f"{count(len(lane.new_sites), 'new site')}, and --fail-on-new allows none"
    if verdict.fails_on_new:
        suspects = count(len(lane.sites_on_changed_lines), "suspect")
        return f"{suspects} on changed lines, and --fail-on-new allows none"
    if verdict.slack_failures:
        return _too_high(lane)
    if verdict.status == model.INCOMPLETE:
        return f"nothing is over budget, but this {input_noun(lane)} may be missing warnings"
    return _passed(lane)


def standing(lane: LaneView, flag: str) -> str:
    """Such as `-Wshadow: 3 sites in src/**, budget 2`."""
    result, is_complete = lane.flags[flag], lane.verdict.complete
    overruns = [overrun for overrun in result.overruns if not overrun.target] or result.overruns[:1]
    if len(overruns) > 1:
        return (
            f"{result.flag}: over by {_sites(result.excess, is_complete)} in {len(overruns):,} of its paths"
        )
    sites, budget, where = len(result.sites), result.budget, ""
    for overrun in overruns:
        sites, budget = overrun.sites, overrun.budget
        if overrun.target:
            where = f" on {overrun.target}"
        elif sites < len(result.sites) or budget < result.budget:
            where = f" in {overrun.pattern}" if overrun.pattern else " outside its paths"
    return f"{result.flag}: {_sites(sites, is_complete)}{where}, budget {budget:,}"


def compiler_note(lane: LaneView) -> str | None:
    """For a lane that is over with another compiler than its budget's, or with another build of it."""
    budgeted, found = lane.verdict.budget.compiler, lane.verdict.snapshot.main_compiler
    if (
        lane.verdict.over
        and budgeted
        and found
        and budgeted.name != found.name
        and lane.verdict.another_compiler
    ):
        return f"The budget was counted with {budgeted.name}, and this build has {found.name}."
    if not (lane.versions and lane.verdict.over):
        return None
    old, new = lane.versions
    return (
        f"The budget was counted with compiler version {old}, and this build has {new}. "
        "If that caused the rise, `warnbudget bump` records the new version."
    )


def input_noun(lane: LaneView) -> str:
    return "survey" if lane.verdict.snapshot.lists_every_unit else "log"


def _sites(number: int, is_complete: bool) -> str:
    return f"{'' if is_complete else 'at least '}{count(number, 'site')}"


def _too_high(lane: LaneView) -> str:
    results = [lane.flags[flag] for flag in lane.verdict.slack_failures]
    if len(results) > 1:
        return f"{len(results):,} flags have a budget that is {count(lane.slack, 'site')} too high in all"
    [result] = results
    if len(result.sites) < result.budget:
        return f"{result.flag} has {count(len(result.sites), 'site')} and a budget of {result.budget:,}"
    return f"{result.flag} has a GPU target whose budget is higher than its count"


def _avalanche(lane: LaneView) -> str:
    verdict = lane.verdict
    results = [result for result in lane.failing if result.cause != model.CODE]
    new = sum(result.cause == model.NEW_FLAG for result in results)
    compiler = verdict.budget.bumped_from or verdict.budget.compiler
    kinds = [f"{count(new, 'flag')} that {compiler.name} does not have"] if new and compiler else []
    if others := len(results) - new:
        grew = "grew with the compiler" if verdict.another_compiler else "the budget does not list"
        kinds.append(f"{count(others, 'flag')} that {grew}")
    return f"{' and '.join(kinds)}: {_sites(sum(result.excess for result in results), verdict.complete)}"


def _passed(lane: LaneView) -> str:
    verdict = lane.verdict
    sites = sum(len(result.sites) for result in verdict.flags)
    text = f"{_sites(sites, verdict.complete)}, budget {sum(result.budget for result in verdict.flags):,}"
    if lane.needs_name and len(lane.check.lanes) == 1:
        text += f" ({lane.config})"
    if verdict.over:
        return f"{text}; {count(len(verdict.over), 'new flag')} reported only (action: propose)"
    return text if verdict.complete else f"{text}; the {input_noun(lane)} is incomplete, as allowed"
