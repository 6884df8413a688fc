"""What a file declares each name to be, in a form that a cleanup such as a cast leaves as it was.

Equal code shows that a declaration means the same where the lanes use it. `limit = 4` and `limit = 5` give
equal code for `limit / 2`, and no code at all where nothing uses them. So we compare the declarations too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warnbudget.source.declarators import BUILT_IN_TYPES, STATIC_ASSERTS, find_declarators, specialized_for
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import tokenize
from warnbudget.source.outline import ASSIGNMENTS, CLASS_KEYS, Outline
from warnbudget.source.statements import Statement

# The patterns are matched against tokens with a space after each.
# Words and attributes that only concern warnings, and the macros that projects wrap them in.
FOR_WARNINGS = re.compile(r"\w*(?i:override|nodiscard|unused|lifetimebound|fall_?thr)\w*")
_ATTRIBUTE_FOR_WARNINGS = re.compile(
    rf"\[ \[ (?:\w+ :: )?{FOR_WARNINGS.pattern} \] \] |__attribute__ \( \( {FOR_WARNINGS.pattern} \) \) "
)
_TYPE = r"(?:[A-Za-z_]\w* |:: |[<>*&] )+"
_CAST = re.compile(
    rf"\w+_cast < {_TYPE}> (?=\()"
    # `(x) - 1` is no cast, so a sign may follow only what is plainly a type.
    rf"|(?<!\w )\( (?:{_TYPE}\) (?=[\w(\"'~])|(?:{_TYPE})?(?:{'|'.join(BUILT_IN_TYPES)}|\w+_t|\*) \) )"
)
_NUMBER_WITH_SUFFIX = re.compile(r"\b(0[xX][\da-fA-F]+|\d+)(?:\.0*)?[uUlLfF]*(?= )|\b(\d*\.\d+)[fFlL](?= )")
_ZERO = re.compile(r"\b(?:NULL|nullptr|false) |'\\0' ")
# Zeros at the end of an initializer only spell out what it meant without them.
_LAST_ZEROS = re.compile(r"(?:, (?:0 |\{ (?:0 )?\} )?)+(?=\})")
_ONLY_SPELLING = re.compile(
    r"while \( 0 \) |(?<!\S)(?:[(){};]|do|final|const|constexpr|typedef|using|struct|class) "
)
_NOT_OF_A_FIELD = {"static", "typedef", "using", "friend", "enum", "static_assert"}


class Declared(NamedTuple):
    """One declaration of a name, or one assignment to a local variable."""

    offset: int
    # What stands before the name. For a macro, all of it as it is spelled.
    type: str
    # What the name stands for: an initializer, a macro's body, the default arguments, the members' types.
    value: str


class Name(NamedTuple):
    # The namespaces and classes around it, and last the function if it is local. Empty for a macro.
    scope: tuple[str, ...]
    name: str
    is_local: bool = False
    is_macro: bool = False
    # Those of a specialization, so that `Box<int>` and `Box<long>` are compared apart.
    arguments: str = ""


def declared_names(file: SourceFile) -> dict[Name, list[Declared]]:
    names = defaultdict(list)
    for name, declared in _macros(file):
        names[name].append(declared)
    for statement in dict.fromkeys(file.statement_of.values()):
        if statement.function:
            scope = scope_of(file.outline, statement.function)
            for index, declared in _local_names(file, statement):
                names[Name(scope, file.outline.text(index), is_local=True)].append(declared)
        if not statement.parent.is_code or statement.tokens[0] in STATIC_ASSERTS:
            scope = scope_of(file.outline, statement.parent.owner)
            for index, declared in _other_names(file, statement):
                name = Name(scope, file.outline.text(index), arguments=specialized_for(file.outline, index))
                names[name].append(declared)
    return dict(names)


def scope_of(outline: Outline, statement: Statement | None) -> tuple[str, ...]:
    """The names of this class or function and of those around it. An unnamed namespace has none."""
    names = []
    for outer in statement.with_enclosing() if statement else ():
        name = next((declarator.name for declarator in find_declarators(outline, outer)), None)
        names.append(outer.text if name is None else outline.text(name) + specialized_for(outline, name))
    return tuple(name for name in reversed(names) if name != "namespace { }")


def is_exported_variable(file: SourceFile, declaration: Statement) -> bool:
    """Whether it defines a variable that is in the generated code even if nothing uses it."""
    head, equals, _ = declaration.text.partition(" = ")
    words = head.split()
    is_type = not equals and (declaration.blocks or (head.startswith(CLASS_KEYS) and len(words) == 3))
    # `const char* name` is no constant, and C exports constants too.
    is_constant = "const" in head.rpartition("*")[2].split() and not file.path.endswith(".c")
    other_kinds = {"constexpr", "static", "extern", "inline", "typedef", "using", "template", "enum"}
    return not (declaration.is_in_class or is_type or is_constant) and other_kinds.isdisjoint(words)


def _plain(tokens: Iterable[str]) -> str:
    """Without casts, brackets, `const`, the suffixes of numbers, and the other spellings of zero."""
    text = _ATTRIBUTE_FOR_WARNINGS.sub("", "".join(f"{token} " for token in tokens))
    text = _NUMBER_WITH_SUFFIX.sub(r"\1\2", _ZERO.sub("0 ", _CAST.sub("", text)))
    return _ONLY_SPELLING.sub("", _LAST_ZEROS.sub("", text))


def _macros(file: SourceFile) -> Iterator[tuple[Name, Declared]]:
    for directive in file.directives:
        if directive.name in ("define", "undef") and directive.text and directive.start >= file.preamble_end:
            name, *rest = (token.text for token in tokenize(directive.text))
            # The colon keeps the parameters of `F(x) (int)x` apart from its body.
            macro = directive.macro
            body = [token.text for token in tokenize(macro.body)] if macro else []
            value = f"{directive.name} {_plain(rest[: len(rest) - len(body)])}: {_plain(body)}"
            yield Name((), name, is_macro=True), Declared(directive.start, " ".join(rest), value)


def _local_names(file: SourceFile, statement: Statement) -> Iterator[tuple[int, Declared]]:
    """The parameters and variables that the statement declares or assigns to."""
    outline = file.outline
    for index in filter(outline.is_word, statement.indexes):
        before, after = outline.text(index - 1), outline.text(index + 1)
        is_function_name = after == "(" and not statement.parent.is_code
        start = None if is_function_name else file.declarations.declaration_start(index)
        is_assignment = after in ASSIGNMENTS or after in ("++", "--")
        is_assigned = before in ("++", "--") or (is_assignment and before not in (".", "->"))
        if start is not None or is_assigned:
            item = outline.item_around(index)
            value = [outline.text(later) for later in range(index, item.stop) if later in statement.span]
            own_type = outline.texts(range(index if start is None else start, index))
            yield index, Declared(outline.tokens[index].start, _plain(own_type), _plain([before, *value]))


def _other_names(file: SourceFile, statement: Statement) -> Iterator[tuple[int, Declared]]:
    outline = file.outline
    # An enumerator without a value is one more than the last.
    last_value = ""
    for declarator in find_declarators(outline, statement):
        name, span = declarator.name, declarator.span
        before, after = outline.texts(range(span.start, name)), outline.texts(range(name + 1, span.stop))
        own_type, value = _plain(before), _plain(after)
        if outline.text(name) in STATIC_ASSERTS:
            value = _plain(outline.texts(outline.item_around(name + 2)))
        elif declarator.is_function:
            own_type, value = "", _default_arguments(outline, statement)
        elif declarator.is_enumerator:
            value = last_value = value or f"{last_value}+"
        elif statement.blocks and "=" not in after:
            own_type, value = "", _layout(outline, statement)
        elif {"typedef", "using"}.intersection(before):
            own_type, value = "", own_type + value.removeprefix("= ")
        elif is_exported_variable(file, statement):
            value = ""  # It is compared as part of the code.
        yield name, Declared(outline.tokens[name].start, own_type, value)


def _default_arguments(outline: Outline, function: Statement) -> str:
    """Also those of its template parameters."""
    signs = (index for index in function.indexes if outline.text(index) == "=")
    return ", ".join(
        _plain(outline.texts(range(sign + 1, outline.item_around(sign).stop)))
        for sign in signs
        if outline.text(sign - 1) != "operator" and outline.text(sign + 2) != ";"
    )


def _layout(outline: Outline, statement: Statement) -> str:
    """What decides how a class lies in memory: its bases, attributes, fields' types and virtual functions."""
    names = {declarator.name for declarator in find_declarators(outline, statement)}
    parts = [_plain(outline.text(index) for index in statement.indexes if index not in names)]
    for member in statement.blocks[0].statements:
        for declarator in find_declarators(outline, member):
            # In a derived class, `virtual` may only repeat what the base says.
            if declarator.is_function and "virtual" in member.tokens and ":" not in statement.tokens:
                parts.append(outline.text(declarator.name))
            elif not declarator.is_function and _NOT_OF_A_FIELD.isdisjoint(member.tokens):
                parts.append(_plain(outline.texts(range(declarator.span.start, declarator.name))))
    return "; ".join(parts)
