"""A type that the project names with a macro, as in `#define real float` or `-Dreal=float`.

clang prints `float` for it. A cast to `float` would lose digits in a build where `real` is `double`.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from warnbudget.edits.writers.casts import surroundings
from warnbudget.edits.writers.casts.number_types import (
    PrintedType,
    is_arithmetic_word,
    stands_for,
    type_names_in,
    typedefs_of,
)
from warnbudget.edits.writers.request import EditRequest, NoEdit

_QUALIFIERS = frozenset({"*", "&", "const", "volatile", "restrict"})
_NO_TYPE_NAME = re.compile(
    r"auto|void|static|extern|inline|register|mutable|virtual|explicit|const\w+|struct|enum|union|class|__\w+"
)


def macros_for_type(
    request: EditRequest, target: PrintedType, expression: range, context: range
) -> list[str]:
    """The macros that declarations nearby may use for the type. A compile shows whether one is right."""
    outline = request.file.outline
    if outline.text(context.start) == "return":
        declarations = [[*outline.texts(surroundings.return_type(outline, context)), "function"]]
    else:
        neighbours = surroundings.neighbours(outline, expression, context)
        declarations = list(surroundings.declarations_of(request, neighbours))
    words = sorted({word for tokens in declarations for word in _type_words(tokens)})
    is_also_spelled_out = any(
        name == target.name or (target.is_plain and stands_for(name.split(), target.builtin, ()))
        for tokens in declarations
        for name in type_names_in(tokens)
    )
    if macros := [word for word in words if _is_macro_for(request, word, target)]:
        if len(macros) > 1 or is_also_spelled_out:
            raise NoEdit(f"the code does not show which name it has for '{target.name}' here")
        return macros
    # A word that the project's files do not define may come from a -D option.
    may_be_hidden = target.is_plain and not is_also_spelled_out
    return [word for word in words if may_be_hidden and _is_undefined(request, word)]


def _type_words(declaration: Sequence[str]) -> list[str]:
    """The words that stand right before a name, such as `real` in `const real* x`, but not `std::string`."""
    tokens = [token for token in declaration if token not in _QUALIFIERS]
    qualified = {second for first, second in pairwise(tokens) if first == "::"}
    return [
        word
        for word, following in pairwise(tokens)
        if word.isidentifier() and following.isidentifier() and word not in qualified
    ]


def _is_macro_for(request: EditRequest, word: str, target: PrintedType) -> bool:
    """In any #if branch, and also through further macros."""
    macros = [macro for macro in request.macros if macro.parameters is None]
    bodies: set[str] = set()
    names = {word}
    while names := {macro.body for macro in macros if macro.name in names} - bodies:
        bodies |= names
    return any(
        body == target.name or stands_for(body.split(), target.builtin, request.files) for body in bodies
    )


def _is_undefined(request: EditRequest, word: str) -> bool:
    if is_arithmetic_word(word) or _NO_TYPE_NAME.fullmatch(word) or typedefs_of(word, request.files):
        return False
    return not any(
        word in file.declarations.template_types
        or any(macro.name == word for macro in file.macros)
        or file.declarations.has_class_or_enum(word)
        for file in request.files
        if word in file.text
    )
