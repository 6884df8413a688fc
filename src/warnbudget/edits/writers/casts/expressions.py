"""Where an expression begins and ends, and putting a cast around it."""

from warnbudget.edits.writers.request import Replacement, insertion
from warnbudget.source.lexer import TokenKind
from warnbudget.source.outline import ASSIGNMENTS, BEFORE_EXPRESSION, Outline

_PREFIXES = ("-", "+", "~", "!", "*", "&", "++", "--", "::", "sizeof")
_AROUND_CONDITIONAL = ASSIGNMENTS | {",", ";", "return", "co_return", "case"}


def operand_end(outline: Outline, first: int) -> int:
    """The token after the operand that a C cast before `first` takes: `-p->x[1]` in `-p->x[1] + 2`."""
    index = first
    while outline.text(index) in _PREFIXES or _is_cast(outline, index):
        index = outline.partner(index) + 1
    index = outline.partner(index) + 1
    while True:
        if outline.text(index) in (".", "->", "::"):
            index += 2
        elif outline.text(index) in ("(", "[", "++", "--"):
            index = outline.partner(index) + 1
        else:
            return index


def with_parentheses(outline: Outline, expression: range) -> range:
    """The expression with the parentheses that group it, if it has any. Those of a call do not count."""
    opening = expression.start - 1
    if outline.text(opening) != "(" or outline.partner(opening) != expression.stop:
        return expression
    before = outline.text(opening - 1)
    is_call = before in (")", "]", ">", "}") or (
        outline.is_word(opening - 1) and before not in BEFORE_EXPRESSION
    )
    return expression if is_call else range(opening, expression.stop + 1)


def conditional_around(outline: Outline, operand: range) -> range | None:
    """The whole of `a ? b : c`, if the operand is its b or its c. Of nested ones, the outermost."""
    operand = with_parentheses(outline, operand)
    if outline.text(operand.start - 1) not in ("?", ":"):
        return None
    whole = range(
        outline.run_start(operand.start, _AROUND_CONDITIONAL), outline.run_end(operand.stop, (",", ";"))
    )
    return (conditional_around(outline, whole) or whole) if "?" in outline.texts(whole) else None


def enclosed(outline: Outline, expression: range, before: str, after: str = "") -> list[Replacement]:
    """The insertions that make `before(expression)after`. Parentheses that it already has are used."""
    start, end = outline.tokens[expression.start].start, outline.tokens[expression[-1]].end
    if outline.text(expression.start) != "(" or outline.partner(expression.start) != expression[-1]:
        before, after = f"{before}(", f"){after}"
    return [insertion(start, before), insertion(end, after)] if after else [insertion(start, before)]


def space_before(outline: Outline, index: int) -> str:
    """A space, where a word that is put before this token would join the one before it, as in `return(x)`."""
    touches = outline.is_word(index - 1) and outline.tokens[index - 1].end == outline.tokens[index].start
    return " " if touches else ""


def _is_cast(outline: Outline, index: int) -> bool:
    """Whether these are parentheses with an operand right after them."""
    after = outline.partner(index) + 1
    if outline.text(index) != "(" or after >= len(outline.tokens):
        return False
    ends_like_a_type = outline.text(after - 2) in ("*", "&")
    return ends_like_a_type or outline.tokens[after].kind is not TokenKind.PUNCTUATION
