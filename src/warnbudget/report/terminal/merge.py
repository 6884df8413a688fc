"""What `merge` did."""

import shlex

from warnbudget.commands.merge import Resolution
from warnbudget.project.warnings.inputs import Input
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.advice.after_saving import after_merge
from warnbudget.report.views.invocation import Invocation, command
from warnbudget.support.words import listing


def render(resolution: Resolution, budget_option: str | None) -> str:
    out = Screen()
    name, regenerated = str(resolution.path), resolution.regenerated
    add = shlex.join(["git", "add", name, *regenerated])
    if resolution.obstacle:
        out.prose(f"A conflict remains in {name}. {resolution.obstacle}")
        again = command("merge", *(["-b", budget_option] if budget_option else []))
        out.steps([("Settle it by hand. Then check the result, and update the generated files", again)])
        return out.text()
    done = f"Merged {name}" if resolution.had_conflict else f"{name} has no conflict"
    if regenerated:
        done += f". Wrote {listing(regenerated)} again"
    out.line(f"{done}. Next: {add}" if resolution.needs_staging else done)
    if resolution.project and resolution.has_stale_file:
        out.steps([after_merge(Invocation(Input(), resolution.project, budget_option))])
    return out.text()


def render_for_git(resolution: Resolution) -> str:
    """A merge driver works on git's temporary file, whose name would say nothing."""
    out = Screen()
    out.prose(
        f"A conflict remains in the budget. {resolution.obstacle}"
        if resolution.obstacle
        else "Merged the budget"
    )
    return out.text()
