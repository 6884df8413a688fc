"""The names that one declaration declares. Like the statements that it reads, this is a good guess."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from warnbudget.source.outline import ANGLES, CLASS_KEYS, Outline
from warnbudget.source.statements import Statement

BUILT_IN_TYPES = frozenset(
    "void bool char short int long float double signed unsigned wchar_t auto const volatile".split()  # noqa: SIM905
)
# `static_assert(...)` is read as the declaration of a function of that name.
STATIC_ASSERTS = ("static_assert", "_Static_assert")
_NEVER_A_NAME = BUILT_IN_TYPES | {*CLASS_KEYS, "enum", "final", "public", "protected", "private"}
_AFTER_A_NAME = (";", ",", "=", "[", "(", "{", ":", "final")
# Before a `(`, these only decorate a declaration, as `alignas(8)` and `GUARDED_BY(mutex)` do.
_DECORATION = re.compile(r"[A-Z_][A-Z\d_]+|__\w+|alignas|_Alignas|decltype|typeof|explicit|requires")


class Declarator(NamedTuple):
    """`int a = 1, b;` has two. A token is named by its index in the outline."""

    name: int
    # From the start of the statement, or from the comma before the name, to the next comma or the end.
    span: range
    is_function: bool = False
    is_enumerator: bool = False


def find_declarators(outline: Outline, statement: Statement) -> list[Declarator]:
    """For a statement outside functions. `typedef struct tag {} name;` declares both names."""
    if "namespace" in statement.tokens:
        return []
    top = list(_top_level(outline, statement))
    found: list[Declarator] = []
    start, name = statement.span.start, None
    for index, following in pairwise(top):
        text, next_text = outline.text(index), outline.text(following)
        if name is None and text == "operator":
            return [Declarator(index, statement.span, is_function=True)]
        if name is None and text == "(" and outline.text(index + 1) in ("*", "&"):
            name = outline.partner(index) - 1  # As in `void (*name)(int)`.
        elif name is None and _is_name(outline, index, following):
            if next_text == "(" and "typedef" not in statement.tokens:
                return [*found, Declarator(index, statement.span, is_function=True)]
            name = index
        opens_type = next_text == "{" and (statement.blocks or "enum" in statement.tokens) and not found
        if name is not None and (
            opens_type or following == top[-1] or _ends_declarator(statement, following)
        ):
            found.append(Declarator(name, range(start, following)))
            start, name = following, None
        if (
            next_text == "{"
            and "enum" in statement.tokens
            and "=" not in outline.texts(range(top[0], following))
        ):
            found += _enumerators(outline, following)
    return found


def specialized_for(outline: Outline, name: int) -> str:
    """`<int,4>` for the name in `template <> struct Box<int, 4>`. Empty unless it names a specialization."""
    if outline.text(name + 1) != "<":
        return ""
    return "".join(outline.texts(range(name + 1, outline.run_end(name, ("{", ":", ";", "=", "(", "final")))))


def _top_level(outline: Outline, statement: Statement) -> Iterator[int]:
    """Without what is inside brackets, and without template arguments and parameters."""
    angles, previous = 0, ""
    for index in outline.forward(statement.span.start):
        if index not in statement.span:
            return
        text = outline.text(index)
        if angles or (text == "<" and previous != "operator" and _has_closing_angle(outline, index)):
            angles = max(angles + ANGLES.get(text, 0), 0)
        else:
            yield index
        previous = text


def _has_closing_angle(outline: Outline, index: int) -> bool:
    return outline.text(outline.run_end(index, (">", ">>", ";"))) in (">", ">>")


def _is_name(outline: Outline, index: int, following: int) -> bool:
    if not outline.is_word(index) or outline.text(index) in _NEVER_A_NAME or _is_decoration(outline, index):
        return False
    if outline.text(following) == "(":
        return outline.text(following + 1) not in ("*", "&")
    is_attribute = outline.text(following) == outline.text(following + 1) == "["
    if is_attribute or _is_decoration(outline, following):
        return not outline.is_word(outline.partner(following if is_attribute else following + 1) + 1)
    return outline.text(following) in _AFTER_A_NAME


def _is_decoration(outline: Outline, index: int) -> bool:
    return outline.text(index + 1) == "(" and _DECORATION.fullmatch(outline.text(index)) is not None


def _ends_declarator(statement: Statement, index: int) -> bool:
    """A comma does, unless it is in a list of base classes."""
    position = statement.indexes.index(index)
    return statement.tokens[position] == "," and (not statement.blocks or "}" in statement.tokens[:position])


def _enumerators(outline: Outline, brace: int) -> Iterator[Declarator]:
    for index in outline.forward(brace + 1):
        if outline.text(index - 1) in ("{", ",") and outline.is_word(index):
            yield Declarator(index, outline.item_around(index), is_enumerator=True)
