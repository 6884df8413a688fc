"""What the CI formats need of a site: a file to hang it on, and a name that outlives a line shift."""

import hashlib
from collections import Counter
from typing import NamedTuple

from warnbudget.model.site import Site, SiteKey
from warnbudget.report.views.gate import Gate
from warnbudget.support.paths import is_absolute, is_file
from warnbudget.support.words import clip, printable

_MOST_MESSAGE_CHARS = 380


class Anchor(NamedTuple):
    path: str
    line: int
    column: int | None
    message: str


def anchor(site: Site, gate: Gate) -> Anchor:
    """A site outside the repository hangs on the budget file, with its own place in the message."""
    if site.path and is_file(site.path) and not is_absolute(site.path):
        return Anchor(site.path, site.line or 1, site.column or None, _text(site.message or site.label))
    return Anchor(gate.invocation.budget_path, 1, None, _text(str(site) or site.label))


def fingerprints(gate: Gate) -> dict[SiteKey, str]:
    """From the flag, the file and the code, with a count to tell copies apart."""
    copies: Counter[str] = Counter()
    found = {}
    for result in gate.verdict.flags:
        for site in result.sites:
            identity = ascii((site.label, site.path, "".join((site.source or site.message).split())))
            copies[identity] += 1
            found[site.key] = hashlib.sha256(f"{identity} {copies[identity]}".encode()).hexdigest()[:32]
    return found


def _text(message: str) -> str:
    return printable(clip(message, _MOST_MESSAGE_CHARS))
