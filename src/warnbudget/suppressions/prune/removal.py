"""Taking pragmas out of a file, with the push, pop and #if that they leave empty."""

from collections.abc import Collection, Sequence

from warnbudget.edits.change import Change
from warnbudget.source.directives import SourceFile
from warnbudget.source.pragmas import Pragma, regions
from warnbudget.source.splice import Splice

Span = tuple[int, int]


def removal(unwanted: Collection[Pragma], pragmas: Sequence[Pragma]) -> Change:
    """`pragmas` are all those of the one file that the unwanted ones are in."""
    file = pragmas[0].file
    pairs = regions(pragmas)
    owned: dict[tuple[Pragma, Pragma], list[Pragma]] = {}
    for pragma in filter(lambda each: each.name_span, pragmas):
        around = [pair for pair in pairs if pair[0].start <= pragma.start < pair[1].start]
        # In `push for clang, push for gcc, ...`, a pragma belongs to the innermost pair of its own spelling.
        alike = [pair for pair in around if pair[0].namespace == pragma.namespace]
        for pair in [max(alike, key=lambda each: each[0].start)] if alike else around:
            owned.setdefault(pair, []).append(pragma)
    emptied = [
        pair
        for pair, inside in owned.items()
        if all(each in unwanted for each in inside)
        and all(each.removable for each in pair)
        and _is_alone(pair, pragmas)
    ]
    spans = {
        _span(file, each.start, each.end)
        for each in (*unwanted, *(each for pair in emptied for each in pair))
    }
    for conditional in file.conditionals:
        inside = {span for span in spans if conditional.start < span[0] < conditional.end}
        own = [_span(file, each.start, each.end) for each in conditional.directives]
        if inside and not _text_left(file, own[0][0], own[-1][1], [*inside, *own]).strip():
            spans = spans - inside | {(own[0][0], own[-1][1])}
    return Change(tuple(Splice(file.path, *span, b"") for span in sorted(spans)), may_alter_code=True)


def _is_alone(pair: tuple[Pragma, Pragma], pragmas: Sequence[Pragma]) -> bool:
    """False if a push or pop has no partner, as when the pushes of an #if and its #else share one pop."""
    paired = {each for other in regions(pragmas) for each in other}
    return all(each.name_span or each in paired for each in pragmas if each.definition == pair[0].definition)


def _span(file: SourceFile, start: int, end: int) -> Span:
    lines = file.whole_lines(start, end)
    # The last line of a macro has to stay, or the backslash before it would take in the next one.
    ends_a_macro = (
        lines and file.text[: lines[0]].rstrip().endswith("\\") and "\\" not in file.text[end : lines[1]]
    )
    return (start, end) if lines is None or ends_a_macro else lines


def _text_left(file: SourceFile, start: int, end: int, spans: Collection[Span]) -> str:
    pieces = []
    for cut, resume in sorted(spans):
        pieces.append(file.text[start:cut])
        start = resume
    return "".join([*pieces, file.text[start:end]])
