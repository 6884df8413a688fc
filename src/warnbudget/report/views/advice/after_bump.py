"""What to suggest after `bump`."""

from collections.abc import Iterator

from warnbudget.commands.bump import Bump
from warnbudget.report.views.invocation import Step, command, repeated
from warnbudget.verdict.bump_changes import LOWERED, SILENCED
from warnbudget.verdict.model import NEW_FLAG


def after_bump(bump: Bump, budget_option: str | None) -> Iterator[Step]:
    given = bump.lanes[0].given
    budget, roots = repeated("-b", filter(None, [budget_option])), repeated("--root", map(str, given.roots))
    folders = [str(lane.given.build.path) for lane in bump.lanes if lane.given.build]
    on_lanes = [*repeated("-p", [] if given.from_budget else folders), *budget, *roots]
    if bump.refused:
        yield Step("See the sites. Fix or accept them, and bump again", command("check", *on_lanes))
    if bump.refused or not bump.written:
        return
    for lane, folder in zip(bump.lanes, folders, strict=True):
        if bugs := [
            change.flag for change in lane.flags if change.is_likely_bug and change.action != SILENCED
        ]:
            is_recorded = lane.config in bump.before.configs and given.from_budget
            compiler = repeated("--compiler", [] if is_recorded else filter(None, [lane.given.compiler]))
            yield Step(
                "Read the likely bugs",
                command("parse", "-p", folder, *compiler, *repeated("--flag", bugs), *roots),
            )
            break
    fixable = {
        change.flag
        for lane in bump.lanes
        for change in lane.flags
        if change.fixable and change.action not in (SILENCED, LOWERED) and change.cause == NEW_FLAG
    }
    if fixable:
        yield Step(
            "Apply the compiler's fixes", command("fix", *repeated("--flag", sorted(fixable)), *on_lanes)
        )
