"""Splitting clang's LLVM IR into its functions and variables."""

import re

from warnbudget.compile.code.debug_info import DebugInfo
from warnbudget.compile.code.symbol import FILE_SCOPE, Symbol, abbreviated
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.memo import Memo

_NAME = r'(?:"[^"]*"|[-\w$.]+)'
# These two are not code: positions and names in the source, and the comment after a block's label.
_POSITION = lazy_regex(r"!(?:dbg|srcloc|heapallocsite|annotation) !\d+")
_PREDECESSORS = r": +; (?:preds = .*|No predecessors!)"
# Strings are matched only to pass over them.
_REFERENCE = lazy_regex(rf'(%(?!\d){_NAME}\**|@{_NAME}|[!#]\d+|"[^"]*"|{_POSITION.pattern}|{_PREDECESSORS})')
# It stands where a position was, so that the comma before that can be removed too.
_GAP = "\0"
_DEFINITION = lazy_regex(rf"(?:attributes )?([%@]{_NAME}|[!#]\d+) = (.*)")
_OWN_NAME = lazy_regex(rf"@({_NAME})")
_FUNCTION_OR_LINE = lazy_regex(r"\n(define .*(?:\n(?!}$).*)*\n}|.+)", re.M)
_DEBUG_NODE = lazy_regex(r"!dbg (!\d+)")
_IGNORED_LINE = lazy_regex(r"[;^]|!llvm\.(?:dbg\.cu|asan\.globals) |\$.* = comdat any$")
# Nothing can tell such a constant from another with the same content. String literals are the usual case.
_UNNAMED_CONSTANT = lazy_regex(r"private unnamed_addr (?:addrspace\(\d+\) )?constant ")
# The length and the sanitizer's mark go: both differ if the string held the path of an edited copy.
_STRING_LITERAL = lazy_regex(r'^\[\d+ x i8\] (c"[^"]*")(?:, no_sanitize_\w+)*(.*)')
# Before clang 15, each use of a string repeats its length.
_START_OF_A_STRING = lazy_regex(
    r"getelementptr inbounds \(\[\d+ x i8\], \[\d+ x i8\]\* (@\S+), i\d+ 0, i\d+ 0\)"
)
_LINKAGE = lazy_regex(r"(?:define |@\S+ = )?(\w+)")
_LOCAL = ("private", "internal")
_OPTIONAL = (*_LOCAL, "linkonce", "linkonce_odr", "available_externally", "declare", "external")
# clang names this function after the source file.
_STATIC_INITIALIZER = lazy_regex(r'@"?(_GLOBAL__sub_I_).*')


def symbols_of(ir: str) -> dict[str, Symbol]:
    """Each line of `ir` has its line break before it."""
    debug_info = DebugInfo()
    debug_info.read_metadata(debug_info.read_code(ir.encode("latin-1")))
    definitions = _Definitions()
    parts = [part for part in _FUNCTION_OR_LINE.findall(ir) if not _IGNORED_LINE.match(part)]
    parts = [part for part in parts if not definitions.take(part)]

    symbols, file_scope = {}, []
    for part in parts:
        text = definitions.spelled_out(part)
        name = _OWN_NAME.search(part) if part.startswith(("define ", "declare ", "@")) else None
        if name is None or (name[1].startswith("llvm.") and part[0] == "@"):
            file_scope.append(text)
            continue
        if part[0] == "@" and ', section "' in part:
            # A program can walk through a section, so the order of the variables in it counts.
            file_scope.append(f"in a section: {name[0]}")
        linkage = found[1] if (found := _LINKAGE.match(part)) else None
        node = _DEBUG_NODE.search(part.partition("\n")[0]) if part.startswith("define ") else None
        place = debug_info.place_of(node[1].encode()) if node else None
        symbol = Symbol(text, place, linkage in _OPTIONAL, linkage in _LOCAL)
        symbols[_STATIC_INITIALIZER.sub(r"@\1", name[0])[1:].strip('"')] = symbol
    return symbols | {FILE_SCOPE: Symbol("\n".join(file_scope))}


class _Definitions:
    """The things whose names mean nothing: types, attribute lists, metadata and unnamed constants."""

    def __init__(self) -> None:
        self._contents: dict[str, str] = {}
        self._spelled = Memo(self._spelling)

    def take(self, line: str) -> bool:
        """Keep the line if it defines such a thing."""
        found = _DEFINITION.match(line)
        if found is None or re.fullmatch(r"%\d+", found[1]):  # That would pass for a value in a function.
            return False
        name, content = found.groups()
        if name[0] == "@" and not _UNNAMED_CONSTANT.match(content):
            return False
        if name[0] == "@":
            content = _STRING_LITERAL.sub(r"\1\2", _UNNAMED_CONSTANT.sub("", content, 1))
        is_debug_info = content.startswith(("!DI", "distinct !DI"))
        self._contents[name] = "" if is_debug_info else content.removeprefix("type ")
        return True

    def spelled_out(self, text: str) -> str:
        parts = _REFERENCE.split(_START_OF_A_STRING.sub(r"\1", text) if "i8]* @" in text else text)
        parts[1::2] = map(self._spelled.__getitem__, parts[1::2])
        return "".join(parts).replace(f", {_GAP}", "").replace(f" {_GAP}", "")

    def _spelling(self, name: str) -> str:
        if name.startswith(":"):
            return ":"
        if _POSITION.match(name):
            return _GAP
        if name.endswith("*"):
            return "ptr"  # Before clang 15. Each instruction that follows the pointer names its type again.
        if name not in self._contents:
            return _STATIC_INITIALIZER.sub(r"@\1", name)
        # A loop's metadata refers to itself. This entry ends such a cycle, until we replace it below.
        self._spelled[name] = "itself"
        content = abbreviated(self.spelled_out(self._contents[name]))
        self._spelled[name] = f"@({content})" if name[0] == "@" else content
        return self._spelled[name]
