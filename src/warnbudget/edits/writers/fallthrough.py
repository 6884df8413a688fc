"""Marking a fall from one `case` into the next: `[[fallthrough]];`, on a line of its own.

clang's fix-it gives the spelling, which may be the project's macro, but would put it on the label's line.
"""

import re

from warnbudget.edits.writers.request import IN_MACRO, EditRequest, NoEdit, WrittenEdit, insertion
from warnbudget.source.file import SourceFile

FLAGS = ("-Wimplicit-fallthrough",)
_MARKER = re.compile(r"\w*falls?_?thr(?:ough|u)\w*", re.I)
_EMPTY_CASE = re.compile(r"(?:case|default)\b[^;#]*:\s*\{?\s*break\s*;")


def write(request: EditRequest) -> list[WrittenEdit]:
    request.require_clang()
    file, label = request.file, request.token
    before = map(file.outline.text, reversed(range(label)))
    last_word = next((text for text in before if text not in (";", "(", ")", "}")), "")
    if _MARKER.fullmatch(last_word):
        raise NoEdit(f"{last_word} already marks it: define that macro as the fallthrough attribute")
    if file.outline.text(label) not in ("case", "default"):
        raise NoEdit(IN_MACRO)
    statement = _statement(request)
    start, previous = file.tokens[label].start, file.tokens[label - 1]
    if file.line_of(previous.start) == file.line_of(start):
        return [request.written(insertion(start, f"{statement} "))]
    # It goes above the label's comments. But if the label is in an #if, it has to be there too.
    directive_ends = (directive.end for directive in file.directives if directive.end < start)
    place = file.line_after(max([previous.end, *directive_ends]))
    return [request.written(insertion(place, f"{_indentation(file, label)}{statement}\n"))]


def _statement(request: EditRequest) -> str:
    """clang offers the attribute, unless the next case does nothing. There a `break;` says it better."""
    for fixit in request.site.fixits:
        if "silence" in (fixit.note or ""):
            return fixit.edits[0].text.strip()
    if not _EMPTY_CASE.match(request.file.code, request.file.tokens[request.token].start):
        raise NoEdit("the next case is empty in this build, but may have code in another")
    return "break;"


def _indentation(file: SourceFile, label: int) -> str:
    """That of the statements in the case above this label."""
    outline = file.outline
    above = (index for index in outline.backward(label - 1) if outline.text(index) in ("case", "default"))
    earlier_label = next(above, label)
    label_line = file.line_of(file.tokens[earlier_label].start)
    # The first statement that starts a line. If `case 1: {` opens a block, its `}` does.
    starts = (
        file.tokens[index].start
        for opening in outline.forward(earlier_label)
        for index in (opening, outline.partner(opening))
        if index < label
    )
    below = (start for start in starts if file.line_of(start) > label_line)
    return file.indentation_at(next(below, file.tokens[label].start))
