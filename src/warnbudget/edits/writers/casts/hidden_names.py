"""Finding the name of a type that clang printed without it.

clang prints `long` for the item of a `Box<int64_t>`, and `value_type` for that of a `std::vector<int64_t>`.
Older releases also print `long` for the result of arithmetic on an `int64_t`. A cast to `long` would be wrong
on another platform, so the name is looked up in the declarations of what the expression is used with.
"""

import re
from collections.abc import Iterator, Sequence

from warnbudget.edits.writers.casts.number_types import PrintedType, is_builtin, stands_for, type_names_in
from warnbudget.edits.writers.request import EditRequest, NoEdit
from warnbudget.source.outline import Outline

_GIVES_A_SIZE = frozenset({"sizeof", "new", "size", "length", "strlen", "offsetof"})
_TAKES_A_SIZE = re.compile(r"(?:__builtin_)?(?:mem\w+|strn\w+|\w*alloca?|v?snprintf|fread|fwrite|bzero)")
_ENDS_AN_OPERAND = frozenset({",", ";", "?", ":", "&&", "||", "return", "{", "}", "="})


def hidden_name(request: EditRequest, target: PrintedType, expression: range, context: range) -> str:
    """`context` is what the expression is converted for: an operator, a function, a variable or `return`."""
    outline = request.file.outline
    is_return = outline.text(context.start) == "return"
    if target.is_plain and (is_return or target.is_floating or target.builtin == "int"):
        return target.builtin
    neighbours = [outline.text(index) for index in _neighbours(outline, context) if index not in expression]
    names = {
        name
        for tokens in (neighbours, *_declarations(request, neighbours, expression.start))
        for name in type_names_in(tokens)
        if stands_for(name.split(), target.builtin, request.files)
    }
    if target.is_plain and any(map(is_builtin, names)):
        return target.builtin
    if len(names) == 1:
        return names.pop()
    if not target.varies_by_platform:
        return target.builtin
    if not names and target.is_unsigned and _is_about_a_size(neighbours, outline.text(context[-1])):
        return "size_t"
    if not names and target.is_plain and _is_printed_as_declared(request, context):
        return target.builtin
    raise NoEdit(f"the code does not show which name it has for '{target.builtin}' here")


def _neighbours(outline: Outline, context: range) -> range:
    """An operator with its operands, or a function's name with its object, as in `ids.push_back`."""
    start, stop = context.start, context.stop
    for index in outline.backward(start - 1):
        if outline.text(index) in _ENDS_AN_OPERAND:
            break
        start = outline.partner(index)
    if not outline.is_word(context.start):
        for index in outline.forward(stop):
            if outline.text(index) in _ENDS_AN_OPERAND:
                break
            stop = outline.partner(index) + 1
    return range(start, stop)


def _declarations(request: EditRequest, tokens: Sequence[str], site: int) -> Iterator[list[str]]:
    """For each name, its nearest declaration above the site, or else all that the unit's files have."""
    for name in set(filter(str.isidentifier, tokens)):
        if above := [found for found in request.file.declarations.of(name) if found.start < site]:
            yield request.file.outline.texts(above[-1])
        else:
            for file in (file for file in request.files if name in file.text):
                yield from map(file.outline.texts, file.declarations.of(name))


def _is_about_a_size(neighbours: Sequence[str], function: str) -> bool:
    """In C, clang may print the size_t of memcpy and its like as `unsigned long`."""
    return not _GIVES_A_SIZE.isdisjoint(neighbours) or bool(_TAKES_A_SIZE.fullmatch(function))


def _is_printed_as_declared(request: EditRequest, context: range) -> bool:
    """Only arithmetic and templates hide a name."""
    outline = request.file.outline
    if request.is_c:
        return outline.is_word(context.start) or outline.text(context.start) == "="
    is_call = outline.is_word(context[-1]) and outline.text(context.stop) == "("
    return (
        is_call and outline.text(context.start - 1) not in (".", "->") and ">" not in outline.texts(context)
    )
