"""Finding the macros that a project wraps its diagnostic pragmas in, such as QUIET("-Wshadow")."""

import re
from collections.abc import Iterable, Mapping

from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import tokenize, words_in
from warnbudget.source.outline import Outline
from warnbudget.source.preprocessor import MacroDefinition

PUSH, POP, IGNORED = "push", "pop", "ignored"
# The macro also does something else, so removing a use of it could change the program.
MORE = "more"
# An `ignored` counts only if its flag is not written out, and so is the macro's argument.
_ACTION = re.compile(r'diagnostic\s+(push|pop|ignored(?!\s*\\?"-W[\w#]))')
_PRAGMA_OPERATORS = ("_Pragma", "__pragma")

# For each macro, what it does: PUSH, POP, IGNORED (for the flag that it is given) and MORE.
Macros = Mapping[str, frozenset[str]]


def find_macros(files: Iterable[SourceFile]) -> Macros:
    """A macro with several definitions does all that any of them does."""
    definitions = [macro for file in files for macro in file.macros]
    makers = _pragma_makers(definitions)
    definitions = [macro for macro in definitions if macro.name in makers]
    macros: dict[str, frozenset[str]] = {}
    # One macro may use another, so repeat until nothing is added.
    while True:
        before = dict(macros)
        for macro in definitions:
            if actions := _actions(macro, before):
                macros[macro.name] = macros.get(macro.name, frozenset()) | actions
        if macros == before:
            break
    # Only now is it known which macros take a flag.
    mixed = {macro.name for macro in definitions if _does_more(macro, macros)}
    mixed = _with_users(mixed, definitions)
    return macros | {name: macros.get(name, frozenset()) | {MORE} for name in mixed}


def _pragma_makers(definitions: list[MacroDefinition]) -> set[str]:
    direct = {macro.name for macro in definitions if _ACTION.search(macro.body)}
    return _with_users({*direct, *_PRAGMA_OPERATORS}, definitions)


def _with_users(names: set[str], definitions: list[MacroDefinition]) -> set[str]:
    """These names, and the macros that use one of them, directly or not."""
    words = [(macro.name, words_in(macro.body)) for macro in definitions]
    while users := {name for name, used in words if name not in names and not names.isdisjoint(used)}:
        names = names | users
    return names


def _actions(macro: MacroDefinition, macros: Macros) -> set[str]:
    inherited = (action for word in words_in(macro.body) for action in macros.get(word, ()))
    actions = {*_ACTION.findall(macro.body), *inherited}
    return actions if macro.parameters else actions - {IGNORED}


def _does_more(macro: MacroDefinition, macros: Macros) -> bool:
    """Whether a macro with an argument expands to anything but a pragma that is made from that argument."""
    if not macro.parameters:
        return False
    parameters = macro.parameter_names | {"__VA_ARGS__"}
    parts = _top_level_parts(macro.body)
    if IGNORED not in macros.get(macro.name, ()):
        # A wrapper such as `#define DO(x) _Pragma(#x)` has one part.
        return len(parts) > 1
    return not all(
        words_in(part) & parameters and IGNORED in _actions(macro._replace(body=part), macros)
        for part in parts
    )


def _top_level_parts(body: str) -> list[str]:
    """`DO(pack(1)) DO(x);` has the parts `DO(pack(1))` and `DO(x)`."""
    outline = Outline(list(tokenize(body)), ())
    spans: list[tuple[int, int]] = []
    for index in outline.forward(0):
        start, end = outline.tokens[index].start, outline.tokens[outline.partner(index)].end
        if outline.text(index) == "(" and spans:
            spans[-1] = spans[-1][0], end
        elif outline.text(index) != ";":
            spans.append((start, end))
    return [body[start:end] for start, end in spans]
