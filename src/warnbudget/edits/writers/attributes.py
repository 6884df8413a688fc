"""A macro for an attribute that one compiler asks for and another rejects."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from warnbudget.edits.drafts.change import Change
from warnbudget.model.site import FixIt
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import BOM

COMMENT = "/* This macro is empty on a compiler that lacks the attribute. */"
_ATTRIBUTE = re.compile(rb"\[\[((?:\w+::)?\w+)\]\]")


class Macro(NamedTuple):
    attribute: str
    name: str

    @property
    def lines(self) -> list[str]:
        """The definition. It has two #if lines, as a compiler without __has_cpp_attribute cannot parse it."""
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
    """The attributes that the change adds, such as `clang::lifetimebound`."""
    texts = (splice.text for splice in change.splices if splice.start == splice.end)
    return [found.decode() for text in texts for found in _ATTRIBUTE.findall(text)]


def macros_for(changes: Iterable[Change], project: str, header: SourceFile | None) -> tuple[Macro, ...]:
    """A macro for each attribute that these changes insert, such as MYLIB_LIFETIMEBOUND for project mylib."""
    attributes = sorted({attribute for change in changes for attribute in inserted_by(change)})
    prefix = _usual_prefix(header) or "_".join(re.findall(r"[A-Za-z][A-Za-z0-9]*", project)) or "project"
    return tuple(
        Macro(attribute, f"{prefix}_{attribute.rpartition(':')[2]}".upper()) for attribute in attributes
    )


def _usual_prefix(header: SourceFile | None) -> str | None:
    """The longest start that most of the header's macros share, such as MY_LIB for MY_LIB_EXPORT."""
    names = {macro.name for macro in header.macros} if header else set()
    starts = Counter(name[: found.start()] for name in names for found in re.finditer(r"\B_", name))
    shared = [
        start for start, number in starts.items() if number > max(1, len(names) / 2) and start[0] != "_"
    ]
    return max(shared, key=len, default=None)


def definition_in(header: SourceFile, macros: Iterable[Macro]) -> FixIt | None:
    """The edit that defines the macros in `header`. None if it defines them all already.

    They go before its first #include, so that the headers which it includes can use them too.
    """
    defined = {macro.name for macro in header.macros}
    blocks = ["\n".join([COMMENT, *macro.lines, ""]) for macro in macros if macro.name not in defined]
    if not blocks:
        return None
    offset = header.preamble_end
    before, after = header.text[:offset].removeprefix(BOM), header.text[offset:]
    text = "\n".join(blocks)
    # One blank line on each side.
    if before:
        text = ("\n" if before.endswith(("\n", "\r")) else "\n\n") + text
    if after and not after.startswith(("\n", "\r")):
        text += "\n"
    return FixIt((header.edit(offset, offset, text.replace("\n", header.newline)),))
