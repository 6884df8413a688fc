"""The edit that takes pragmas out of a file, with any push, pop and #if that they leave empty."""

from collections.abc import Collection, Sequence

from warnbudget.edits.drafts.change import Change
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import Pragma, regions
from warnbudget.source.splice import Splice

Span = tuple[int, int]


def deletion(unwanted: Collection[Pragma], pragmas: Sequence[Pragma]) -> Change:
    """The unwanted pragmas are all in one file, and `pragmas` has every pragma of that file."""
    file = pragmas[0].file
    deleted = (*unwanted, *(pragma for pair in _emptied_pairs(unwanted, pragmas) for pragma in pair))
    spans = {_span(file, pragma.start, pragma.end) for pragma in deleted}
    for conditional in file.conditionals:
        inside = {span for span in spans if conditional.start < span[0] < conditional.end}
        directives = [_span(file, directive.start, directive.end) for directive in conditional.directives]
        whole = directives[0][0], directives[-1][1]
        if inside and not _text_left(file, *whole, [*inside, *directives]).strip():
            spans = spans - inside | {whole}
    return Change(tuple(Splice(file.path, *span, b"") for span in sorted(spans)), may_alter_code=True)


def _emptied_pairs(unwanted: Collection[Pragma], pragmas: Sequence[Pragma]) -> list[tuple[Pragma, Pragma]]:
    """Each push and pop that has only unwanted pragmas between them, and that can be deleted."""
    pairs = regions(pragmas)
    contents: dict[tuple[Pragma, Pragma], list[Pragma]] = {}
    for pragma in (pragma for pragma in pragmas if pragma.name_span):
        around = [(push, pop) for push, pop in pairs if push.start <= pragma.start < pop.start]
        # In `push for clang, push for gcc, ...`, a pragma belongs to the innermost pair of its own spelling.
        alike = [(push, pop) for push, pop in around if push.namespace == pragma.namespace]
        for pair in [max(alike, key=lambda pair: pair[0].start)] if alike else around:
            contents.setdefault(pair, []).append(pragma)
    return [
        pair
        for pair, inside in contents.items()
        if all(pragma in unwanted for pragma in inside)
        and all(pragma.removable for pragma in pair)
        and _is_balanced(pair, pragmas)
    ]


def _is_balanced(pair: tuple[Pragma, Pragma], pragmas: Sequence[Pragma]) -> bool:
    """False if a push or pop has no partner, as when the pushes of an #if and its #else share one pop."""
    paired = {pragma for region in regions(pragmas) for pragma in region}
    beside = (pragma for pragma in pragmas if pragma.definition == pair[0].definition)
    return all(pragma.name_span or pragma in paired for pragma in beside)


def _span(file: SourceFile, start: int, end: int) -> Span:
    """The text from start to end, widened to whole lines if it has them to itself."""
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
