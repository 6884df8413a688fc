"""What the CI formats need of a site: a file to hang it on, and a name that outlives a line shift."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from warnbudget.model.site import SiteKey
from warnbudget.report.views.findings import Finding
from warnbudget.support.paths import is_absolute, is_file
from warnbudget.support.words import clip, printable

_MOST_MESSAGE_CHARS = 380


class Anchor(NamedTuple):
    path: str
    line: int
    column: int | None
    message: str


def anchor(finding: Finding) -> Anchor:
    """A site outside the repository hangs on the budget file, with its own place in the message."""
    site = finding.site
    if site.path and is_file(site.path) and not is_absolute(site.path) and not site.path.startswith("../"):
        return Anchor(site.path, site.line or 1, site.column or None, _text(site.message, finding))
    return Anchor(finding.gates[0].invocation.budget_path, 1, None, _text(str(site), finding))


def fingerprints(findings: Iterable[Finding]) -> dict[SiteKey, str]:
    """From the flag, the file and the code, with a count to tell copies apart."""
    copies: Counter[str] = Counter()
    found = {}
    for site in sorted((finding.site for finding in findings), key=lambda site: site.key):
        identity = ascii((site.label, site.path, "".join((site.source or site.message).split())))
        copies[identity] += 1
        found[site.key] = hashlib.sha256(f"{identity} {copies[identity]}".encode()).hexdigest()[:32]
    return found


def _text(message: str, finding: Finding) -> str:
    lanes = finding.lanes
    return printable(clip(message or finding.site.label, _MOST_MESSAGE_CHARS)) + (lanes and f" (in {lanes})")
