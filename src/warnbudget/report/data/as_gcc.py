"""Sites as a compiler prints them, for an editor's error list."""

from collections.abc import Iterable
from dataclasses import replace

from warnbudget.model.site import Diagnostic, Site
from warnbudget.report.inert import inert
from warnbudget.support.words import printable
from warnbudget.vcs.repository import Repository


def lines(diagnostics: Iterable[Diagnostic], repository: Repository) -> str:
    """A site is a warning, and anything else an error."""
    return inert("".join(f"{printable(_line(each, repository))}\n" for each in diagnostics))


def _line(each: Diagnostic, repository: Repository) -> str:
    place = f"{replace(each, path=repository.from_here(each.path)).location}: " if each.path else ""
    if isinstance(each, Site):
        return f"{place}warning: {each.message}" + (f" [{each.flag}]" if each.flag else "")
    return f"{place}error: {each.message}"
