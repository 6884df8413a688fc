"""The tree of a file's statements and declarations. Like the outline that it reads, this is a good guess.

The compiler's line tables name only the tokens that have an instruction. The tree tells what the others
belong to: the argument of a call, a function's signature, or a member of a class template.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from warnbudget.source.outline import ANGLES, CLASS_KEYS, OPENING, Outline

_BLOCK_KEYWORDS = ("if", "else", "for", "while", "do", "switch", "try", "catch")
# The patterns are matched against tokens with a space between them.
_ATTRIBUTE = re.compile(r"\[ \[ .*? \] \] ?|__attribute__ \( \( (?:[^()]|\([^()]*\))*\) \) ?")
TEMPLATE_PARAMETERS = re.compile(r"\btemplate < [^>]")
_ENDS_A_SIGNATURE = re.compile(r"(?:\)|\)(?: (?:const|volatile|&|&&|noexcept|override|final))+|\) -> .*)$")
_ENDS_A_LAMBDA = re.compile(r"(?:[)\]]|mutable|noexcept|constexpr|\) -> [^,(]*)$")
_MACRO_CALL = re.compile(r"[A-Z_][A-Z\d_]* \(")


@dataclass(eq=False)
class Block:
    """What stands between a pair of braces, other than an initializer's."""

    # None for the file itself.
    owner: "Statement | None"
    # False for a namespace, a class and the file itself.
    is_code: bool
    statements: list["Statement"] = field(default_factory=list)


@dataclass(eq=False)
class Statement:
    """A statement or a declaration. `if (x)` and `case 1:` are statements of their own."""

    parent: Block
    # The statement before it in the same block.
    previous: "Statement | None"
    # Its own tokens, without those in its blocks, and their indexes in the outline.
    tokens: list[str] = field(default_factory=list)
    indexes: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """The tokens with a space between them, without attributes."""
        return _ATTRIBUTE.sub("", " ".join(self.tokens))

    @property
    def span(self) -> range:
        """The indexes of its tokens, with those in its blocks."""
        return range(self.indexes[0], self.indexes[-1] + 1)

    @property
    def has_body(self) -> bool:
        return any(block.is_code for block in self.blocks)

    @property
    def is_control(self) -> bool:
        """Such as `if (x)`, `else` or `while (x) { ... }`."""
        return self.tokens[0] in _BLOCK_KEYWORDS

    @property
    def is_template(self) -> bool:
        """Also a specialization, but not an explicit instantiation such as `template class Box<int>;`."""
        return self.text.startswith("template <")

    @property
    def is_full_specialization(self) -> bool:
        """Such as `template <> struct Box<int>`, which the compiler reads even if nothing uses it."""
        return self.is_template and not TEMPLATE_PARAMETERS.search(self.text)

    @property
    def is_in_class(self) -> bool:
        owner = self.parent.owner
        return (
            owner is not None and not self.parent.is_code and any(key in owner.tokens for key in CLASS_KEYS)
        )

    @property
    def function(self) -> "Statement | None":
        """The outermost function that this statement is, or is in."""
        return next((outer for outer in reversed([*self.with_enclosing()]) if outer.has_body), None)

    @property
    def guard(self) -> "Statement | None":
        """What decides whether this statement runs: the `if (x)` before it, or the owner of its block."""
        earlier = self.previous
        if self.tokens[0] == "else":
            while earlier and earlier.tokens[0] != "if":
                earlier = earlier.previous
        elif earlier and (earlier.blocks or not earlier.is_control):
            earlier = None
        return earlier or self.parent.owner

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


def find_statements(outline: Outline) -> dict[int, Statement]:
    """For the index of each token, the innermost statement that it is part of."""
    statement_of: dict[int, Statement] = {}
    waiting = [(Block(None, is_code=False), range(len(outline.tokens)))]
    while waiting:
        block, indexes = waiting.pop()
        waiting += _fill(block, indexes, outline)
        statement_of |= {index: statement for statement in block.statements for index in statement.indexes}
    return statement_of


def _fill(block: Block, indexes: range, outline: Outline) -> Iterator[tuple[Block, range]]:
    """Splits these tokens into the block's statements. It yields each inner block with its tokens."""
    statement, index = Statement(block, None), indexes.start
    # The closing bracket of the outermost pair that is open.
    brackets_end = -1
    while index < indexes.stop:
        if not statement.tokens:
            block.statements.append(statement)
        text, partner, inner = outline.text(index), outline.partner(index), None
        if text in OPENING and index < partner < indexes.stop:
            inner = _block_after(statement, index < brackets_end) if text == "{" else None
            brackets_end = brackets_end if inner else max(brackets_end, partner)
        own = [index, partner] if inner else [index]
        statement.indexes += own
        statement.tokens += map(outline.text, own)
        if inner:
            statement.blocks.append(inner)
            yield inner, range(index + 1, partner)
        index = own[-1] + 1
        if index > brackets_end and _is_complete(statement, inner is not None, outline):
            statement = Statement(block, statement)


def _block_after(statement: Statement, is_in_brackets: bool) -> Block | None:
    """The block that a `{` opens here. None if it opens an initializer or a list of enumerators."""
    tokens = statement.tokens
    outer = [] if is_in_brackets else _outside_brackets(tokens)
    if is_in_brackets or statement.parent.is_code or ("=" in outer and "operator" not in tokens):
        is_plain_block = not is_in_brackets and (not tokens or statement.is_control)
        is_array = outer[-1:] == ["]"] and "=" not in tokens and "return" not in tokens
        if is_plain_block or (_ENDS_A_LAMBDA.search(" ".join(tokens[-40:])) and not is_array):
            return Block(statement, is_code=True)
        is_local_class = not is_in_brackets and "=" not in tokens and tokens[0] in CLASS_KEYS
        return Block(statement, is_code=False) if is_local_class else None
    text = _ATTRIBUTE.sub("", " ".join(tokens)).strip()
    if not _ENDS_A_SIGNATURE.search(text):
        if "enum" in outer and "(" not in outer:
            return None
        if "namespace" in outer or any(key in outer for key in CLASS_KEYS) or text.endswith('"'):
            return Block(statement, is_code=False)
    # As in `Point(int x) : x_{x}`.
    initializes_member = ":" in outer and not text.endswith((")", "}"))
    return Block(statement, is_code=True) if ("(" in outer and not initializes_member) or not tokens else None


def _outside_brackets(tokens: list[str]) -> list[str]:
    """Without what is in parentheses, and without a template's parameters."""
    outer: list[str] = []
    parentheses = angles = 0
    for token in tokens:
        if not parentheses and (angles or (token == "<" and outer[-1:] == ["template"])):
            angles = max(angles + ANGLES.get(token, 0), 0)
        elif not parentheses:
            outer.append(token)
        parentheses = max(parentheses + (token == "(") - (token == ")"), 0)
    return outer


def _is_complete(statement: Statement, closes_block: bool, outline: Outline) -> bool:
    tokens, end = statement.tokens, statement.indexes[-1]
    first, last, following = tokens[0], tokens[-1], outline.text(end + 1)
    if closes_block:
        # A class goes on to its semicolon, and a lambda to the end of its expression.
        is_namespace = "namespace" in tokens or first == "extern"
        goes_on = following in (";", ",", "(") and not statement.is_control
        return not goes_on and (statement.has_body or is_namespace)
    if last == ":":
        return first == "case" or len(tokens) == 2
    if last == ";":
        return True
    if statement.is_control:
        return following != "{" and last in (")", "else", "do")
    # A macro's call need not end with a semicolon.
    is_one_call = outline.partner(end) == statement.indexes[0] + 1
    return is_one_call and bool(_MACRO_CALL.match(" ".join(tokens[:2]))) and outline.is_word(end + 1)
