"""The brackets of a file and what stands around a token, found from its tokens alone.

This is no parser: macros are not expanded, and `<` is not told from a template's bracket. What is built on
it makes a good guess, and a compile has to confirm that. A token is named by its index.
"""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from heapq import merge

from warnbudget.source.lexer import Token, TokenKind
from warnbudget.source.preprocessor import Directive

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
# How many `<` of a template each token opens or closes.
ANGLES = {"<": 1, ">": -1, ">>": -2}
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
CLASS_KEYS = ("struct", "class", "union")
CONTROL_KEYWORDS = frozenset({"if", "else", "for", "while", "switch", "do", "case", "default", "return"})
# The keywords that an expression can follow. Any other word before `(` makes it a call or a declaration.
BEFORE_EXPRESSION = frozenset(
    {"return", "co_return", "co_yield", "co_await", "throw", "case", "else", "do", "and", "or", "not"}
)


class Outline:
    def __init__(self, tokens: Sequence[Token], directives: Sequence[Directive]) -> None:
        self.tokens = tokens
        self._starts = [token.start for token in tokens]
        self._partners: dict[int, int] = {}
        self._parents: list[int | None] = []
        self._pair_brackets([directive for directive in directives if directive.is_conditional])

    def text(self, index: int) -> str:
        """Empty before the first token and after the last."""
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def texts(self, indexes: range) -> list[str]:
        return [self.tokens[index].text for index in indexes]

    def is_word(self, index: int) -> bool:
        return 0 <= index < len(self.tokens) and self.tokens[index].kind is TokenKind.WORD

    def index_at(self, offset: int | None) -> int | None:
        """The token that starts at this offset."""
        index = bisect_left(self._starts, offset or 0)
        return index if index < len(self._starts) and self._starts[index] == offset else None

    def index_near(self, offset: int) -> int:
        """The last token that starts at or before this offset. -1 if there is none."""
        return bisect_left(self._starts, offset + 1) - 1

    def between(self, start: int, end: int) -> range:
        """The tokens that start between two offsets."""
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def partner(self, index: int) -> int:
        """The other bracket of a pair. For any other token, the token itself."""
        return self._partners.get(index, index)

    def parents(self, index: int) -> Iterator[int]:
        """The opening brackets around a token, the innermost first."""
        parent = self._parents[index]
        while parent is not None:
            yield parent
            parent = self._parents[parent]

    def forward(self, index: int) -> Iterator[int]:
        """This token and those after it, up to the bracket that closes around them.

        Of a pair of brackets on the way, only the opening one is given, and nothing between them.
        """
        while index < len(self.tokens) and self.text(index) not in CLOSING:
            yield index
            index = self.partner(index) + 1

    def backward(self, index: int) -> Iterator[int]:
        """Like `forward`, in the other direction. Of a pair of brackets, the closing one is given."""
        while index >= 0 and self.text(index) not in OPENING:
            yield index
            index = self.partner(index) - 1

    def run_start(self, index: int, separators: Container[str]) -> int:
        """Go back from this token to just after a separator, or after the bracket that opens around it."""
        for earlier in self.backward(index - 1):
            if self.text(earlier) in separators:
                break
            index = self.partner(earlier)
        return index

    def run_end(self, index: int, separators: Container[str]) -> int:
        """Go on from this token to a separator, or to the bracket that closes around it."""
        for later in self.forward(index):
            if self.text(later) in separators:
                break
            index = self.partner(later) + 1
        return index

    def item_around(self, index: int) -> range:
        """The tokens between the commas or brackets around this one, such as one argument of a call."""
        return range(self.run_start(index, (",", ";")), self.run_end(index, (",", ";")))

    def opening_of(self, index: int) -> int:
        """For a closing bracket, the one that it closes. For any other token, the token itself."""
        return min(index, self.partner(index))

    def statement_start(self, index: int) -> int:
        """The first token of the statement or declaration that this token is in."""
        for parent in self.parents(index):
            if self.text(parent) == "{":
                break
            index = parent
        for earlier in self.backward(index - 1):
            # The `}` of `Point() : x{1}, y{2} {` ends no statement.
            ends_block = self.text(earlier) == "}" and self.text(earlier + 1) not in (",", "{")
            if ends_block or self.text(earlier) == ";":
                break
            index = self.partner(earlier)
        return index

    def statement(self, part: range) -> range:
        """The statement around these tokens, up to its `;` or the `{` of its block."""
        later = range(part.stop, len(self.tokens))
        end = next((index for index in later if self.text(index) in (";", "{", "}")), later.stop)
        return range(self.statement_start(part.start), end)

    def heads(self, index: int) -> Iterator[range]:
        """What stands before a token in its own statement, and then before each `{` around it.

        For example `return`, then `int size() const`, then `template <class T> class List`.
        """
        for last in (index, *(parent for parent in self.parents(index) if self.text(parent) == "{")):
            yield range(self.statement_start(last), last)

    def _pair_brackets(self, conditionals: Sequence[Directive]) -> None:
        unclosed: list[int] = []
        # Each branch of an #if starts with the same brackets open, as two of them may open the same block.
        unclosed_at_if: list[list[int]] = []
        items: Iterator[Token | Directive] = merge(self.tokens, conditionals, key=lambda item: item.start)
        for item in items:
            if isinstance(item, Token):
                self._add(item, unclosed)
            elif item.name.startswith("if"):
                unclosed_at_if.append(unclosed.copy())
            elif unclosed_at_if and item.name == "endif":
                unclosed_at_if.pop()
            elif unclosed_at_if:
                unclosed = unclosed_at_if[-1].copy()

    def _add(self, token: Token, unclosed: list[int]) -> None:
        index = len(self._parents)
        if (
            token.text in CLOSING
            and unclosed
            and self.text(unclosed[-1]) == OPENING[CLOSING.index(token.text)]
        ):
            opening = unclosed.pop()
            self._partners |= {opening: index, index: opening}
        self._parents.append(unclosed[-1] if unclosed else None)
        if token.text in OPENING:
            unclosed.append(index)
