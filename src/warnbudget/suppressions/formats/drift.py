"""Comparing a generated file on disk with what the budget gives today."""

import re

from warnbudget.suppressions.formats.interface import OutputFormat
from warnbudget.suppressions.formats.probing import TEMPLATE_LINE

_CONFLICT_MARKER = r"(?:<{7}|={7}|>{7}|\|{7}).*"


def as_text(data: bytes) -> str:
    """git may check a file out with CRLF, and an editor may add a byte order mark."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def has_same_effect(old: str, new: str, output_format: OutputFormat) -> bool:
    """Whether a build would get the same suppressions from both texts. Comments and reasons do not count."""
    old_lines, new_lines = _code(old, output_format), _code(new, output_format)
    if output_format.from_budget and TEMPLATE_LINE not in old.split("\n") and is_ours(old, output_format):
        # Another release wrote it. Its template still works, so only the suppressions have to agree.
        matters = re.compile(f"{output_format.from_budget}|{_CONFLICT_MARKER}").fullmatch
        return list(filter(matters, old_lines)) == list(filter(matters, new_lines))
    return old_lines == new_lines


def is_ours(text: str, output_format: OutputFormat) -> bool:
    """Whether `suppress` wrote this text in this format. A merge may have left conflict markers in it."""
    unmarked = re.sub(rf"(?m)^{_CONFLICT_MARKER}\n", "", text)
    return re.match(output_format.signature, unmarked) is not None


def _code(text: str, output_format: OutputFormat) -> list[str]:
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if line and not re.fullmatch(output_format.comment, line)]
