"""The line tables in LLVM IR, which say where in the source the code came from."""

import os
import re
from collections import Counter, defaultdict

from warnbudget.compile.code.generated import FunctionLines, Positions
from warnbudget.support.lazy_regex import lazy_regex

_FILE = lazy_regex(rb'\n(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"')
# A function, or the part of one that another file supplies.
_SCOPE = lazy_regex(rb"\n(!\d+) = (?:distinct )?!DI(?:Subprogram|Lexical).*, file: (!\d+)(?:, line: (\d+))?")
_LOCATION = lazy_regex(rb"\n(!\d+) = (?:distinct )?!DILocation\(line: (\d+), column: (\d+), scope: (!\d+)")
# A macro that drops its arguments, such as `do {} while (0)`, leaves only jumps. They do not count as code.
_LOCATION_OF_A_JUMP = lazy_regex(rb"  br label [^!\n]*!dbg (!\d+)")
_LOCATION_OF_AN_INSTRUCTION = lazy_regex(rb"!dbg (!\d+)")
_ESCAPE = lazy_regex(rb"\\(\\|[0-9A-F]{2})")


class DebugInfo:
    """Nodes are named as in the IR, such as `!12`."""

    def __init__(self) -> None:
        self._uses_of_location: Counter[bytes] = Counter()
        self._jumps_at_location: Counter[bytes] = Counter()
        self._paths: dict[bytes, str] = {}
        self._file_of_scope: dict[bytes, bytes] = {}
        self._first_line_of_scope: dict[bytes, bytes] = {}
        # A line and a column, as the IR spells them.
        self._positions_of_scope: defaultdict[bytes, list[tuple[bytes, bytes]]] = defaultdict(list)

    def read_code(self, piece: bytes) -> bytes:
        """Take in more lines of the IR, and return them without each `!dbg !12`."""
        parts = _LOCATION_OF_AN_INSTRUCTION.split(piece)
        self._uses_of_location.update(parts[1::2])
        self._jumps_at_location.update(_LOCATION_OF_A_JUMP.findall(piece))
        return b"".join(parts[::2])

    def read_metadata(self, piece: bytes) -> None:
        """Take in the lines that follow the code. Each must have its line break before it."""
        for node, name, directory in _FILE.findall(piece):
            self._paths[node] = os.path.join(os.sep, _unescaped(directory), _unescaped(name))
        for node, file, line in _SCOPE.findall(piece):
            self._file_of_scope[node] = file
            self._first_line_of_scope[node] = line
        for node, line, column, scope in _LOCATION.findall(piece):
            if self._uses_of_location.get(node, 0) > self._jumps_at_location.get(node, 0):
                self._positions_of_scope[scope].append((line, column))

    def positions(self) -> Positions:
        # The instantiations of a template repeat its positions, so we drop the repeats before we convert.
        spelled: defaultdict[str, set[tuple[bytes, bytes]]] = defaultdict(set)
        for scope, file in self._file_of_scope.items():
            spelled[self._paths[file]].update(self._positions_of_scope[scope])
        return {path: {(int(line), int(column)) for line, column in found} for path, found in spelled.items()}

    def place_of(self, function: bytes) -> FunctionLines | None:
        spelled = [
            self._first_line_of_scope.get(function),
            *(at[0] for at in self._positions_of_scope[function]),
        ]
        if not (lines := [int(line) for line in spelled if line]):
            return None
        return FunctionLines(self._paths[self._file_of_scope[function]], min(lines), max(lines))


def _unescaped(text: bytes) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())

    return os.fsdecode(_ESCAPE.sub(byte, text))
