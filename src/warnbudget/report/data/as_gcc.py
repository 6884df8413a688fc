"""Sites as a compiler prints them, for an editor's error list."""

from collections.abc import Iterable
from dataclasses import replace

from warnbudget.model.site import Diagnostic, Site
from warnbudget.report.inert import inert
from warnbudget.support.words import printable
from warnbudget.vcs.repository import Repository


def lines(diagnostics: Iterable[Diagnostic], repository: Repository) -> str:
    """A site is a warning, and anything else is an error."""
    return "".join(
        line(diagnostic, "warning" if isinstance(diagnostic, Site) else "error", repository)
        for diagnostic in diagnostics
    )


def line(diagnostic: Diagnostic, severity: str, repository: Repository) -> str:
    text = f"{severity}: {diagnostic.message}"
    if diagnostic.path:
        text = f"{replace(diagnostic, path=repository.from_here(diagnostic.path)).location}: {text}"
    if isinstance(diagnostic, Site) and diagnostic.flag:
        text += f" [{diagnostic.flag}]"
    return inert(printable(text)) + "\n"
