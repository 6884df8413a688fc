"""Taking pragmas out of a file, with the push, pop and #if that they leave empty."""

from collections.abc import Collection, Sequence

from warnbudget.edits.drafts.change import Change
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import Pragma, regions
from warnbudget.source.splice import Splice

Span = tuple[int, int]


def removal(unwanted: Collection[Pragma], pragmas: Sequence[Pragma]) -> Change:
    """The unwanted pragmas are all in one file, and `pragmas` has every pragma of that file."""
    file = pragmas[0].file
    pairs = regions(pragmas)
    owned: dict[tuple[Pragma, Pragma], list[Pragma]] = {}
    for pragma in (pragma for pragma in pragmas if pragma.name_span):
        around = [pair for pair in pairs if pair[0].start <= pragma.start < pair[1].start]
        # In `push for clang, push for gcc, ...`, a pragma belongs to the innermost pair of its own spelling.
        alike = [pair for pair in around if pair[0].namespace == pragma.namespace]
        for pair in [max(alike, key=lambda pair: pair[0].start)] if alike else around:
            owned.setdefault(pair, []).append(pragma)
    emptied = [
        pair
        for pair, inside in owned.items()
        if all(pragma in unwanted for pragma in inside)
        and all(pragma.removable for pragma in pair)
        and _is_balanced(pair, pragmas)
    ]
    spans = {
        _span(file, pragma.start, pragma.end)
        for pragma in (*unwanted, *(pragma for pair in emptied for pragma in pair))
    }
    for conditional in file.conditionals:
        inside = {span for span in spans if conditional.start < span[0] < conditional.end}
        own = [_span(file, directive.start, directive.end) for directive in conditional.directives]
        if inside and not _text_left(file, own[0][0], own[-1][1], [*inside, *own]).strip():
            spans = spans - inside | {(own[0][0], own[-1][1])}
    return Change(tuple(Splice(file.path, *span, b"") for span in sorted(spans)), may_alter_code=True)


def _is_balanced(pair: tuple[Pragma, Pragma], pragmas: Sequence[Pragma]) -> bool:
    """False if a push or pop has no partner, as when the pushes of an #if and its #else share one pop."""
    paired = {pragma for region in regions(pragmas) for pragma in region}
    beside = (pragma for pragma in pragmas if pragma.definition == pair[0].definition)
    return all(pragma.name_span or pragma in paired for pragma in beside)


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
