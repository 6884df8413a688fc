"""Telling whether a type may depend on a template parameter.

A warning names the types of one instantiation. A cast that is right for it can be wrong for another, and
that one may be in a user's code, where no proof sees it. So whatever is not known counts as dependent.
"""

from warnbudget.edits.writers.casts.number_types import is_arithmetic_word, typedefs_of
from warnbudget.edits.writers.casts.surroundings import return_type
from warnbudget.edits.writers.request import EditRequest, NoEdit
from warnbudget.source.outline import CONTROL_KEYWORDS

_DEDUCED = frozenset({"auto", "decltype", "typename", "this"})
_KEYWORDS = CONTROL_KEYWORDS.union(
    ("const", "constexpr", "static", "inline", "volatile", "void", "__device__", "__host__"),
    ("std", "sizeof", "new", "static_cast", "true", "false", "nullptr", "NULL"),
)


def require_no_template_type(request: EditRequest, part: range) -> None:
    """Raise NoEdit if the site is in a template, and a name in this part may depend on its parameters."""
    outline = request.file.outline
    # clang prints these notes only with the first warning of an instantiation.
    is_instantiated = any(
        "instantiation of" in note.message for note in (*request.site.notes, *request.site.chain)
    )
    if not (is_instantiated or request.file.declarations.is_in_template(request.token)):
        return
    names = {
        outline.text(index)
        for index in (*part, *return_type(outline, part))
        if outline.is_word(index) and outline.text(index - 1) not in (".", "->")
    }
    if any(_may_depend(request, name) for name in names):
        raise NoEdit("the type may depend on a template parameter")


def _may_depend(request: EditRequest, name: str) -> bool:
    if name in _KEYWORDS or is_arithmetic_word(name):
        return False
    file = request.file
    dependent = file.declarations.template_types | _DEDUCED
    if name in dependent:
        return True
    if declared := file.declarations.of(name):
        return any(not dependent.isdisjoint(file.outline.texts(declaration)) for declaration in declared)
    if file.declarations.has_class_or_enum(name):
        return False
    typedefs = typedefs_of(name, request.files)
    return not typedefs or any(typedef.in_template for typedef in typedefs)
