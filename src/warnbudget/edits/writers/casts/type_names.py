"""The name to write in a cast, for a type that clang printed.

clang prints a type as it was declared, and that name may mean nothing where the cast goes: `size_type` for
the index of a vector, `__off_t` for an argument of lseek, or `id` for `store::id`.
"""

import re

from warnbudget.edits.writers.casts.hidden_names import hidden_name
from warnbudget.edits.writers.casts.macro_types import macros_for_type
from warnbudget.edits.writers.casts.number_types import PrintedType, stands_for, typedefs_of
from warnbudget.edits.writers.request import EditRequest, NoEdit

_IN_STD = re.compile(r"size_t|ptrdiff_t|time_t|u?int(?:\w*\d+|ptr|max)_t")
_PUBLIC_NAMES = {"size_type": "size_t", "difference_type": "ptrdiff_t"}
_ONLY_IN_STD = ("streamsize", "streamoff")
# The names that library templates give to their arguments.
_TEMPLATE_MEMBER = re.compile(r"\w+_type|_\w+|type|rep")


def names_for(request: EditRequest, target: PrintedType, expression: range, context: range) -> list[str]:
    """The names to try, the best first. `context` is what the expression is converted for."""
    macros = macros_for_type(request, target, expression, context)
    try:
        return list(dict.fromkeys([*macros, *_type_names(request, target, expression, context)]))
    except NoEdit:
        if macros:
            return macros
        raise


def _type_names(request: EditRequest, target: PrintedType, expression: range, context: range) -> list[str]:
    last = target.name.rpartition("::")[2]
    if not target.is_plain and (names := _project_typedef(request, target)):
        return names
    if last in _ONLY_IN_STD:
        return [f"std::{last}"]
    # The C library declares its functions with `__off_t`, and offers that type as `off_t`.
    if last in _PUBLIC_NAMES or (last.startswith("__") and last.endswith("_t")):
        return _as_the_file_spells(request, _PUBLIC_NAMES.get(last, last[2:]))
    if target.is_plain or _TEMPLATE_MEMBER.fullmatch(last):
        return _as_the_file_spells(request, hidden_name(request, target, expression, context))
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
    """The part of a scope that has to be written at `here`."""
    while scope and here and scope[0] == here[0]:
        scope, here = scope[1:], here[1:]
    return scope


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
    # Every container declares std::size_t. For `uint32_t`, only the spelling that clang printed is certain.
    return [f"std::{bare}", bare] if bare in _PUBLIC_NAMES.values() else [name]
