"""Making an implicit conversion explicit: `int n = v.size();` becomes `int n = static_cast<int>(v.size());`.

clang prints two ranges with the warning: the converted expression, and what it is converted for. That is an
operator, the name of a function or a variable, or `return`.
"""

import re

from warnbudget.edits.writers.casts import expressions
from warnbudget.edits.writers.casts.number_types import PrintedType
from warnbudget.edits.writers.casts.templates import require_no_template_type
from warnbudget.edits.writers.casts.type_names import names_for
from warnbudget.edits.writers.other_builds import require_same_declarations
from warnbudget.edits.writers.request import (
    IN_MACRO,
    EditRequest,
    NoEdit,
    Replacement,
    WrittenEdit,
    insertion,
)
from warnbudget.source.outline import ASSIGNMENTS

FLAGS = (
    "-Wconversion",
    "-Wsign-conversion",
    "-Wshorten-64-to-32",
    "-Wimplicit-int-conversion",
    "-Wimplicit-int-conversion-on-negation",
    "-Wimplicit-float-conversion",
    "-Wimplicit-int-float-conversion",
    "-Wimplicit-const-int-float-conversion",
    "-Wfloat-conversion",
    "-Wconstant-conversion",
    "-Wliteral-conversion",
)
_TYPE = r"'([^']+)'(?: \(aka '([^']+)'\))?"
_TYPES = re.compile(f"{_TYPE} to {_TYPE}")
_NEW_VALUE = re.compile(r"changes (?:non-zero )?value from (\S+) to (\S+)")
_DOUBLE_LITERAL = re.compile(r"-?(?:\d*\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)")


def write(request: EditRequest) -> list[WrittenEdit]:
    request.require_clang()
    outline, message = request.file.outline, request.site.message
    types = _TYPES.search(message)
    if not types or len(request.ranges) < 2 or not all(request.ranges):
        raise NoEdit("the compiler does not say which expression is converted to which type")
    source, target = PrintedType.of(types[1], types[2]), PrintedType.of(types[3], types[4])
    expression, context = _expression_and_context(request)
    narrows = "signedness" not in message
    _require_plain_conversion(request, source, target, narrows)

    require_no_template_type(request, outline.statement(expression))
    require_same_declarations(request, outline.statement(expression))
    names = names_for(request, target, expression, context)
    places = [expression]
    if conditional := expressions.conditional_around(outline, expression):
        # A cast in one branch to a type of another size would change the type of the other branch too.
        places = [expression, conditional] if source.bits == target.bits and not narrows else [conditional]
    edits = [
        request.written(*_cast(request, place, name), narrows=narrows) for name in names for place in places
    ]
    if names == ["float"] and _DOUBLE_LITERAL.fullmatch("".join(outline.texts(expression))):
        suffix = insertion(outline.tokens[expression[-1]].end, "f")
        edits.insert(0, request.written(suffix, narrows=True))
    return edits


def _expression_and_context(request: EditRequest) -> tuple[range, range]:
    outline = request.file.outline
    expression, context = request.ranges[:2]
    # In a macro, both ranges are its whole call. For `n = NEXT();`, a cast of that call may still be right.
    # For a member's default value, the second range is the first token of the value.
    is_whole_value = (
        outline.text(expression.start - 1) in ("=", "return") and outline.text(expression.stop) == ";"
    )
    if context.start == expression.start and is_whole_value:
        return expression, range(expression.start - 1, expression.start)
    return expression, context


def _require_plain_conversion(
    request: EditRequest, source: PrintedType, target: PrintedType, narrows: bool
) -> None:
    expression, context = _expression_and_context(request)
    operator = request.file.outline.text(context.start)
    is_compound = operator in ASSIGNMENTS and operator != "="
    # `size += n` is computed in the type of `size` only if that is the wider or the unsigned one.
    keeps_arithmetic = (not narrows and target.is_unsigned) or (target.is_floating and not source.is_floating)
    # `text += c` is a call of std::string's operator, with an ordinary argument.
    may_be_a_call = target.builtin == "char"
    if is_compound and (context.start in expression or not (keeps_arithmetic or may_be_a_call)):
        raise NoEdit("a compound assignment such as += converts its result, where no cast can go")
    if context.start in expression:
        raise NoEdit(IN_MACRO)
    if target.bits is None:
        raise NoEdit("the conversion is not to a number, and a cast would only hide it")
    if (values := _NEW_VALUE.search(request.site.message)) and not target.is_floating:
        # `char c = 200` keeps every bit. `char c = 300` and `int n = 1.5` do not.
        keeps_bits = values[1].isdigit() and values[2].startswith("-") and int(values[1]) < 2**target.bits
        if not keeps_bits:
            raise NoEdit("the conversion changes the value of a constant, which is probably a bug")


def _cast(request: EditRequest, expression: range, type_name: str) -> list[Replacement]:
    outline = request.file.outline
    expression = expressions.with_parentheses(outline, expression)
    if not request.must_be_c:
        space = expressions.space_before(outline, expression.start)
        return expressions.enclosed(outline, expression, f"{space}static_cast<{type_name}>")
    if expressions.operand_end(outline, expression.start) == expression.stop:
        return [insertion(outline.tokens[expression.start].start, f"({type_name})")]
    return expressions.enclosed(outline, expression, f"({type_name})")
