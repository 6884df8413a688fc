"""What CI services need to mark a line: a path from the top of the repository, and a stable fingerprint."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warnbudget.model.site import SiteKey
from warnbudget.report.views.check.findings import Finding
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import clip, printable

_MOST_MESSAGE_CHARS = 380


class Annotation(NamedTuple):
    path: str
    line: int
    column: int | None
    message: str


class BudgetNote(NamedTuple):
    """Something to say about the budget file and not about a site."""

    # "budget-failure", "budget-loosened" or "budget-lowered".
    rule: str
    message: str
    fails: bool = False

    @property
    def is_progress(self) -> bool:
        return self.rule == "budget-lowered"

    @property
    def fingerprint(self) -> str:
        return _digest(ascii(self.message))


def annotation(finding: Finding, view: CheckView) -> Annotation:
    """A site outside the repository is put on the budget file, with its own place in the message."""
    site = finding.site
    if path := view.repository.in_repository(site.path):
        return Annotation(path, site.line or 1, site.column or None, _message(site.message, finding))
    return Annotation(budget_file(view), 1, None, _message(str(site), finding))


def budget_file(view: CheckView) -> str:
    return view.repository.in_repository(view.budget_in_repository) or view.budget_name


def budget_notes(view: CheckView) -> Iterator[BudgetNote]:
    for failure in view.budget_failures:
        yield BudgetNote("budget-failure", f"{failure.title}: {failure.text}", fails=True)
    for text in view.loosened:
        yield BudgetNote("budget-loosened", f"This change loosens the budget: {text}")
    for text in view.lowered:
        yield BudgetNote("budget-lowered", f"This change lowers the budget: {text}")


def fingerprints(findings: Iterable[Finding]) -> dict[SiteKey, str]:
    """Each is made from the flag, the file and the line's code, so it stays when the line moves.

    Sites that have all three in common are numbered.
    """
    copies: Counter[str] = Counter()
    found = {}
    for site in sorted((finding.site for finding in findings), key=lambda site: site.key):
        identity = ascii((site.label, site.path, "".join((site.source or site.message).split())))
        copies[identity] += 1
        found[site.key] = _digest(f"{identity} {copies[identity]}")
    return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _message(message: str, finding: Finding) -> str:
    text = printable(clip(message or finding.site.label, _MOST_MESSAGE_CHARS))
    return f"{text} (in {finding.lane_names})" if finding.lane_names else text
