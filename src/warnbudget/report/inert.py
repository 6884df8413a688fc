"""A CI runner obeys commands such as `::error::` in any output. Text from a log must not act as one."""

import re

# GitHub's `::` counts at the start of a line. Azure's, TeamCity's and GitHub's older `##[` count anywhere.
HASH_COMMAND = re.compile(r"##(?=\[|vso\[|teamcity\[)")
_COMMAND = re.compile(rf"^\s*:(?=:)|{HASH_COMMAND.pattern}", re.M)


def inert(text: str) -> str:
    """The text with a space inside each such command: `::error::` becomes `: :error::`."""
    return _COMMAND.sub(r"\g<0> ", text)
