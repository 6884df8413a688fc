"""Replacing a C cast with the named cast that means the same: `(int)x` becomes `static_cast<int>(x)`.

The warning does not say what type the operand has. So each named cast is offered, in the order in which the
language tries them for a C cast, and the first that compiles is the right one.
"""

import re

from warnbudget.edits.writers.casts.expressions import enclosed, operand_end, space_before
from warnbudget.edits.writers.casts.number_types import is_arithmetic_word, typedefs_of
from warnbudget.edits.writers.casts.templates import require_no_template_type
from warnbudget.edits.writers.other_builds import require_same_declarations
from warnbudget.edits.writers.request import IN_MACRO, EditRequest, NoEdit, Replacement, WrittenEdit
from warnbudget.source.lexer import TokenKind, words_in

FLAGS = ("-Wold-style-cast",)
_POINTER_OR_REFERENCE = re.compile(r"([^*&(]*[^*&(\s])(\s*[*&])")


def write(request: EditRequest) -> list[WrittenEdit]:
    request.require_clang()
    file, outline, opening = request.file, request.file.outline, request.token
    closing = outline.partner(opening)
    if outline.text(opening) != "(" or closing == opening:
        raise NoEdit(IN_MACRO)
    if request.must_be_c:
        raise NoEdit("the file is also for C, which has no named casts")
    # In the argument of a macro, clang's range is the whole call of the macro.
    ranges = [span for span in request.ranges if span and span.start == closing + 1]
    operand = ranges[0] if ranges else range(closing + 1, operand_end(outline, closing + 1))
    if not operand or operand.stop > len(file.tokens):
        raise NoEdit(IN_MACRO)
    require_no_template_type(request, range(opening, operand.stop))
    require_same_declarations(request, operand)
    for word in outline.texts(range(opening + 1, closing)):
        if len({"*" in typedef.target for typedef in typedefs_of(word, request.files)}) > 1:
            raise NoEdit("the type is a pointer in only some builds, which may need another cast")

    tokens = outline.tokens
    type_name = file.spelling(tokens[opening].end, tokens[closing].start).strip()
    is_arithmetic = all(map(is_arithmetic_word, outline.texts(range(opening + 1, closing))))
    comment = file.spelling(tokens[closing].end, tokens[operand.start].start).lstrip()
    casts = _named_casts(type_name, is_arithmetic)
    if tokens[operand[-1]].kind is TokenKind.STRING and re.fullmatch(r"(?:char|wchar_t)\s*\*", type_name):
        # Compilers let static_cast<char*>("text") pass with a warning, but it drops a const.
        casts = casts[1:]
    edits = []
    for before, after in casts:
        first, *others = enclosed(outline, operand, before, after)
        text = space_before(outline, opening) + first.text + comment
        edits.append(request.written(Replacement(tokens[opening].start, first.end, text), *others))
    return edits


def _named_casts(type_name: str, is_arithmetic: bool) -> list[tuple[str, str]]:
    """The text before and after the operand and its parentheses, for each cast that may fit."""
    # Before C++11, `<:` is another spelling of `[`.
    target = f"< {type_name}>" if type_name.startswith("::") else f"<{type_name}>"
    if is_arithmetic:
        return [(f"static_cast{target}", ""), (f"reinterpret_cast{target}", "")]
    casts = [(f"{name}_cast{target}", "") for name in ("static", "const", "reinterpret")]
    if _POINTER_OR_REFERENCE.fullmatch(type_name) and "const" not in words_in(type_name):
        # A C cast can change the type and drop a const at once. That takes two named casts.
        casts += [
            (f"const_cast{target}({name}_cast<const {type_name}>", ")") for name in ("static", "reinterpret")
        ]
    return casts
