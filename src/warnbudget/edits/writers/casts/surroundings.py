"""The code around a converted expression, whose declarations show what the project calls the target type."""

from collections.abc import Iterator, Sequence

from warnbudget.edits.writers.request import EditRequest
from warnbudget.source.outline import CONTROL_KEYWORDS, Outline

_ENDS_AN_OPERAND = frozenset({",", ";", "?", ":", "&&", "||", "return", "{", "}", "="})


def neighbours(outline: Outline, expression: range, context: range) -> list[str]:
    """The tokens of what the expression is converted for, without its own.

    That is an operator with its operands, or a function's name with its object, as in `ids.push_back`.
    """
    start = outline.run_start(context.start, _ENDS_AN_OPERAND)
    stop = context.stop if outline.is_word(context.start) else outline.run_end(context.stop, _ENDS_AN_OPERAND)
    return [outline.text(index) for index in range(start, stop) if index not in expression]


def declarations_of(request: EditRequest, tokens: Sequence[str]) -> Iterator[list[str]]:
    """For each name, its nearest declaration above the site, or else all that the unit's files have."""
    for name in sorted(set(filter(str.isidentifier, tokens))):
        if above := [found for found in request.file.declarations.of(name) if found.start < request.token]:
            yield request.file.outline.texts(above[-1])
        else:
            for file in (file for file in request.files if name in file.text):
                yield from map(file.outline.texts, file.declarations.of(name))


def return_type(outline: Outline, part: range) -> range:
    """For a return statement, the tokens of its function's return type, or more if they are hard to tell."""
    if "return" not in outline.texts(part):
        return range(0)
    for head in list(outline.heads(part.start))[1:]:
        texts = outline.texts(head)
        if "(" in texts and texts[0] not in CONTROL_KEYWORDS:
            name = texts.index("(") - 1
            start = texts.index(">") + 1 if texts[0] == "template" and ">" in texts else 0
            return head[start:name] if start < name and "->" not in texts and "]" not in texts else head
    return range(0)
