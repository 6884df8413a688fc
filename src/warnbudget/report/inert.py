"""Keeping text from a log from acting as a command to the CI runner that reads our output."""

import re

# CI runners obey these in any output: GitHub's `::` at the start of a line, the others anywhere.
HASH_COMMAND = re.compile(r"##(?=\[|vso\[|teamcity\[)")
_COMMAND = re.compile(rf"^\s*:(?=:)|{HASH_COMMAND.pattern}", re.M)


def inert(text: str) -> str:
    return _COMMAND.sub(r"\g<0> ", text)
