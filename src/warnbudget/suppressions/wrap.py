"""Putting the part of a header that warns between a guarded push and pop."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from warnbudget.edits.change import Change
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.source.directives import Directive, SourceFile
from warnbudget.source.pragmas import Pragma, find_pragmas, regions
from warnbudget.source.splice import Splice
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats.pragma import comment

# The comment on each pragma begins with this.
MARK = "warnbudget"
_IS_CLANG, _IS_GCC = (
    "defined(__clang__) && defined(__has_warning)",
    "defined(__GNUC__) && !defined(__clang__)",
)


class Ignored(NamedTuple):
    flag: str
    # The oldest gcc that printed it. None for clang, which can be asked whether it has a flag.
    gcc: Compiler | None


def wrapped(
    file: SourceFile, lines: Sequence[int], notes: Mapping[Ignored, str], catalogue: Catalogue
) -> Change:
    """`lines` are those that warn, and `notes` says for each flag why it is ignored."""
    start, end = _region(file, file.start_of(min(lines)), file.start_of(max(lines)))
    before: list[str] = []
    after: list[str] = []
    for namespace, condition in (("clang", _IS_CLANG), ("GCC", _IS_GCC)):
        own = {each: note for each, note in notes.items() if bool(each.gcc) == (namespace == "GCC")}
        pragmas = [line for each, note in own.items() for line in _ignoring(each, note, catalogue)]
        if pragmas:
            before += [f"#if {condition}", f"#pragma {namespace} diagnostic push", *pragmas, "#endif"]
            after[:0] = [f"#if {condition}", f"#pragma {namespace} diagnostic pop", "#endif"]
    if end and file.text[end - 1] not in "\r\n":
        after.insert(0, "")
    splices = (
        Splice(file.path, offset, offset, "".join(line + file.newline for line in text).encode())
        for offset, text in ((start, before), (end, after))
    )
    return Change(tuple(splices), may_alter_code=True)


def is_ours(file: SourceFile, offset: int) -> bool:
    """Whether the pragma that ends here was written by `wrapped`."""
    return file.text.startswith(f" /* {MARK} ", offset)


def _ignoring(ignored: Ignored, note: str, catalogue: Catalogue) -> Iterator[str]:
    # The header's encoding is not known, and ASCII is part of every one.
    why = comment(f"{MARK} {note}".encode("ascii", "backslashreplace").decode())
    if ignored.gcc is None:
        yield f'#if __has_warning("{ignored.flag}")'
        yield f'#pragma clang diagnostic ignored "{ignored.flag}" {why}'
    else:
        language = {"c": " && !defined(__cplusplus)", "c++": " && defined(__cplusplus)"}
        only = gcc.only_language(ignored.flag, catalogue)
        yield f"#if __GNUC__ >= {ignored.gcc.version}{language[only] if only else ''}"
        for option in gcc.demoting(ignored.flag):
            yield f'#pragma GCC diagnostic ignored "-W{option.removeprefix("-Wno-error=")}" {why}'
    yield "#endif"


def _region(file: SourceFile, first: int, last: int) -> tuple[int, int]:
    """From the #include before the first site to the one after the last, inside the include guard."""
    includes = [each for each in file.directives if each.name.startswith(("include", "import"))]
    start = max(
        [_after_preamble(file, first), *(file.line_after(each.end) for each in includes if each.end < first)]
    )
    end = min([len(file.text), *filter(last.__lt__, (file.line_before(each.start) for each in includes))])
    blocks = _blocks(file)
    # Both ends have to be in the same branch of each #if, and on the same side of each push and pop.
    while True:
        before = start, end
        for outer, inner in blocks:
            holds_start, holds_end = (
                next((each for each in inner if at in each), None) for at in (start, end)
            )
            if holds_start == holds_end:
                continue
            if holds_start and last in holds_start and first in holds_start:
                end = holds_start[-1]
            elif holds_start:
                start = outer.stop if outer.stop <= first else outer.start
            elif holds_end:
                end = outer.start if outer.start > last else outer.stop
        if (start, end) == before:
            return start, end


def _blocks(file: SourceFile) -> list[tuple[range, list[range]]]:
    """For each #if and each push, its whole lines, and the starts of the lines in each of its branches."""

    def block(edges: Sequence[tuple[int, int]]) -> tuple[range, list[range]]:
        lines = [(file.line_before(start), file.line_after(end)) for start, end in edges]
        branches = [range(one[1], other[0] + 1) for one, other in pairwise(lines)]
        return range(lines[0][0], lines[-1][1]), branches

    pairs = [pair for pair in regions(find_pragmas(file)) if not pair[0].definition]
    groups: list[Sequence[Directive | Pragma]] = [
        *(conditional.directives for conditional in file.conditionals),
        *pairs,
    ]
    return [block([(each.start, each.end) for each in group]) for group in groups]


def _after_preamble(file: SourceFile, first: int) -> int:
    """Past the opening comments, `#pragma once` and the include guard."""
    code = re.search(r"\S", file.code)
    offset = file.line_before(code.start() if code else 0)
    opening = file.directives[:3]
    for before, directive in zip([None, *opening], opening, strict=False):
        is_guard = before and before.name in ("if", "ifndef") and directive.name == "define"
        names_it = (
            before and re.fullmatch(r"\w+( 1)?", directive.text) and directive.text.split()[0] in before.text
        )
        if (
            (is_guard and names_it) or (directive.name, directive.text) == ("pragma", "once")
        ) and directive.end < first:
            offset = file.line_after(directive.end)
    return offset
