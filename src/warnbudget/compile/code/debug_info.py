"""The line tables in LLVM IR, which say what source lines the code came from."""

import os
import re
from collections import defaultdict

from warnbudget.compile.code.generated import FunctionLines

_FILE = re.compile(rb'\n(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"')
# A function, or the part of one that another file supplies.
_SCOPE = re.compile(rb"\n(!\d+) = (?:distinct )?!DI(?:Subprogram|Lexical).*, file: (!\d+)(?:, line: (\d+))?")
_LOCATION = re.compile(rb"\n(!\d+) = (?:distinct )?!DILocation\(line: (\d+), scope: (!\d+)")
# A macro that drops its arguments, such as `do {} while (0)`, leaves only jumps. They do not count as code.
_JUMP = re.compile(rb"\n  br label .*")
_LOCATION_OF_AN_INSTRUCTION = re.compile(rb"!dbg (!\d+)")
_ESCAPE = re.compile(rb"\\(\\|[0-9A-F]{2})")


class DebugInfo:
    """Nodes are named as in the IR, such as `!12`."""

    def __init__(self) -> None:
        self._used_locations: set[bytes] = set()
        self._paths: dict[bytes, str] = {}
        self._file_of_scope: dict[bytes, bytes] = {}
        self._lines_of_scope: defaultdict[bytes, list[int]] = defaultdict(list)

    def read(self, piece: bytes) -> None:
        """Take in more lines of the IR. Each must have its line break before it."""
        if b"!dbg " in piece:
            self._used_locations.update(_LOCATION_OF_AN_INSTRUCTION.findall(_JUMP.sub(b"", piece)))
        if b"\n!" not in piece:
            return
        for node, name, directory in _FILE.findall(piece):
            self._paths[node] = os.path.join(os.sep, _unescaped(directory), _unescaped(name))
        for node, file, line in _SCOPE.findall(piece):
            self._file_of_scope[node] = file
            self._lines_of_scope[node].append(int(line or 0))
        for node, line, scope in _LOCATION.findall(piece):
            if node in self._used_locations:
                self._lines_of_scope[scope].append(int(line))

    def lines(self) -> dict[str, set[int]]:
        lines: defaultdict[str, set[int]] = defaultdict(set)
        for scope, file in self._file_of_scope.items():
            # Line 0 stands for code that has no line of its own.
            lines[self._paths[file]].update(filter(None, self._lines_of_scope[scope]))
        return lines

    def place_of(self, function: bytes) -> FunctionLines | None:
        lines = list(filter(None, self._lines_of_scope[function]))
        return (
            FunctionLines(self._paths[self._file_of_scope[function]], min(lines), max(lines))
            if lines
            else None
        )


def _unescaped(text: bytes) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())

    return os.fsdecode(_ESCAPE.sub(byte, text))
