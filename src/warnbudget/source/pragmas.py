"""Finding the diagnostic pragmas of a source file: as directives, as _Pragma, and through macros."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from warnbudget.model import flags
from warnbudget.model.shipped import catalogue
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Directive

PUSH, POP, IGNORED = "push", "pop", "ignored"
# What compilers say of a pragma that they do not know.
COMPLAINTS = ("-Wunknown-warning-option", "-Wunknown-pragmas", "-Wpragmas")
# With these, a compiler passes over a pragma whose flag was replaced by a number.
NO_COMPLAINTS = ("-Wno-unknown-warning-option", "-Wno-pragmas")
_WORDS = (
    r"(?:(?P<namespace>clang|GCC)\s+)?diagnostic\s+(?P<action>push|pop|ignored|warning|error|fatal)\b"
    rf'(?:\s*\\?"-W(?P<name>{flags.NAME})\\?")?'
)
_DIRECTIVE = re.compile(rf"#\s*pragma\s+{_WORDS}")
# _Pragma("clang diagnostic push"), and a project's own PRAGMA(diagnostic push). Other strings are skipped.
_CALL = re.compile(
    rf'(?P<calls>(?:\b\w+\s*\(\s*){{1,4}})"?\s*{_WORDS}\s*"?(?P<closes>(?:\s*\))+)|"(?:[^"\\\n]|\\.)*"'
)
_MACRO_USE = re.compile(
    rf'\b(\w+)(?:\s*\(\s*(?:"?(?:-W)?(?P<name>{flags.NAME})"?\s*)?\))?|"(?:[^"\\\n]|\\.)*"'
)
_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.S)
# In a macro, an `ignored` whose flag is not written out takes it as an argument.
_IN_MACRO = re.compile(r'diagnostic\s+(push|pop|ignored(?!\s*\\?"-W[\w#]))')

# What each of a project's macros does, of push, pop, and ignoring the flag that it is given.
Macros = Mapping[str, frozenset[str]]


@dataclass(frozen=True)
class Pragma:
    file: SourceFile
    start: int
    end: int
    action: str
    # clang or GCC. None where a macro chooses.
    namespace: str | None = None
    # Where the flag's name stands, without its -W.
    name_span: tuple[int, int] | None = None
    # False for a macro that does more than this.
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

    @property
    def definition(self) -> Directive | None:
        """The #define that holds it."""
        directive = self.file.directive_at(self.start)
        return directive if directive and directive.name == "define" else None

    @property
    def conditions(self) -> list[str]:
        """The #if lines that must hold for it to count. The one before an #else has a ! in front."""
        found = []
        for conditional in self.file.conditionals:
            if branch := conditional.branch_at(self.start):
                before = conditional.directives[: conditional.directives.index(branch[0])]
                found += [
                    *(f"!({each.text})" for each in before),
                    "!" * (branch[0].name == "ifndef") + branch[0].text,
                ]
        return found


def find_pragmas(file: SourceFile, macros: Macros | None = None) -> list[Pragma]:
    """In the order of the file."""
    found = list(_written_out(file)) if b"diagnostic" in file.data else []
    if macros and any(name in file.text for name in macros):
        starts = {pragma.start for pragma in found}
        found += [pragma for pragma in _through_macros(file, macros) if pragma.start not in starts]
    return sorted(found, key=lambda pragma: pragma.start)


def find_macros(files: Iterable[SourceFile]) -> Macros:
    definitions = [
        found
        for file in files
        if b"diagnostic" in file.data
        for directive in file.directives
        if directive.name == "define" and (found := _DEFINITION.match(directive.text))
    ]
    macros: dict[str, frozenset[str]] = {}
    while True:
        before = dict(macros)
        for name, parameters, body in (each.groups() for each in definitions):
            inherited = (action for word in re.findall(r"\w+", body) for action in before.get(word, ()))
            actions = {*_IN_MACRO.findall(body), *inherited} - (set() if parameters else {IGNORED})
            if actions:
                macros[name] = macros.get(name, frozenset()) | actions
        if macros == before:
            return macros


def regions(pragmas: Iterable[Pragma]) -> list[tuple[Pragma, Pragma]]:
    """Each push of one file with its pop, after the pairs that it holds. A macro's body has its own."""
    unclosed: dict[Directive | None, list[Pragma]] = {}
    pairs = []
    for pragma in pragmas:
        pushes = unclosed.setdefault(pragma.definition, [])
        if pragma.action == PUSH:
            pushes.append(pragma)
        elif pragma.action == POP and pushes:
            # `#if clang, push, #elif gcc, push, #endif` opens one region, in two spellings.
            alike = [each for each in pushes if each.namespace == pragma.namespace] or pushes
            pairs.append((alike[-1], pragma))
            pushes.remove(alike[-1])
    return pairs


def _written_out(file: SourceFile) -> Iterator[Pragma]:
    for directive in file.directives:
        found = _DIRECTIVE.match(file.code, directive.start, directive.end)
        if found and found["namespace"]:
            yield from _pragma(file, found, directive.start, directive.end)
    for found in _CALL.finditer(file.code):
        is_prose = found["calls"] and file.code[found.end("calls")] == '"' and not found["namespace"]
        if found["calls"] and not is_prose:
            opens = [each.start() for each in re.finditer(r"\w+", found["calls"])]
            closes = [each.end() for each in re.finditer(r"\)", found["closes"])]
            depth = min(len(opens), len(closes))
            yield from _pragma(
                file, found, found.start() + opens[-depth], found.start("closes") + closes[depth - 1]
            )


def _pragma(file: SourceFile, found: re.Match[str], start: int, end: int) -> Iterator[Pragma]:
    if found["name"] or found["action"] in (PUSH, POP):
        name_span = found.span("name") if found["name"] else None
        yield Pragma(file, start, end, found["action"], found["namespace"], name_span)


def _through_macros(file: SourceFile, macros: Macros) -> Iterator[Pragma]:
    for use in _MACRO_USE.finditer(file.code):
        actions = macros.get(use[1])
        if not actions or {PUSH, POP} <= actions:
            continue
        directive = file.directive_at(use.start())
        is_named_only = directive and (
            directive.name != "define" or use.start() == directive.end - len(directive.text)
        )
        if is_named_only:
            continue
        for action in actions - {IGNORED}:
            yield Pragma(file, *use.span(), action, removable=False)
        flag = f"-W{use['name']}"
        if IGNORED in actions and (
            flag in use[0] or flag in catalogue().names or flag in catalogue().gcc_flags
        ):
            yield Pragma(file, *use.span(), IGNORED, None, use.span("name"), removable=len(actions) == 1)
