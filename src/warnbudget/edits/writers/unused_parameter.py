"""Marking a parameter as unused: `int /*count*/` in C++, and `(void)count;` in C.

C++ gets `(void)count;` too where another build may use the name, as in an assert or an #if branch.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from warnbudget.edits.writers.request import (
    IN_MACRO,
    EditRequest,
    NoEdit,
    Replacement,
    WrittenEdit,
    insertion,
)
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import words_in
from warnbudget.source.outline import Outline

FLAGS = ("-Wunused-parameter",)
_QUOTED_NAME = re.compile(r"['‘]([^'’]+)['’]")
# The start of `size_t n`, `FILE * * files` or `void ( * callback ) (`, with a space between tokens.
_DECLARATION = re.compile(r"(?!(?:return|goto|do|if|while)\b)\w+ (?:[* ]*\w|\( \* \w+ \) [(\[])")


def write(request: EditRequest) -> list[WrittenEdit]:
    file, name = request.file, request.token
    token, body = file.tokens[name], _body(file.outline, name)
    quoted = _QUOTED_NAME.search(request.site.message)
    if not quoted or quoted[1] != file.spelling(token.start, token.end) or body is None:
        raise NoEdit(IN_MACRO)
    if _can_lose_its_name(request, name, body):
        # Without a space, `char */*name*/` would look like the end of a comment.
        space = "" if file.text[token.start - 1].isspace() else " "
        return [request.written(insertion(token.start, f"{space}/*"), insertion(token.end, "*/"))]
    if not _can_be_cast_to_void(file, name, body):
        raise NoEdit("the parameter is a pack, or only some builds have it, so it cannot be cast to void")
    # One edit takes all such parameters of the function, so that they stand in order.
    unused = [file.tokens[index] for index in sorted({name, *_others_to_cast(request, body)})]
    statements = [_statement(request, file.spelling(token.start, token.end)) for token in unused]
    return [request.written(_at_top_of_body(request, body, statements))]


def _others_to_cast(request: EditRequest, body: int) -> Iterator[int]:
    head = range(request.file.outline.statement_start(request.token), body)
    for other in (request.token_of(site) for site in request.unit_sites if site.label in FLAGS):
        if other is None or other not in head or request.file.outline.text(other + 1) == "(":
            continue
        if _can_be_cast_to_void(request.file, other, body) and not _can_lose_its_name(request, other, body):
            yield other


def _body(outline: Outline, name: int) -> int | None:
    """The `{` of the function that has this parameter."""
    parentheses = list(takewhile(lambda parent: outline.text(parent) == "(", outline.parents(name)))
    # With no parentheses around it, it is declared in the old style: `int f(n) int n; {`.
    for start in parentheses or [name]:
        has_initializers = False
        for index in outline.forward(start):
            text = outline.text(index)
            has_initializers |= text == ":"
            follows_name = outline.is_word(index - 1) or outline.text(index - 1) == ">"
            if text == "{" and not (has_initializers and follows_name):
                return index if outline.partner(index) != index else None
            if text == ";" and parentheses:
                return None
    return None


def _can_lose_its_name(request: EditRequest, name: int, body: int) -> bool:
    """Whether no branch of the function, and no macro that it uses, mentions the parameter."""
    file, outline = request.file, request.file.outline
    # With no type before it, the name is the argument of a macro that declares the function.
    if request.must_be_c or outline.text(name - 1) in ("(", ","):
        return False
    last = outline.partner(body)
    while outline.text(last + 1) == "catch":  # The body is a `try` block, whose handlers see the name too.
        last = outline.partner(outline.partner(last + 2) + 1)
    rest = range(name + 1, min(last, len(outline.tokens) - 1))
    words = {outline.text(index) for index in rest if outline.text(index - 1) not in (".", "->", "::")}
    start, end = outline.tokens[name].end, outline.tokens[rest.stop].end
    for directive in (directive for directive in file.directives if start < directive.start < end):
        if directive.is_include:
            return False
        words |= words_in(directive.text)
    macros = request.macros
    while used := [macro for macro in macros if macro.name in words]:
        macros = [macro for macro in macros if macro.name not in words]
        words.update(*(macro.names_used for macro in used))
    return outline.text(name) not in words


def _can_be_cast_to_void(file: SourceFile, name: int, body: int) -> bool:
    around_name, around_body = (file.branches_at(file.tokens[index].start) for index in (name, body))
    return file.outline.text(name - 1) != "..." and around_name == around_body


def _statement(request: EditRequest, name: str) -> str:
    """`(void)name;`, or a call of the project's own macro for that, such as `UNUSED(name);`."""
    for macro in (macro for macro in request.macros if macro.parameters):
        is_cast_to_void = re.sub(r"[()\s]", "", macro.body) == f"void{macro.parameters}"
        if is_cast_to_void and "unused" in macro.name.lower():
            return f"{macro.name}({name});"
    return f"(void){name};"


def _at_top_of_body(request: EditRequest, body: int, statements: list[str]) -> Replacement:
    file, outline = request.file, request.file.outline
    # C89 wants the declarations of a block before its statements.
    last = _last_declaration(outline, body) if request.must_be_c else body
    end, following = outline.tokens[last].end, outline.tokens[last + 1]
    around_body = file.branches_at(outline.tokens[body].start)
    if not set(around_body).issubset(file.branches_at(end)):
        raise NoEdit("the function has another head in another #if branch, which may lack the parameter")
    if file.line_of(following.start) == file.line_of(end):
        return insertion(end, " " + " ".join(statements) + (" " if following.start == end else ""))
    # If the last declaration is in an #if, go past its #endif.
    for block in file.conditionals:
        if (branch := block.branch_at(end)) and branch not in around_body:
            end = block.end
    indentation = file.indentation_at(outline.tokens[body + 1].start)
    if outline.partner(body) == body + 1:
        indentation += _one_indentation(file)
    return insertion(file.line_after(end), "".join(f"{indentation}{statement}\n" for statement in statements))


def _last_declaration(outline: Outline, body: int) -> int:
    """The `;` that ends the declarations at the top of a block, or its `{` if it has none."""
    last = body
    for end in (index for index in outline.forward(body + 1) if outline.text(index) == ";"):
        if not _DECLARATION.match(" ".join(outline.texts(range(last + 1, end)))):
            break
        last = end
    return last


def _one_indentation(file: SourceFile) -> str:
    found = re.search(r"^(?:\S.*)?\{[ \r]*\n([ \t]+)\S", file.code, re.M)
    return found[1] if found else "    "
