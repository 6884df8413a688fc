"""The name to write in a cast, for a type that clang printed.

clang prints a type as it was declared, and that name may mean nothing where the cast goes: `size_type` for
the index of a vector, `__off_t` for an argument of lseek, or `id` for `store::id`. For the result of
arithmetic, it may print the `long` behind an `int64_t`, which is another type on other platforms.
"""

import re
from collections.abc import Iterator, Sequence

from warnbudget.edits.writers.casts.number_types import (
    PrintedType,
    is_builtin,
    stands_for,
    type_names_in,
    typedefs_of,
)
from warnbudget.edits.writers.request import EditRequest, NoEdit

_IN_STD = re.compile(r"size_t|ptrdiff_t|time_t|u?int(?:\w*\d+|ptr|max)_t")
_PUBLIC_NAMES = {"size_type": "size_t", "difference_type": "ptrdiff_t"}
_ONLY_IN_STD = ("streamsize", "streamoff")
# The names that library templates give to their arguments.
_TEMPLATE_MEMBER = re.compile(r"\w+_type|_\w+|type|rep")
_GIVES_A_SIZE = frozenset({"sizeof", "new", "size", "length", "strlen", "offsetof"})
_TAKES_A_SIZE = re.compile(r"(?:__builtin_)?(?:mem\w+|strn\w+|\w*alloca?|v?snprintf|fread|fwrite|bzero)")


def names_for(request: EditRequest, target: PrintedType, expression: range, context: range) -> list[str]:
    """The names to try, the best first. `context` is what the expression is converted for."""
    last = target.name.rpartition("::")[2]
    if target.name != target.builtin and (names := _project_typedef(request, target)):
        return names
    if last in _ONLY_IN_STD:
        return [f"std::{last}"]
    if last in _PUBLIC_NAMES or (last.startswith("__") and last.endswith("_t")):
        return _as_the_file_spells(request, _PUBLIC_NAMES.get(last, last[2:]))
    if target.name == target.builtin or _TEMPLATE_MEMBER.fullmatch(last):
        return _as_the_file_spells(request, _from_declarations(request, target, expression, context))
    return _as_the_file_spells(request, target.name)


def _project_typedef(request: EditRequest, target: PrintedType) -> list[str]:
    """The name with as much of its scope as the site needs. Empty if the project has no such typedef."""
    name = target.name.rpartition("::")[2]
    typedefs = [
        typedef
        for typedef in typedefs_of(name, request.files)
        if stands_for(typedef.target, target.builtin, request.files) is not False
    ]
    here = request.file.declarations.scope_at(request.token)
    if any(here[: len(typedef.scope)] == typedef.scope for typedef in typedefs):
        return [name]
    scopes = sorted({typedef.scope for typedef in typedefs if not typedef.in_template})
    # A `size_type` that is not in scope is more likely that of a standard container.
    if not scopes or name in _PUBLIC_NAMES or name == "value_type":
        return []
    # The plain name is right where a macro opens the namespace, so that the scope is not seen.
    return [*("::".join([*_relative(scope, here), name]) for scope in scopes), name]


def _relative(scope: tuple[str, ...], here: tuple[str, ...]) -> tuple[str, ...]:
    while scope and here and scope[0] == here[0]:
        scope, here = scope[1:], here[1:]
    return scope


def _from_declarations(request: EditRequest, target: PrintedType, expression: range, context: range) -> str:
    """Look for the name in the declarations of what the expression is used with.

    For `ids.push_back(n)`, that finds the `int64_t` in `std::vector<int64_t> ids`.
    """
    outline = request.file.outline
    is_portable = target.builtin not in ("long", "unsigned long", "long long", "unsigned long long")
    is_plain = target.name == target.builtin
    if is_plain and (is_portable or outline.text(context.start) == "return"):
        return target.name
    neighbours = _neighbours(request, expression, context)
    found = {
        name
        for texts in (neighbours, *_declarations(request, neighbours, expression.start))
        for name in type_names_in(texts)
        if stands_for(name.split(), target.builtin, request.files)
    }
    if target.builtin == "unsigned long" and not found:
        is_size = not _GIVES_A_SIZE.isdisjoint(neighbours) or _TAKES_A_SIZE.fullmatch(
            outline.text(context[-1])
        )
        found = {"size_t"} if is_size else found
    if is_plain and any(map(is_builtin, found)):
        return target.name
    if len(found) == 1:
        return found.pop()
    if is_portable or (is_plain and not found and _is_declared_so(request, target, context)):
        return target.builtin
    raise NoEdit(f"the code does not show which name it has for '{target.builtin}' here")


def _is_declared_so(request: EditRequest, target: PrintedType, context: range) -> bool:
    """C has no templates, so a parameter or a variable that clang calls `long` was declared as that."""
    outline = request.file.outline
    is_arithmetic = not outline.is_word(context.start) and outline.text(context.start) != "="
    is_free_function = (
        outline.text(context[-1] + 1) == "("
        and outline.text(context.start - 1) not in (".", "->")
        and ">" not in outline.texts(context)
    )
    return not is_arithmetic and (request.is_c or is_free_function)


def _neighbours(request: EditRequest, expression: range, context: range) -> list[str]:
    """The tokens of the other operands, or of the function that is called and its object."""
    outline = request.file.outline
    is_operator = not outline.is_word(context.start)
    ends = {",", ";", "?", ":", "&&", "||", "return"} | (
        {"="} if outline.text(context.start) != "=" else set()
    )
    start, stop = context.start, context.stop
    for index in outline.backward(start - 1):
        if outline.text(index) in ends or outline.text(index) == "}":
            break
        start = outline.partner(index)
    for index in outline.forward(stop) if is_operator else ():
        if outline.text(index) in ends or outline.text(index) == "{":
            break
        stop = outline.partner(index) + 1
    return [outline.text(index) for index in range(start, stop) if index not in expression]


def _declarations(request: EditRequest, names: Sequence[str], site: int) -> Iterator[list[str]]:
    """For each name, its nearest declaration above the site, or else all of those that the project has."""
    for name in dict.fromkeys(filter(str.isidentifier, names)):
        above = [found for found in request.file.declarations.of(name) if found.start < site]
        if above:
            yield request.file.outline.texts(above[-1])
            continue
        for file in (file for file in request.files if name in file.text):
            yield from map(file.outline.texts, file.declarations.of(name))


def _as_the_file_spells(request: EditRequest, name: str) -> list[str]:
    """Choose between `size_t` and `std::size_t`, or `unsigned` and `unsigned int`, as the file does."""
    if name == "unsigned int":
        count = request.file.declarations.count
        longer = sum(count("unsigned", word) for word in ("char", "short", "long"))
        return ["unsigned" if count("unsigned") - longer > 2 * count("unsigned", "int") else name]
    bare = name.removeprefix("std::")
    if request.must_be_c or not _IN_STD.fullmatch(bare):
        return [name]
    for files in (request.files[:1], request.files):
        with_std = sum(file.declarations.count("std", "::", bare) for file in files)
        if uses := sum(file.declarations.count(bare) for file in files):
            return [f"std::{bare}" if 2 * with_std > uses else bare]
    return [f"std::{bare}", bare]
