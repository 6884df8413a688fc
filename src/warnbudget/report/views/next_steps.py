"""What to suggest next, after `check` and `audit`.

Every command must work when it is pasted, and must leave the other lanes as they are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from warnbudget.model.flags import is_flag
from warnbudget.model.problem import Kind
from warnbudget.report.views.invocation import Invocation, Step, repeated
from warnbudget.report.views.lane import LaneView
from warnbudget.support.words import count
from warnbudget.verdict import model
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import FlagResult

if TYPE_CHECKING:
    from warnbudget.report.views.check import CheckView
    from warnbudget.verdict.compare.audit import Audit

_EXTENSION = timedelta(days=90)
_MOST_FLAGS_NAMED = 5


def after_check(view: "CheckView") -> list[Step]:
    """A command that several lanes need is listed once."""
    over = [lane for lane in view.lanes if lane.verdict.over and not lane.is_from_other_compiler]
    moved = [lane for lane in over if _bump_arguments(lane) is not None]
    steps = list(_for_the_code(view, over))
    for lane in view.lanes:
        own = _for_one_lane(view, lane, has_advice=lane in over, is_bumped=lane in moved)
        steps += [
            Step(lane.named(step.purpose), step.command) if view.has_several_lanes else step for step in own
        ]
    steps += _for_slack(view)
    steps += _for_drifted_files(view)
    steps += _bump(view, moved)
    if not steps and not view.worst.passes:
        steps = [Step("List the sites", view.worst.invocation.on_input("parse"))]
    first_of_each = {step.command: step for step in reversed(steps)}
    return [step for step in steps if first_of_each[step.command] is step]


def after_audit(audit: "Audit", invocation: Invocation) -> list[Step]:
    invocation = replace(invocation, source=next((site.unit or site.path for site in audit.new_sites), None))
    if audit.new.failed and not audit.new.lists_every_unit:
        return [invocation.full_count(another_compiler=True)]
    steps = list(invocation.fixing({site.label for site in audit.new_sites if site.has_own_fixit}, audit.new))
    grown = [change.flag for change in audit.flags if change.cause in (model.NEW_FLAG, model.WIDENED)]
    if (
        grown
        and invocation.path
        and invocation.given.has_folder
        and invocation.executable
        and audit.new.compiler
    ):
        bump = invocation.on_build(
            "bump", invocation.executable, "--reason", f"move to {audit.new.compiler.name}"
        )
        return [*steps, Step("Move the budget to the new compiler", bump)]
    # `suppress` leaves out likely bugs by itself, but it cannot see what the audit found to be regrouped.
    regrouped = {new.label for _, new in audit.regrouped}
    keep = {*regrouped, *invocation.project.configs.debt}
    if noise := [flag for flag in grown if is_flag(flag) and flag not in keep and not is_likely_bug(flag)]:
        options = (*repeated("--flag", noise if regrouped else ()), "--format", invocation.generated.syntax)
        steps.append(Step("Propose suppressions for the noise", invocation.on_input("suppress", *options)))
    return steps


def lock_in(view: "CheckView") -> str | None:
    """For a pass that is below its budget: a short command that lowers the budget."""
    lanes = [lane for lane in view.lanes if lane.slack]
    if (
        view.status != model.PASS
        or not lanes
        or any(lane.verdict.over or not lane.can_update for lane in lanes)
    ):
        return None
    given = lanes[0].invocation.given
    has_one_log = len(given.names) == 1 and not lanes[0].invocation.read_a_pipe
    return _update(view, lanes) if given.has_folder or has_one_log else "warnbudget update LOG"


def how_to_record_compiler(lane: LaneView) -> str | None:
    """A new compiler that adds no warning passes, so no failing screen would say how to record it."""
    compiler, configs = lane.verdict.snapshot.main_compiler, lane.check.configs
    known = {config.compiler.name for config in configs if config.compiler}
    if compiler is None or compiler.name in known or not lane.can_accept:
        return None
    if lane.invocation.given.has_folder and (arguments := _bump_arguments(lane)) is not None:
        return f"`{lane.invocation.on_build('bump', *arguments)}` moves the budget to {compiler.name}"
    return f"`init --config {configs.name_for(compiler)}` on it gives {compiler.name} a lane of its own"


def _for_one_lane(view: "CheckView", lane: LaneView, has_advice: bool, is_bumped: bool) -> list[Step]:
    if lane.passes and not lane.verdict.over:
        return []
    if lane.is_from_other_compiler and lane.verdict.over:
        steps = list(_for_the_wrong_config(lane))
    else:
        steps = [*_fix(lane, lane.verdict.blamed_on_compiler), *(() if is_bumped else _for_a_log(view, lane))]
    steps += _for_expired_dates(lane)
    return [*steps, *_for_incomplete_input(lane, has_advice or bool(steps))]


def _update(view: "CheckView", lanes: Sequence[LaneView], *options: str) -> str:
    """One `update` for all these lanes."""
    if view.has_every_lane_here and len(lanes) == len(view.lanes):
        return lanes[0].invocation.on_lanes("update", [], *options)
    if len(lanes) == 1:
        return lanes[0].invocation.on_input("update", *options)
    return lanes[0].invocation.on_lanes(
        "update", [(lane.config, lane.invocation) for lane in lanes], *options
    )


def _for_the_code(view: "CheckView", over: Sequence[LaneView]) -> Iterator[Step]:
    """For flags that are over although the compiler is not to blame."""
    by_lane: dict[LaneView, list[FlagResult]] = {}
    for lane in over:
        for result in lane.failing:
            if result.flag in lane.verdict.blamed_on_compiler:
                continue
            if len(lane.verdict.budget.silenced(result.suspects)) == len(result.suspects) > 0:
                hook = lane.invocation.hook
                purpose = (
                    f"The build lacks the budget's suppressions. Write them{hook}, and configure it again"
                )
                yield Step(purpose, lane.invocation.generate(lane.needs_demotion, remember=True))
            else:
                by_lane.setdefault(lane, []).append(result)
    for index, (lane, results) in enumerate(by_lane.items()):
        flags, config = [result.flag for result in results], lane.verdict.budget
        # `parse` takes no config, so it would compile without the config's executable and environment.
        if index == 0 and not (lane.invocation.given.has_folder and (config.executable or config.env)):
            purpose = f"List every site in {lane.config}" if view.has_several_lanes else "List every site"
            yield Step(
                purpose, lane.invocation.on_input("parse", *repeated("--flag", flags[:_MOST_FLAGS_NAMED]))
            )
        yield from _fix(lane, flags)
    if lanes := [lane for lane in by_lane if lane.can_raise and not lane.verdict.another_compiler]:
        excess = {result.flag: result.excess for lane in lanes for result in by_lane[lane]}
        accepts = repeated("--accept", excess) if len(excess) <= _MOST_FLAGS_NAMED else ["--accept-all"]
        of_what = next(iter(excess)) if len(excess) == 1 else count(len(excess), "flag")
        options = (
            *accepts,
            "--no-lower",
            "--reason",
            f"keep {count(sum(excess.values()), 'more site')} of {of_what}",
        )
        yield Step("Fix the code, or raise the budget (with your own reason)", _update(view, lanes, *options))
        for lane in lanes:
            yield from _demote(lane)


def _bump_arguments(lane: LaneView) -> list[str] | None:
    """None if the compiler is the same, or if `bump` would have no way to compile with the new one."""
    verdict, invocation = lane.verdict, lane.invocation
    compiler = verdict.snapshot.compiler
    has_moved = lane.versions or (verdict.another_compiler and not lane.is_from_other_compiler)
    if not (has_moved and compiler and verdict.budget.compiler and invocation.build):
        return None
    if invocation.given.has_folder and not lane.can_accept:
        return None
    if not (invocation.given.has_folder or invocation.executable or invocation.folder_has_compiler):
        return None
    version = f" {lane.versions[1]}" if lane.versions else ""
    return [*filter(None, [invocation.executable]), "--reason", f"move to {compiler.name}{version}"]


def _bump(view: "CheckView", lanes: Sequence[LaneView]) -> Iterator[Step]:
    silence = repeated("--silence", view.noise)
    for lane in lanes:
        invocation, arguments = lane.invocation, _bump_arguments(lane) or []
        old, new = lane.verdict.budget.compiler, lane.verdict.snapshot.compiler
        assert old is not None and new is not None
        if (
            not view.has_every_lane_here
            and lane.needs_name
            and (view.has_several_lanes or invocation.given.config)
        ):
            arguments += ["--config", lane.config]
        if silence and lane.verdict.proposed:
            purpose = f"To move to {new.name} and silence the noise"
            yield Step(purpose, invocation.on_build("bump", *arguments, *silence))
        purpose = f"To move to {new.name} and give what is new a budget"
        if lane.versions:
            purpose = "If the new compiler version caused it, record that version"
        elif invocation.executable:
            purpose += f" (--add keeps a lane for {old.name})"
        yield Step(purpose, invocation.on_build("bump", *arguments))


def _for_a_log(view: "CheckView", lane: LaneView) -> Iterator[Step]:
    """A new compiler's warnings, where `bump` cannot be used."""
    verdict, invocation, configs = lane.verdict, lane.invocation, lane.check.configs
    old, new = verdict.budget.compiler, verdict.snapshot.compiler
    reason = f"move to {new.name}" if new else "compiler bump"
    is_renamed = old is not None and new is not None and old.name != new.name
    where = ""
    if new and is_renamed:
        where = f", and move the budget to {new.name}" if configs.version == 1 else ", in a new lane"
    if noise := set(view.noise).intersection(verdict.blamed_on_compiler):
        # `suppress` itself never silences a likely bug or a counted site unless --flag names it.
        only = " only" if len(noise) < len(verdict.blamed_on_compiler) else ""
        file = invocation.generating(lane.needs_demotion, remember=True)
        suppress = invocation.on_input("suppress", "--save", "--reason", reason, *file)
        yield Step(f"Silence{only} the noise{where}{invocation.hook}", suppress)
    elif verdict.fatal_debt:
        purpose = f"Budgeted warnings failed the compile. Let them through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))
    if not (verdict.blamed_on_compiler and lane.can_accept):
        return
    yield Step(
        f"Give what is new a budget{where}", invocation.on_input("update", "--accept-new", "--reason", reason)
    )
    if old and new and is_renamed and configs.version == 1:
        yield Step(
            f"Or keep a lane for {old.name} too",
            invocation.on_input("init", "--config", configs.name_for(new)),
        )
    yield from _demote(lane)


def _for_the_wrong_config(lane: LaneView) -> Iterator[Step]:
    """The config's numbers are another compiler's, so no suggestion changes them."""
    invocation, compiler, configs = lane.invocation, lane.verdict.snapshot.main_compiler, lane.check.configs
    assert compiler is not None
    own = [config for config in configs if config.compiler and config.compiler.name == compiler.name]
    if invocation.given.from_budget:
        return  # The folder is configured for the wrong compiler, which a remark says.
    if own:
        yield Step(
            f"{compiler.name} has a config of its own",
            invocation.on_input("check", "--config", own[0].config),
        )
    elif not lane.proof.of_the_input:
        purpose = f"The budget is for another compiler. Give {compiler.name} a lane of its own"
        yield Step(purpose, invocation.on_input("init", "--config", configs.name_for(compiler)))
        yield from _demote(lane)


def _fix(lane: LaneView, flags: Sequence[str]) -> Iterator[Step]:
    """A survey shows every fix-it. A log may show none, so a new compiler's flags are worth a try anyway.

    A flag whose fix-its are all choices is left out, because naming it would pick one without asking.
    """
    sites, blamed = lane.verdict.snapshot.by_flag(), lane.verdict.blamed_on_compiler
    fixable = {site.label for site in lane.fixable}
    fixable.update(
        flag
        for flag in blamed
        if lane.invocation.given.logs or any(site.has_own_fixit for site in sites.get(flag, ()))
    )
    yield from lane.invocation.fixing(
        list(filter(is_flag, fixable.intersection(flags))), lane.verdict.snapshot
    )


def _demote(lane: LaneView) -> Iterator[Step]:
    """After a raise under -Werror, unless the generated file will already let these flags through."""
    invocation, debt = lane.invocation, lane.check.configs.debt
    file = invocation.generated
    has_them = all(result.flag in debt and not result.broke_the_build for result in lane.verdict.over)
    if lane.has_werror and not (file.demotes_budgeted and (file.is_remembered or has_them)):
        purpose = f"Then let that debt through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))


def _for_expired_dates(lane: LaneView) -> Iterator[Step]:
    invocation, today = lane.invocation, lane.check.today
    for flag, _ in lane.verdict.expired[:1]:
        entry = lane.verdict.budget.flags.get(flag)
        is_allowance = entry and entry.expires and entry.expires < today
        if is_allowance and lane.can_update:
            reason = f"{_EXTENSION.days} more days for {count(len(lane.flags[flag].sites), 'site')} of {flag}"
            options = (
                "--accept",
                flag,
                "--no-lower",
                "--reason",
                reason,
                "--expires",
                str(today + _EXTENSION),
            )
            yield Step("Fix the sites, or set a new date", invocation.on_input("update", *options))
        elif invocation.build and not is_allowance:
            yield Step(
                "Delete the entry or set a new date. To see if it is still needed",
                invocation.on_build("prune"),
            )
        else:
            yield Step("Delete the entry or set a new date. To see it", invocation.on_budget("explain", flag))


def _for_slack(view: "CheckView") -> Iterator[Step]:
    if lanes := [lane for lane in view.lanes if lane.verdict.slack_failures and lane.can_update]:
        yield Step("Lower the budget", _update(view, lanes))


def _for_drifted_files(view: "CheckView") -> Iterator[Step]:
    project = view.check.project
    for entry in view.drifted:
        demoting = ["--demote-budgeted"] if entry.demote_budgeted else []
        options = (*demoting, "--format", entry.format, "-o", project.as_typed(entry.path))
        yield Step(f"Write {entry.path} again", view.worst.invocation.on_budget("suppress", *options))


def _for_incomplete_input(lane: LaneView, has_advice: bool) -> Iterator[Step]:
    verdict, invocation = lane.verdict, lane.invocation
    kinds = {problem.kind for problem in verdict.incomplete_because}
    placed = lane.result.novelty.placed if lane.result.novelty else None
    if placed:
        yield Step("Check again, with the paths placed", replace(invocation, given=placed).on_input("check"))
    elif Kind.STALE_DATABASE in kinds:
        yield Step(
            "Let the build tool bring its commands up to date", invocation.on_build("check", "--refresh")
        )
    elif Kind.KILLED in kinds and invocation.given.has_folder:
        yield Step("Free some memory, and compile one file at a time", invocation.on_build("check", "-j1"))
    elif kinds == {Kind.TURNED_OFF} and not verdict.another_compiler:
        accepts = repeated("--accept-off", sorted(lane.proof.turned_off))
        if lane.proof.missing_gpu_targets:
            accepts = ["--accept-targets"]
        yield Step(
            "Turn them on again, or say that it is on purpose",
            invocation.on_input("update", *accepts, "--no-lower"),
        )
    elif kinds == {Kind.TOO_FEW_UNITS} and verdict.snapshot.lists_every_unit and not verdict.another_compiler:
        yield Step(
            "If those files left the build on purpose", invocation.on_input("update", "--accept-units")
        )
    # After a survey, another would only fail in the same way.
    elif kinds and (verdict.snapshot.failed or invocation.build) and not verdict.snapshot.lists_every_unit:
        if _bump_arguments(lane) is None:  # `bump` counts everything by itself.
            yield invocation.full_count(verdict.another_compiler)
    elif kinds and not has_advice:
        purpose = "Check the whole of a build that compiles, or see how this one was read"
        yield Step(purpose, invocation.on_input("check", "-v"))
