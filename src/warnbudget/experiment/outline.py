"""The statements and declarations of a source file, found from its punctuation alone.

The compiler's line tables name only the lines that have an instruction. The outline tells what the others
belong to: the second line of a call, a function's signature, or a member of a class template.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from warnbudget.source.file import SourceFile

_CLASS_KEYS = ("struct", "class", "union")
_CONTROL_KEYWORDS = ("if", "else", "for", "while", "do", "switch", "try", "catch")
# The patterns below are for `Statement.text`.
_ENDS_A_SIGNATURE = re.compile(r"(?:\)|\)(?: (?:const|volatile|&|&&|noexcept|override|final))+|\) -> .*)$")
_ENDS_A_LAMBDA = re.compile(r"(?:[)\]]|mutable|noexcept|constexpr|\) -> [^,(]*)$")
_MACRO_CALL = re.compile(r"[A-Z_][A-Z\d_]* \(")
_ATTRIBUTE = re.compile(r"\[ \[ .*? \] \] ?|__attribute__ \( \( .*? \) \) ?")
_LABEL = re.compile(r"(?:case .*|\w+) :$")
_NEVER_HAS_CODE = re.compile(
    r"(?:using|typedef|static_assert|_Static_assert|enum|struct|class|union|extern)\b.*"
    r"|(?:\( void \)|static_cast < void >|\w*(?i:unused)\w*) [\w(), ]*;"
    # A declaration without an initializer, a plain jump such as `break;`, or nothing at all.
    r"|(?!return [^;]|throw |delete )(?:[\w$]+ |:: |[<>*&,\[\]] |>> )*;?"
)


@dataclass(eq=False)
class Block:
    """What stands between a pair of braces, other than an initializer's."""

    owner: "Statement | None"
    # False for a namespace, a class and the file itself.
    is_code: bool
    statements: list["Statement"] = field(default_factory=list)


@dataclass(eq=False)
class Statement:
    """A statement or a declaration. `if (x)` and `case 1:` are statements of their own."""

    parent: Block
    # Without the tokens in its blocks.
    tokens: list[str] = field(default_factory=list)
    token_lines: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """The tokens with a space between them, without attributes."""
        return _ATTRIBUTE.sub("", " ".join(self.tokens))

    @property
    def all_lines(self) -> range:
        return range(self.token_lines[0], self.token_lines[-1] + 1)

    @property
    def has_body(self) -> bool:
        return any(block.is_code for block in self.blocks)

    @property
    def needs_no_instruction(self) -> bool:
        """Whether this statement of a function can be compiled and yet make no code."""
        text = self.text
        is_structure = text.partition(" ")[0] in (*_CONTROL_KEYWORDS, "{")
        return is_structure or bool(_LABEL.match(text) or _NEVER_HAS_CODE.fullmatch(text))

    @property
    def is_macro_call(self) -> bool:
        return _MACRO_CALL.match(self.text) is not None

    @property
    def is_in_class(self) -> bool:
        owner = self.parent.owner
        return owner is not None and any(key in owner.tokens for key in _CLASS_KEYS)

    def with_enclosing(self) -> Iterator["Statement"]:
        statement: Statement | None = self
        while statement:
            yield statement
            statement = statement.parent.owner

    def with_enclosed(self) -> Iterator["Statement"]:
        waiting = [self]
        while waiting:
            yield (statement := waiting.pop())
            waiting += (inner for block in statement.blocks for inner in block.statements)


def statements_by_line(file: SourceFile) -> dict[int, list[Statement]]:
    by_line: dict[int, list[Statement]] = {}
    statement = Statement(Block(None, is_code=False))
    # The statements whose blocks are open, each with its own open brackets.
    enclosing: list[tuple[Statement, list[str]]] = []
    brackets: list[str] = []
    lines = [file.line_of(token.start) for token in file.tokens]
    for index, token in enumerate(file.tokens):
        text, line = token.text, lines[index]
        closes_block = text == "}" and "{" not in brackets and bool(enclosing)
        if closes_block:
            statement, brackets = enclosing.pop()
        block = _block_after(statement, brackets) if text == "{" else None
        if not statement.tokens:
            statement.parent.statements.append(statement)
        statement.tokens.append(text)
        statement.token_lines.append(line)
        if statement not in by_line.setdefault(line, []):
            by_line[line].append(statement)

        if block:
            statement.blocks.append(block)
            enclosing.append((statement, brackets))
            statement, brackets = Statement(block), []
        elif text in ("(", "[", "{"):
            brackets.append(text)
        elif text in (")", "]", "}") and brackets and not closes_block:
            brackets.pop()
        if statement.tokens and not brackets and index + 1 < len(lines):
            following = file.tokens[index + 1].text
            if _is_complete(statement, closes_block, following, lines[index + 1] > line):
                statement = Statement(statement.parent)
    return by_line


def _block_after(statement: Statement, brackets: list[str]) -> Block | None:
    """The block that a `{` opens here. None if it opens an initializer or a list of enumerators."""
    tokens = statement.tokens
    if (
        brackets
        or statement.parent.is_code
        or ("=" in _outside_brackets(tokens) and "operator" not in tokens)
    ):
        is_plain_block = not brackets and (not tokens or tokens[0] in _CONTROL_KEYWORDS)
        is_array = tokens[-1:] == ["]"] and not brackets and "=" not in tokens and "return" not in tokens
        if is_plain_block or (_ENDS_A_LAMBDA.search(" ".join(tokens[-40:])) and not is_array):
            return Block(statement, is_code=True)
        is_local_class = not brackets and "=" not in tokens and tokens[0] in _CLASS_KEYS
        return Block(statement, is_code=False) if is_local_class else None
    outer = _outside_brackets(tokens)
    text = _ATTRIBUTE.sub("", " ".join(tokens)).strip()
    if not _ENDS_A_SIGNATURE.search(text):
        if "enum" in outer and "(" not in outer:
            return None
        if "namespace" in outer or any(key in outer for key in _CLASS_KEYS) or text.endswith('"'):
            return Block(statement, is_code=False)
    return Block(statement, is_code=True) if "(" in outer or not tokens else None


def _outside_brackets(tokens: list[str]) -> list[str]:
    """Without what is in parentheses, and without a template's parameters."""
    outer: list[str] = []
    parentheses = angles = 0
    for token in tokens:
        if not parentheses and (angles or (token == "<" and outer[-1:] == ["template"])):
            angles = max(angles + {"<": 1, ">": -1, ">>": -2}.get(token, 0), 0)
        elif not parentheses:
            outer.append(token)
        parentheses = max(parentheses + (token == "(") - (token == ")"), 0)
    return outer


def _is_complete(statement: Statement, closes_block: bool, following: str, ends_line: bool) -> bool:
    first, last = statement.tokens[0], statement.tokens[-1]
    if closes_block:
        # A class goes on to its semicolon, and a lambda to the end of its expression.
        is_namespace = "namespace" in statement.tokens or first == "extern"
        return following not in (";", ",", "(") and (statement.has_body or is_namespace)
    if last == ":":
        return first == "case" or len(statement.tokens) == 2
    if following == "{":
        return False
    if first in _CONTROL_KEYWORDS and last in (")", "else", "do"):
        return True
    # A macro's call need not end with a semicolon.
    is_macro_call = last == ")" and ends_line and _MACRO_CALL.match(" ".join(statement.tokens[:2]))
    return last == ";" or bool(is_macro_call and following[0].isidentifier())
