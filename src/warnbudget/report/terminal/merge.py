"""What `merge` did."""

import shlex

from warnbudget.commands.merge import Resolution, has_fallen_behind
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.invocation import Invocation


def render(resolution: Resolution, invocation: Invocation | None) -> str:
    """A driver has no invocation. It works on git's temporary file, whose name would say nothing."""
    out = Screen()
    name = str(resolution.path) if invocation else "the budget"
    add = f"git add {shlex.quote(name)}"
    if resolution.obstacle:
        out.prose(f"A conflict remains in {name}. {resolution.obstacle}")
        if invocation:
            out.steps([("Once you have settled it by hand", add)])
        return out.text()
    if resolution.had_conflict:
        out.line(f"Merged {name}" + (f". Next: {add}" if invocation else ""))
    else:
        out.line(f"{name} has no conflict")
    if invocation and has_fallen_behind(invocation.generated, resolution.path):
        generated = invocation.generated.path
        out.steps([(f"{generated} is made from it. Write that again, and add it too", invocation.generate())])
    return out.text()
