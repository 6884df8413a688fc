"""Adding `override` to a member function: `void draw() const;` becomes `void draw() const override;`."""

import re

from warnbudget.edits.writers.other_builds import require_same_base_function
from warnbudget.edits.writers.request import IN_MACRO, EditRequest, NoEdit, WrittenEdit, insertion
from warnbudget.source.outline import Outline

FLAGS = (
    "-Wsuggest-override",
    "-Wsuggest-destructor-override",
    "-Winconsistent-missing-destructor-override",
)
_AFTER_DECLARATOR = ("{", ";", "=", ",", "try", "final", "requires")
# These take parentheses and belong before `override`. Any other word with parentheses is an attribute.
_PART_OF_THE_TYPE = re.compile(r"noexcept|throw|decltype", re.I)


def write(request: EditRequest) -> list[WrittenEdit]:
    outline, name = request.file.outline, request.token
    if outline.text(name) not in request.site.message:
        raise NoEdit(IN_MACRO)
    _, *outer_heads = outline.heads(name)
    if not outer_heads:
        raise NoEdit(IN_MACRO)
    if _has_template_parameter_as_base(outline, outer_heads[0]):
        raise NoEdit("the base class is a template parameter, so the function may not always override")
    require_same_base_function(request, outline.text(name), outer_heads[0])
    after_parameters = outline.partner(_parameter_list(outline, name)) + 1
    # Before the first attribute, and else at the very end, since a macro can be an attribute or a `noexcept`.
    places = []
    for index in outline.forward(after_parameters):
        if outline.text(index) in _AFTER_DECLARATOR:
            places.append(index)
            break
        is_call = outline.is_word(index) and outline.text(index + 1) == "("
        if is_call and not places and not _PART_OF_THE_TYPE.search(outline.text(index)):
            places.append(index)
    if not places:
        raise NoEdit(IN_MACRO)
    ends = (outline.tokens[index - 1].end for index in places)
    return [request.written(insertion(end, f" {_keyword(request)}")) for end in ends]


def _parameter_list(outline: Outline, name: int) -> int:
    """The `(` after the function's name."""
    found = name + 2 if outline.text(name) == "~" else name + 1
    if outline.text(name) == "operator":
        # What comes first is part of the name, even if it is `()`.
        found = outline.run_end(outline.partner(name + 1) + 1, ("(",))
    if outline.text(found) != "(":
        raise NoEdit(IN_MACRO)
    return found


def _has_template_parameter_as_base(outline: Outline, class_head: range) -> bool:
    template, _, bases = " ".join(outline.texts(class_head)).partition(" : ")
    parameters = re.findall(r"[<,] (?:class|typename) (?:\.\.\. )?(\w+)", template)
    return not set(parameters).isdisjoint(re.sub(r"<.*>", "", bases).split())


def _keyword(request: EditRequest) -> str:
    """`override`, or the project's own macro for it if that is what the project mostly writes."""
    macros = {macro.name for macro in request.macros if macro.body == "override"}
    if not macros:
        return "override"
    return max(
        [*sorted(macros), "override"],
        key=lambda word: sum(file.declarations.count(word) for file in request.files),
    )
