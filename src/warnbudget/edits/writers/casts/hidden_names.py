"""Finding the name of a type that clang printed without it.

clang prints `long` for the item of a `Box<int64_t>`, and `value_type` for that of a `std::vector<int64_t>`.
Older releases also print `long` for the result of arithmetic on an `int64_t`. A cast to `long` would be wrong
on another platform, so the name is looked up in the declarations of what the expression is used with.
"""

import re
from collections.abc import Sequence

from warnbudget.edits.writers.casts import surroundings
from warnbudget.edits.writers.casts.number_types import PrintedType, is_builtin, stands_for, type_names_in
from warnbudget.edits.writers.request import EditRequest, NoEdit

_GIVES_A_SIZE = frozenset({"sizeof", "new", "size", "length", "strlen", "offsetof"})
_TAKES_A_SIZE = re.compile(r"(?:__builtin_)?(?:mem\w+|strn\w+|\w*alloca?|v?snprintf|fread|fwrite|bzero)")


def hidden_name(request: EditRequest, target: PrintedType, expression: range, context: range) -> str:
    """`context` is what the expression is converted for: an operator, a function, a variable or `return`."""
    outline = request.file.outline
    is_return = outline.text(context.start) == "return"
    if target.is_plain and (is_return or target.is_floating or target.builtin == "int"):
        return target.builtin
    neighbours = surroundings.neighbours(outline, expression, context)
    names = {
        name
        for tokens in (neighbours, *surroundings.declarations_of(request, neighbours))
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
