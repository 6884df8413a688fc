"""Sites as a compiler prints them, for an editor's error list."""

from collections.abc import Iterable
from dataclasses import replace

from warnbudget.model.site import Diagnostic, Site
from warnbudget.project.project import Project
from warnbudget.report.inert import inert
from warnbudget.support.words import printable


def lines(diagnostics: Iterable[Diagnostic], project: Project) -> str:
    """A site is a warning, and anything else is an error."""
    return "".join(
        line(diagnostic, "warning" if isinstance(diagnostic, Site) else "error", project)
        for diagnostic in diagnostics
    )


def line(diagnostic: Diagnostic, severity: str, project: Project) -> str:
    text = f"{severity}: {diagnostic.message}"
    if diagnostic.path:
        # An editor opens the path from its own working directory.
        file = project.repository.on_disk(diagnostic.path)
        typed = replace(diagnostic, path=project.as_typed(file)) if file else diagnostic
        text = f"{typed.location}: {text}"
    if isinstance(diagnostic, Site) and diagnostic.flag:
        text += f" [{diagnostic.flag}]"
    return inert(printable(text)) + "\n"
