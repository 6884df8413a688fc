"""What to suggest when the input is from another compiler than the budget's."""

from collections.abc import Iterator

from warnbudget.report.views.advice import for_sites
from warnbudget.report.views.advice.lane_commands import can_accept_new, needs_no_input
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.report.views.invocation import Step, repeated


def may_bump(lane: LaneView) -> bool:
    """Whether the compiler has changed, and `bump` has a build folder that may have the new one."""
    verdict, invocation = lane.verdict, lane.invocation
    is_newer = verdict.another_compiler and not lane.has_wrong_compiler
    # Another build of the same release may be to blame too, unless the change is known to have added sites.
    may_be_version = lane.versions is not None and not lane.new_sites
    if not ((is_newer or may_be_version) and verdict.snapshot.compiler and verdict.budget.compiler):
        return False
    if invocation.given.has_folder:
        return can_accept_new(lane) and not lane.proof.missing_gpu_targets
    # After a log the folder is only a guess, unless the budget names it. It could be another lane's.
    is_this_lanes_folder = invocation.build.config == lane.config or not lane.needs_name
    return is_this_lanes_folder and invocation.build.may_have_compiler


def can_bump(lane: LaneView) -> bool:
    """Whether `bump` is sure to find the new compiler. The name of a wrapper such as hipcc does not tell."""
    return may_bump(lane) and lane.invocation.build.has_compiler is True


def bump(view: CheckView, lane: LaneView) -> Iterator[Step]:
    invocation, arguments = lane.invocation, _bump_arguments(lane)
    if lane.needs_name and not needs_no_input(view):
        arguments += ["--config", lane.config]
    if not can_bump(lane):
        purpose = (
            f"Or, if {invocation.build.folder} has the new compiler, move the budget to it in one command"
        )
        yield Step(purpose, invocation.on_build("bump", *arguments))
        return
    if lane.verdict.budget.build and invocation.given.has_folder and invocation.build.config is None:
        purpose = f"Keep {lane.config} as it is, and give {invocation.build.folder} a lane of its own"
        yield Step(purpose, invocation.on_build("bump", *arguments, "--add"))
    if view.noise and lane.verdict.proposed:
        silence = invocation.on_build("bump", *arguments, *repeated("--silence", view.noise))
        yield Step("Move to the new compiler, and silence the noise", silence)
    purpose = "Move to the new compiler, and give every new warning a budget"
    if lane.versions:
        purpose = "If the new compiler version caused it, record that version"
    elif invocation.build.executable:
        purpose += " (with --add, the old compiler keeps its lane)"
    yield Step(purpose, invocation.on_build("bump", *arguments))


def without_bump(view: CheckView, lane: LaneView) -> Iterator[Step]:
    """For a new compiler's warnings in a log, where there may be no build folder for `bump` to compile."""
    verdict, invocation, configs = lane.verdict, lane.invocation, lane.check.configs
    old, new = verdict.budget.compiler, verdict.snapshot.compiler
    reason = f"move to {new.name}" if new else "compiler bump"
    has_new_name = old is not None and new is not None and old.name != new.name
    where = ""
    if new and has_new_name:
        where = f", and move the budget to {new.name}" if configs.version == 1 else ", in a new lane"
    if noise := set(view.noise).intersection(verdict.blamed_on_compiler):
        # `suppress` itself never silences a likely bug or a counted site unless --flag names it.
        only = " only" if len(noise) < len(verdict.blamed_on_compiler) else ""
        file = invocation.generating(for_sites.needs_demotion(lane), remember=True)
        suppress = invocation.on_input("suppress", "--save", "--reason", reason, *file)
        yield Step(f"Silence{only} the noise{where}{invocation.hook}", suppress)
    elif verdict.fatal_debt:
        purpose = f"Budgeted warnings failed the compile. Let them through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))
    if not (verdict.blamed_on_compiler and can_accept_new(lane)):
        return
    update = invocation.on_input("update", "--accept-new", "--reason", reason)
    yield Step(f"Give every new warning a budget{where}", update)
    if old and new and has_new_name and configs.version == 1:
        init = invocation.on_input("init", "--config", configs.name_for(new))
        yield Step(f"Or keep a lane for {old.name} too", init)
    yield from for_sites.demote(lane)


def wrong_compiler(lane: LaneView) -> Iterator[Step]:
    """The config's numbers are another compiler's, so no suggestion changes them."""
    invocation, compiler, configs = lane.invocation, lane.verdict.snapshot.main_compiler, lane.check.configs
    assert compiler is not None
    if invocation.given.from_budget:
        return  # The lane's own folder is configured for the wrong compiler, so no command of ours helps.
    if own := [config for config in configs if config.compiler and config.compiler.name == compiler.name]:
        check = invocation.on_input("check", "--config", own[0].config)
        yield Step(f"{compiler.name} has a config of its own", check)
    elif not lane.proof.of_the_input:
        purpose = f"The budget is for another compiler. Give {compiler.name} a lane of its own"
        yield Step(purpose, invocation.on_input("init", "--config", configs.name_for(compiler)))
        yield from for_sites.demote(lane)


def how_to_record(lane: LaneView) -> str | None:
    """A new compiler that adds no warning passes, so a remark must say how to record it."""
    compiler, configs = lane.verdict.snapshot.main_compiler, lane.check.configs
    known = {config.compiler.name for config in configs if config.compiler}
    if compiler is None or compiler.name in known or not can_accept_new(lane):
        return None
    if lane.invocation.given.has_folder and can_bump(lane):
        command = lane.invocation.on_build("bump", *_bump_arguments(lane))
        return f"`{command}` moves the budget to {compiler.name}"
    return f"`init --config {configs.name_for(compiler)}` on it gives {compiler.name} a lane of its own"


def _bump_arguments(lane: LaneView) -> list[str]:
    assert lane.verdict.snapshot.compiler is not None
    target = f"version {lane.versions[1]}" if lane.versions else lane.verdict.snapshot.compiler.name
    executable = [lane.invocation.build.executable] if lane.invocation.build.executable else []
    return [*executable, "--reason", f"move to {target}"]
