"""What `merge` did."""

import shlex

from warnbudget.report.terminal.screen import Screen
from warnbudget.workflows.merge import Resolution


def render(resolution: Resolution, as_driver: bool) -> str:
    """A driver works on git's temporary file, whose name would tell the user nothing."""
    out = Screen()
    name = "the budget" if as_driver else str(resolution.path)
    add = f"git add {shlex.quote(name)}"
    if resolution.obstacle:
        out.prose(f"A conflict remains in {name}. {resolution.obstacle}")
        if not as_driver:
            out.steps([("Once you have settled it by hand", add)])
    elif not resolution.had_conflict:
        out.line(f"{name} has no conflict")
    else:
        out.line(f"Merged {name}" + ("" if as_driver else f". Next: {add}"))
    return out.text()
