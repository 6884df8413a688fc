"""Values that a user types both in a budget file and on the command line."""

import re
from datetime import date

from warnbudget.model.snapshot import CONFIG_NAME
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_absolute, normalize
from warnbudget.support.words import clip

# The stand-ins for a reason that screens and docs print, and that a user may paste unchanged.
_PLACEHOLDER = re.compile(r"\W*(?:(?i:say why|reason here)|TEXT|REASON|TODO|TBD|<[^<>]*>)?\W*")


def config_name(text: str) -> str:
    if not CONFIG_NAME.fullmatch(text):
        raise WarnbudgetError(
            f"'{clip(text, 70)}' cannot name a config. Use up to 64 letters, digits and . _ + -, "
            "starting with a letter or a digit, as in gcc-debug."
        )
    return text


def parse_date(text: str) -> date | None:
    found = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]00:00(?::00)?Z?)?", text.strip())
    try:
        return found and date(*map(int, found.groups()))
    except ValueError:
        return None


def real_reason(text: str) -> str:
    """The reason, unless it is empty or a placeholder such as "say why", "TEXT" or "<reason>"."""
    if _PLACEHOLDER.fullmatch(text):
        raise WarnbudgetError(
            f"--reason '{clip(text, 60)}' is a placeholder. Reviewers read the reason in the budget, so "
            'write your own, as in --reason "LLVM 23, cleanup in ticket 4711".'
        )
    return text


def generated_path(text: str) -> str:
    """A path for `generate`. Commands write that file, so it must be one of the project's own."""
    path = normalize(text)
    folders = path.lower().split("/")
    if is_absolute(path) or path == "." or ".." in folders or ".git" in folders:
        raise WarnbudgetError(
            f"'{clip(text, 70)}' cannot be a generated file. Name a file inside the project, "
            "from its root, as in cmake/suppressions.cmake."
        )
    return path
