"""What to suggest for sites that are over budget: list them, fix them, or raise the budget."""

from collections.abc import Iterator, Sequence

from warnbudget.model.flags import is_flag, silencing
from warnbudget.model.shipped import catalogue
from warnbudget.report.views.advice.lane_commands import can_raise, check_command, update_command
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.report.views.invocation import Step, repeated
from warnbudget.support.words import count
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import NEW_FLAG, FlagResult
from warnbudget.verdict.remarks import option_that_undoes

_MOST_FLAGS_NAMED = 5


def caused_by_code(view: CheckView, over: Sequence[LaneView]) -> Iterator[Step]:
    """For the flags that are over although the compiler is not to blame."""
    by_lane: dict[LaneView, list[FlagResult]] = {}
    for lane in over:
        for result in lane.failing:
            if result.flag in lane.verdict.blamed_on_compiler:
                continue
            if len(lane.verdict.budget.silenced(result.suspects)) == len(result.suspects) > 0:
                yield _apply_suppressions(view, lane, result.flag)
            else:
                by_lane.setdefault(lane, []).append(result)
    for index, (lane, results) in enumerate(by_lane.items()):
        flags = [result.flag for result in results]
        if index == 0:
            yield _list_sites(view, lane, flags)
        yield from fix(lane, flags)
    # Under --fail-on-new, a higher budget would not make the check pass.
    raisable = {
        lane: results
        for lane, results in by_lane.items()
        if can_raise(lane) and not (lane.verdict.another_compiler or lane.verdict.fails_on_new)
    }
    if raisable:
        yield _raise_budget(view, raisable)
        yield from (step for lane in raisable for step in demote(lane))


def _apply_suppressions(view: CheckView, lane: LaneView, flag: str) -> Step:
    """For a flag that prints although the budget silences it."""
    if later := option_that_undoes(silencing(flag), lane.verdict.snapshot, catalogue()):
        return Step(f"Put the suppressions after {later}, and check again", check_command(view, lane))
    purpose = f"The build lacks the budget's suppressions. Write them{lane.invocation.hook}"
    return Step(purpose, lane.invocation.generate(needs_demotion(lane), remember=True))


def fix(lane: LaneView, flags: Sequence[str]) -> Iterator[Step]:
    """`fix` for those of the flags that the compiler has a fix-it for."""
    verdict, invocation = lane.verdict, lane.invocation
    if verdict.another_compiler and not invocation.build.may_have_compiler:
        return  # `fix` would compile with the old compiler, and find nothing.
    fixable = [flag for flag in flags if is_flag(flag) and _may_have_fixits(lane, lane.flags[flag])]
    yield from invocation.fixing(fixable, verdict.snapshot)


def demote(lane: LaneView) -> Iterator[Step]:
    """After a raise under -Werror, unless the generated file will already let these flags through."""
    invocation, file = lane.invocation, lane.invocation.generated
    file_has_flags = all(result.budget and not result.broke_the_build for result in lane.verdict.over)
    if _has_werror(lane) and not (file.demotes_budgeted and (file.is_remembered or file_has_flags)):
        purpose = f"Then let those warnings through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))


def needs_demotion(lane: LaneView) -> bool:
    """Whether the generated file must let budgeted warnings through -Werror."""
    return bool(lane.check.configs.debt) and _has_werror(lane)


def _has_werror(lane: LaneView) -> bool:
    snapshot = lane.verdict.snapshot
    return (
        snapshot.has_werror
        or any(site.is_fatal for site in snapshot.sites)
        or lane.invocation.generated.demotes_budgeted
    )


def _may_have_fixits(lane: LaneView, result: FlagResult) -> bool:
    """A fix-it that is one of several choices does not count: naming its flag would choose without asking."""
    if any(site.has_own_fixit for site in result.suspects):
        return True
    # A log may show no fix-its at all, so a flag that came with the new compiler is worth a try.
    is_from_log = bool(lane.invocation.given.logs) and not lane.verdict.snapshot.lists_every_unit
    return is_from_log and result.cause == NEW_FLAG and not is_likely_bug(result.flag)


def _list_sites(view: CheckView, lane: LaneView, flags: Sequence[str]) -> Step:
    purpose = f"List every site in {lane.config}" if view.has_several_lanes else "List every site"
    options = repeated("--flag", flags[:_MOST_FLAGS_NAMED])
    if target := view.check.options.target:
        options += ["--target", target]
    return Step(purpose, lane.invocation.on_input("parse", *options))


def _raise_budget(view: CheckView, over: dict[LaneView, list[FlagResult]]) -> Step:
    excess: dict[str, int] = {}
    for result in (result for results in over.values() for result in results):
        excess[result.flag] = max(result.excess, excess.get(result.flag, 0))
    accepts = repeated("--accept", excess) if len(excess) <= _MOST_FLAGS_NAMED else ["--accept-all"]
    flags = next(iter(excess)) if len(excess) == 1 else count(len(excess), "flag")
    reason = f"keep {count(sum(excess.values()), 'more site')} of {flags}"
    update = update_command(view, list(over), *accepts, "--no-lower", "--reason", reason)
    return Step("Fix the code, or raise the budget (with your own reason)", update)
