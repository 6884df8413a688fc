"""The preprocessor's directives, and the #if blocks that they make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from warnbudget.source.lexer import words_in

_DIRECTIVE = re.compile(r"^[ \t\f\v]*((?:#|%:)[ \t]*(\w*)((?:[^\n]*[^ \t\r\n\f\v])?))", re.M)
_DEFINITION = re.compile(r"([\w$]+)(?:\(([^)]*)\))?(.*)", re.S)
_OPENING = ("if", "ifdef", "ifndef")
_CONTINUING = ("elif", "elifdef", "elifndef", "else", "endif")


class MacroDefinition(NamedTuple):
    name: str
    # What stands between the parentheses. None for a macro without them.
    parameters: str | None
    body: str

    @property
    def parameter_names(self) -> set[str]:
        return words_in(self.parameters or "")

    @property
    def names_used(self) -> set[str]:
        """The words of its body, apart from its parameters."""
        return words_in(self.body) - self.parameter_names


@dataclass(frozen=True)
class Directive:
    # Such as "include" or "ifdef".
    name: str
    # What follows the name, without comments.
    text: str
    start: int
    end: int

    @property
    def is_conditional(self) -> bool:
        return self.name in _OPENING or self.name in _CONTINUING

    @property
    def is_include(self) -> bool:
        return self.name in ("include", "include_next", "import")

    @property
    def macro(self) -> MacroDefinition | None:
        """The macro that a #define defines."""
        found = _DEFINITION.match(self.text) if self.name == "define" else None
        return MacroDefinition(found[1], found[2], found[3].strip()) if found else None


class Branch(NamedTuple):
    """The lines between two directives of one #if block, such as its #else and its #endif."""

    opening: Directive
    closing: Directive


@dataclass(frozen=True)
class Conditional:
    # From the #if to the #endif, with any #elif and #else between.
    directives: tuple[Directive, ...]

    @property
    def start(self) -> int:
        return self.directives[0].start

    @property
    def end(self) -> int:
        return self.directives[-1].end

    @property
    def branches(self) -> list[Branch]:
        return [Branch(*pair) for pair in pairwise(self.directives)]

    def branch_at(self, offset: int) -> Branch | None:
        if not self.start <= offset <= self.end:
            return None
        holding = (branch for branch in self.branches if branch.opening.end <= offset <= branch.closing.start)
        return next(holding, None)


def find_directives(code: str) -> list[Directive]:
    """`code` is the result of `lexer.without_comments`."""
    return [Directive(found[2], found[3].strip(), *found.span(1)) for found in _DIRECTIVE.finditer(code)]


def find_conditionals(directives: Iterable[Directive]) -> list[Conditional]:
    """An inner block comes before the block around it. An #if without an #endif is left out."""
    closed: list[Conditional] = []
    unclosed: list[list[Directive]] = []
    for directive in directives:
        if directive.name in _OPENING:
            unclosed.append([directive])
        elif unclosed and directive.name in _CONTINUING:
            unclosed[-1].append(directive)
            if directive.name == "endif":
                closed.append(Conditional(tuple(unclosed.pop())))
    return closed
