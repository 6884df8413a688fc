"""Replacing a C cast with the named cast that means the same: `(int)x` becomes `static_cast<int>(x)`.

The warning does not say what type the operand has. So each named cast is offered, in the order in which the
language tries them for a C cast, and the first that compiles is the right one.
"""

import re

from warnbudget.edits.writers.casts.expressions import enclosed, operand_end, space_before
from warnbudget.edits.writers.casts.number_types import is_arithmetic_word
from warnbudget.edits.writers.casts.templates import require_no_template_type
from warnbudget.edits.writers.request import IN_MACRO, EditRequest, NoEdit, WrittenEdit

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
    require_no_template_type(request, range(opening, operand.stop))

    tokens = outline.tokens
    type_name = (
        file.data[tokens[opening].end : tokens[closing].start].decode(errors="surrogateescape").strip()
    )
    is_arithmetic = all(map(is_arithmetic_word, outline.texts(range(opening + 1, closing))))
    # What stands between the cast and its operand goes, unless it has a comment.
    gap = (
        file.data[tokens[closing].end : tokens[operand.start].start].decode(errors="surrogateescape").strip()
    )
    edits = []
    for before, after in _named_casts(type_name, is_arithmetic):
        (_, end, text), *closing_text = enclosed(outline, operand, before, after)
        text = space_before(outline, opening) + text + gap
        edits.append(request.written((tokens[opening].start, end, text), *closing_text))
    return edits


def _named_casts(type_name: str, is_arithmetic: bool) -> list[tuple[str, str]]:
    """The text before and after the operand and its parentheses, for each cast that may fit."""
    # Before C++11, `<:` is another spelling of `[`.
    target = f"< {type_name}>" if type_name.startswith("::") else f"<{type_name}>"
    if is_arithmetic:
        return [(f"static_cast{target}", ""), (f"reinterpret_cast{target}", "")]
    casts = [(f"{name}_cast{target}", "") for name in ("static", "const", "reinterpret")]
    if _POINTER_OR_REFERENCE.fullmatch(type_name) and "const" not in re.findall(r"\w+", type_name):
        # A C cast can change the type and drop a const at once. That takes two named casts.
        casts += [
            (f"const_cast{target}({name}_cast<const {type_name}>", ")") for name in ("static", "reinterpret")
        ]
    return casts
