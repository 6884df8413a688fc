"""Finding the diagnostic pragmas of a source file: as directives, as _Pragma, and through macros."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import TokenKind
from warnbudget.source.pragma_macros import IGNORED, MORE, POP, PUSH, Macros, find_macros
from warnbudget.source.preprocessor import Directive
from warnbudget.source.splice import Splice

__all__ = [
    "COMPLAINTS",
    "IGNORED",
    "NO_COMPLAINTS",
    "POP",
    "PUSH",
    "Pragma",
    "find_macros",
    "find_pragmas",
    "regions",
]

# The warnings about a pragma, or a flag in it, that the compiler does not know.
COMPLAINTS = ("-Wunknown-warning-option", "-Wunknown-pragmas", "-Wpragmas")
# These options silence the complaints about a `Pragma.mask`.
NO_COMPLAINTS = ("-Wno-unknown-warning-option", "-Wno-pragmas")
_WORDS = (
    r"(?:(?P<namespace>clang|GCC)\s+)?diagnostic\s+(?P<action>push|pop|ignored|warning|error|fatal)\b"
    rf'(?:\s*\\?"-W(?P<name>{flags.NAME})\\?")?'
)
_DIRECTIVE = re.compile(rf"(?:#|%:)\s*pragma\s+{_WORDS}")
# _Pragma("clang diagnostic push"), or a project's own PRAGMA(diagnostic push).
_CALL = re.compile(rf'(?P<calls>(?:\w+\s*\(\s*){{1,4}})"?\s*{_WORDS}\s*"?(?P<closes>(?:\s*\))+)')
# QUIET_PUSH, QUIET("-Wshadow") or QUIET(shadow).
_MACRO_USE = re.compile(rf'(\w+)(?:\s*\(\s*(?:"?(?:-W)?(?P<name>{flags.NAME})"?\s*)?\))?')


@dataclass(frozen=True)
class Pragma:
    file: SourceFile
    start: int
    end: int
    # push, pop, ignored, warning, error or fatal.
    action: str
    # clang or GCC. None if a macro chooses it.
    namespace: str | None = None
    # The offsets of the flag's name, without its -W.
    name_span: tuple[int, int] | None = None
    # False for the use of a macro that does more than this pragma, such as packing structs.
    removable: bool = True

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    @property
    def option(self) -> str:
        """The flag as it is written."""
        return "-W" + self.file.text[slice(*self.name_span)] if self.name_span else ""

    @property
    def flag(self) -> str:
        return flags.canonical(self.option)

    def mask(self, number: int = 0) -> Splice:
        """A number in place of the flag turns the pragma off, even if a macro makes the pragma.

        A compiler that meets the pragma then warns of an unknown flag, which shows that it is in use.
        """
        start, end = self.name_span or (0, 0)
        return Splice(self.file.path, start, end, str(number).zfill(end - start).encode())

    @property
    def definition(self) -> Directive | None:
        """The #define that it is in."""
        return self.file.definition_at(self.start)

    @property
    def conditions(self) -> list[str]:
        """What the #if lines around it require. In the #else of `#if A`, that is `!(A)`."""
        required = []
        for conditional in self.file.conditionals:
            if branch := conditional.branch_at(self.start):
                earlier = conditional.directives[: conditional.directives.index(branch.opening)]
                required += [f"!({directive.text})" for directive in earlier]
                negation = "!" if branch.opening.name.endswith("ndef") else ""
                required.append(negation + branch.opening.text)
        return required


def find_pragmas(file: SourceFile, macros: Macros | None = None) -> list[Pragma]:
    """In the order of the file. With the result of `find_macros`, also the uses of those macros."""
    macros = macros or {}
    found = list(_written_out(file, macros)) if b"diagnostic" in file.data else []
    if any(name in file.text for name in macros):
        starts = {pragma.start for pragma in found}
        found += [pragma for pragma in _through_macros(file, macros) if pragma.start not in starts]
    return sorted(found, key=lambda pragma: pragma.start)


def regions(pragmas: Iterable[Pragma]) -> list[tuple[Pragma, Pragma]]:
    """Each push of one file with its pop, inner pairs first. One in a #define pairs only within it."""
    unclosed: dict[Directive | None, list[Pragma]] = {}
    pairs = []
    for pragma in pragmas:
        pushes = unclosed.setdefault(pragma.definition, [])
        if pragma.action == PUSH:
            pushes.append(pragma)
        elif pragma.action == POP and pushes:
            # `#if clang, push, #elif gcc, push, #endif` opens one region, in two spellings.
            alike = [push for push in pushes if push.namespace == pragma.namespace] or pushes
            pairs.append((alike[-1], pragma))
            pushes.remove(alike[-1])
    return pairs


def _written_out(file: SourceFile, macros: Macros) -> Iterator[Pragma]:
    for directive in file.directives:
        found = _DIRECTIVE.match(file.code, directive.start, directive.end)
        if found and found["namespace"]:
            yield from _pragma(file, found, directive.start, directive.end)
    for found in _at_words(file, _CALL):
        # Such as puts("diagnostic push").
        if file.code[found.end("calls")] == '"' and not found["namespace"]:
            continue
        callees = list(re.finditer(r"\w+", found["calls"]))
        closes = [parenthesis.end() for parenthesis in re.finditer(r"\)", found["closes"])]
        depth = min(len(callees), len(closes))
        start, end = found.start() + callees[-depth].start(), found.start("closes") + closes[depth - 1]
        does_more = any(MORE in macros.get(callee[0], ()) for callee in callees)
        yield from _pragma(file, found, start, end, removable=not does_more)


def _pragma(
    file: SourceFile, found: re.Match[str], start: int, end: int, removable: bool = True
) -> Iterator[Pragma]:
    if found["name"] or found["action"] in (PUSH, POP):
        name_span = found.span("name") if found["name"] else None
        yield Pragma(file, start, end, found["action"], found["namespace"], name_span, removable)


def _through_macros(file: SourceFile, macros: Macros) -> Iterator[Pragma]:
    for use in _at_words(file, _MACRO_USE, macros):
        actions = macros.get(use[1], frozenset())
        # A macro with both a push and a pop changes nothing for the code after it.
        if {PUSH, POP} <= actions or _is_only_named(file, use.start()):
            continue
        for action in actions & {PUSH, POP}:
            yield Pragma(file, *use.span(), action, removable=False)
        flag = f"-W{use['name']}"
        is_flag = flag in use[0] or flag in catalogue().names or flag in catalogue().gcc_flags
        if IGNORED in actions and is_flag:
            yield Pragma(file, *use.span(), IGNORED, None, use.span("name"), removable=actions == {IGNORED})


def _is_only_named(file: SourceFile, offset: int) -> bool:
    """Whether a macro's name is not expanded here, as in `#ifdef NAME` and `#define NAME`."""
    directive = file.directive_at(offset)
    if directive is None:
        return False
    return directive.name != "define" or offset == directive.end - len(directive.text)


def _at_words(
    file: SourceFile, pattern: re.Pattern[str], among: Macros | None = None
) -> Iterator[re.Match[str]]:
    """The matches that start at a word, and so not in a string or a comment. None overlaps another."""
    end = 0
    for token in file.all_tokens:
        is_wanted = token.kind is TokenKind.WORD and (among is None or token.text in among)
        if is_wanted and token.start >= end and (found := pattern.match(file.code, token.start)):
            end = found.end()
            yield found
