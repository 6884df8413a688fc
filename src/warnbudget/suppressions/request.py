"""What the user asks `suppress` for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import DEMOTE, SILENCE, Suppression
from warnbudget.model.flags import parse_flag
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing
from warnbudget.suppressions.formats.table import FORMATS

PROJECT, DIRECTORY, FILE = "project", "directory", "file"
MODES, SCOPES, LANGUAGES = (SILENCE, DEMOTE), (PROJECT, DIRECTORY, FILE), ("c", "c++")


@dataclass(frozen=True)
class SuppressRequest:
    """Which flags the user wants suppressed, and how."""

    flags: tuple[str, ...] = ()
    everything: bool = False
    # None silences a flag where that is safe, and demotes it otherwise.
    mode: str | None = None
    scope: str = PROJECT
    reason: str | None = None
    expires: date | None = None
    # The format asks each compiler what it knows, so gcc never gets a -Wno-error=x that it would reject.
    probes: bool = False
    # The format has no way to demote a flag.
    only_silences: bool = False

    def noted_in(self, entry: Suppression) -> Suppression:
        """The entry with the reason and the date that the user gave, if any."""
        return replace(entry, reason=self.reason or entry.reason, expires=self.expires or entry.expires)


def checked_request(
    format: str,
    language: str | None,
    flags: Sequence[str],
    everything: bool,
    mode: str | None,
    scope: str | None,
    reason: str | None,
    expires: date | None,
) -> SuppressRequest:
    choices = [
        ("format", format, FORMATS),
        ("language", language, LANGUAGES),
        ("mode", mode, MODES),
        ("scope", scope, SCOPES),
    ]
    for name, value, allowed in choices:
        if value is not None and value not in allowed:
            raise WarnbudgetError(f"--{name} is '{value}', and must be {listing(allowed, 20, 'or')}.")
    output_format = FORMATS[format]
    scope = scope or (FILE if output_format.by_path else PROJECT)
    if mode == DEMOTE and (scope != PROJECT or output_format.by_path):
        raise WarnbudgetError("no compiler can demote by path: --mode demote is for the whole project.")
    named = tuple(map(parse_flag, flags))
    return SuppressRequest(
        named, everything, mode, scope, reason, expires, output_format.probes, output_format.by_path
    )
