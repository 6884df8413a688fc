"""Whether a token in a function was compiled into code, or was in a part that the compiler discarded."""

import re
from collections.abc import Iterator

from warnbudget.experiment.coverage.compiled_sources import CompiledSources
from warnbudget.source.declarators import BUILT_IN_TYPES
from warnbudget.source.file import SourceFile
from warnbudget.source.outline import BEFORE_EXPRESSION, Outline
from warnbudget.source.statements import Statement

# The patterns are matched against tokens with a space between them.
_NEVER_HAS_CODE = re.compile(
    r"(?:using|typedef|static_assert|_Static_assert|enum|struct|class|union|extern|static|const|constexpr)\b.*"
    r"|(?:\( void \)|static_cast < void >|\w*(?i:unused)\w*) [\w(), ]*;"
    r"|(?:case .*|\w+) :|\{ \}"
    # A declaration without an initializer, a plain jump such as `break;`, or nothing at all.
    r"|(?!return [^;]|throw |delete )(?:[\w$]+ |:: |[<>*&,\[\]] |>> )*;?"
)
_CONDITION_IS_A_LITERAL = re.compile(r"(?:for \( ; ; \)|while \( (?:[01]|true|false) \))")
_KNOWN_AT_COMPILE_TIME = re.compile(
    r"(?:sizeof|alignof|noexcept|__builtin_constant_p) (?:\.\.\. )?\((?:[^()]|\([^()]*\))*\)"
    r"|\w+ <.*> :: value|\w+_v <.*>|\w+ :: |static_cast|true|false|nullptr"
)
_SHORT_CIRCUITS = ("?", "&&", "||")
_ENDS_AN_EXPRESSION = {",", ";", "=", "}", *BEFORE_EXPRESSION}


def _needs_no_instruction(statement: Statement) -> bool:
    """Whether this statement of a function can be compiled and yet make no code."""
    return statement.is_control or _NEVER_HAS_CODE.fullmatch(statement.text) is not None


def is_compiled(sources: CompiledSources, file: SourceFile, index: int) -> bool:
    """`index` is a token of a statement in a function."""
    statement = file.statement_of[index]
    return _statement_runs(sources, file, statement) and not _may_be_discarded(sources, file, index)


def _statement_runs(sources: CompiledSources, file: SourceFile, statement: Statement) -> bool:
    def has_code(statement: Statement) -> bool:
        return sources.has_code(file.path, statement.span)

    if not statement.parent.is_code:
        return has_code(statement)
    if statement.is_control and "(" in statement.tokens and not _CONDITION_IS_A_LITERAL.match(statement.text):
        # A condition without code is a constant, which may have another value in another build.
        condition = statement.indexes[:-2] if statement.blocks else statement.indexes
        is_catch = statement.tokens[0] == "catch"
        return sources.has_code(file.path, statement.span if is_catch else condition)
    if sources.has_code(file.path, statement.indexes):
        return True
    guard = statement.guard
    if guard is None or not _needs_no_instruction(statement):
        return False
    if statement.blocks and has_code(statement):
        return True
    if guard is statement.parent.owner and statement.tokens[0] != "case":
        neighbours = statement.parent.statements
        if any(map(has_code, neighbours)):
            return True
        if guard.parent.is_code and not all(map(_needs_no_instruction, neighbours)):
            return False
    return _statement_runs(sources, file, guard)


def _may_be_discarded(sources: CompiledSources, file: SourceFile, index: int) -> bool:
    """Such as `b` in `sizeof(long) == 8 ? a : b`, or in `kTrace && b`."""
    outline, statement = file.outline, file.statement_of[index]
    levels = [index, *(bracket for bracket in outline.parents(index) if bracket in statement.span)]
    for level in levels:
        for condition, operand in _conditions_before(outline, level):
            # gcc puts the code of a folded expression at its last token, whichever operand is left.
            is_last = outline.text(operand.stop) in (";", ")", ",")
            if sources.has_code(file.path, operand[:-1] if is_last else operand):
                continue
            if _is_constant(sources, file, statement, outline.texts(condition)):
                return True
    return False


def _conditions_before(outline: Outline, index: int) -> Iterator[tuple[range, range]]:
    """Each operand that decides whether this token is evaluated, with the operand that holds the token.

    If the token is in such a condition itself, the second range is empty.
    """
    index = outline.opening_of(index)
    start = outline.run_start(index, _ENDS_AN_EXPRESSION)
    conditions, own = [], range(0)
    for later in outline.forward(start):
        text = outline.text(later)
        if text in (*_SHORT_CIRCUITS, ":", ",", ";"):
            if text in _SHORT_CIRCUITS:
                conditions.append(range(start, later))
            if later >= index:
                own = range(start, later)
                break
            start = later + 1
        own = range(start, outline.partner(later) + 1)
    return ((condition, range(0) if condition == own else own) for condition in conditions if condition)


def _is_constant(sources: CompiledSources, file: SourceFile, statement: Statement, tokens: list[str]) -> bool:
    rest = _KNOWN_AT_COMPILE_TIME.sub("", " ".join(tokens)).split()
    names = [word for word in rest if word.isidentifier() and word not in BUILT_IN_TYPES]
    return "auto" not in tokens and all(_names_a_constant(sources, file, statement, name) for name in names)


def _names_a_constant(sources: CompiledSources, file: SourceFile, statement: Statement, name: str) -> bool:
    outline, function = file.outline, statement.function
    for declaration in file.declarations.of(name):
        if function and declaration.start in function.span and declaration.stop <= statement.span.start:
            words, value = outline.texts(declaration), outline.item_around(declaration.stop)
            if outline.text(declaration.start - 1) == "<" or "constexpr" in words:
                return True
            if "const" not in words or outline.text(declaration.stop) != "=":
                return False
            initializer = outline.texts(range(declaration.stop + 1, value.stop))
            return _is_constant(sources, file, file.statement_of[declaration.start], initializer)
    declares_it = re.compile(
        rf"(?:\bconst\b[^;(){{}}]*\b{name}\s*[={{]|\b(?:constexpr|template\s*<)[^;(){{}}]*\b{name}\s*[={{(,>]"
        rf"|\benum\b[^;()]*\b{name}\b)"
    )
    in_project = (declares_it.search(other.code) for other in sources.project_files_with(name, file.path))
    return name.isupper() or sources.is_macro(name) or any(in_project)
