"""A macro for an attribute that one compiler asks for and another rejects."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from warnbudget.edits.change import Change

_ATTRIBUTE = re.compile(rb"\[\[((?:\w+::)?\w+)\]\]")


class Macro(NamedTuple):
    attribute: str
    name: str

    @property
    def lines(self) -> list[str]:
        """The test is nested, since a compiler without __has_cpp_attribute cannot parse its use."""
        return [
            "#if defined(__cplusplus) && defined(__has_cpp_attribute)",
            f"#if __has_cpp_attribute({self.attribute})",
            f"#define {self.name} [[{self.attribute}]]",
            "#endif",
            "#endif",
            f"#ifndef {self.name}",
            f"#define {self.name}",
            "#endif",
        ]


def inserted_by(change: Change) -> list[str]:
    texts = (splice.text for splice in change.splices if splice.start == splice.end)
    return [found.decode() for text in texts for found in _ATTRIBUTE.findall(text)]


def macros_for(refused: Iterable[Change], project: str) -> tuple[Macro, ...]:
    """One for each attribute that these changes insert."""
    attributes = sorted({each for change in refused for each in inserted_by(change)})
    prefix = "_".join(re.findall(r"[A-Za-z][A-Za-z0-9]*", project)) or "project"
    return tuple(Macro(each, f"{prefix}_{each.rpartition(':')[2]}".upper()) for each in attributes)
