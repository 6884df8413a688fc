"""Putting the part of a header that warns between a guarded push and pop."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from warnbudget.edits.drafts.change import Change
from warnbudget.model.compiler import Compiler
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import Pragma, find_pragmas, regions
from warnbudget.source.preprocessor import Directive
from warnbudget.source.splice import Splice
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats.pragma import IS_CLANG, comment

# The comment on each pragma begins with this.
MARK = "warnbudget"
_IS_GCC = "defined(__GNUC__) && !defined(__clang__)"


class Ignored(NamedTuple):
    flag: str
    # The oldest gcc that printed it. None for clang, where __has_warning is the guard.
    gcc: Compiler | None


def wrapped(file: SourceFile, lines: Sequence[int], notes: Mapping[Ignored, str]) -> Change:
    """`lines` are those that warn, and `notes` says for each flag why it is ignored."""
    start, end = _region(file, file.start_of(min(lines)), file.start_of(max(lines)))
    before: list[str] = []
    after: list[str] = []
    for namespace, condition in (("clang", IS_CLANG), ("GCC", _IS_GCC)):
        own = {ignored: note for ignored, note in notes.items() if bool(ignored.gcc) == (namespace == "GCC")}
        pragmas = [line for ignored, note in own.items() for line in _ignoring(ignored, note)]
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


def is_ours(pragma: Pragma) -> bool:
    """Whether `wrapped` wrote this pragma."""
    return pragma.file.text.startswith(f" /* {MARK} ", pragma.end)


def _ignoring(ignored: Ignored, note: str) -> Iterator[str]:
    # The header's encoding is not known, so the comment keeps to ASCII.
    why = comment(f"{MARK} {note}".encode("ascii", "backslashreplace").decode())
    if ignored.gcc is None:
        yield f'#if __has_warning("{ignored.flag}")'
        yield f'#pragma clang diagnostic ignored "{ignored.flag}" {why}'
    else:
        language = {"c": " && !defined(__cplusplus)", "c++": " && defined(__cplusplus)"}
        only = gcc.only_language(ignored.flag)
        yield f"#if __GNUC__ >= {ignored.gcc.version}{language[only] if only else ''}"
        for name in gcc.exact_names(ignored.flag):
            yield f'#pragma GCC diagnostic ignored "-W{name}" {why}'
    yield "#endif"


def _region(file: SourceFile, first: int, last: int) -> tuple[int, int]:
    """Where to put the push and the pop: between the #includes around the sites, inside the include guard."""
    includes = [directive for directive in file.directives if directive.is_include]
    above = [file.line_after(include.end) for include in includes if include.end < first]
    below = [
        file.line_before(include.start) for include in includes if file.line_before(include.start) > last
    ]
    after_comments = file.line_before(len(file.code) - len(file.code.lstrip()))
    start = max([min(file.preamble_end, first), after_comments, *above])
    end = min([len(file.text), *below])
    blocks = _blocks(file)
    # Both ends have to be in the same branch of each #if, and on the same side of each push and pop.
    while True:
        before = start, end
        for outer, inner in blocks:
            holds_start, holds_end = (
                next((branch for branch in inner if offset in branch), None) for offset in (start, end)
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
    """Each #if block and each push with its pop, as offsets: the whole of it, and each branch inside it."""

    def block(edges: Sequence[tuple[int, int]]) -> tuple[range, list[range]]:
        lines = [(file.line_before(start), file.line_after(end)) for start, end in edges]
        branches = [range(one[1], other[0] + 1) for one, other in pairwise(lines)]
        return range(lines[0][0], lines[-1][1]), branches

    pairs = [pair for pair in regions(find_pragmas(file)) if not pair[0].definition]
    groups: list[Sequence[Directive | Pragma]] = [
        *(conditional.directives for conditional in file.conditionals),
        *pairs,
    ]
    return [block([(edge.start, edge.end) for edge in group]) for group in groups]
