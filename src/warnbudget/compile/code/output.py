"""Reading a compiler's output once, for a digest of the code and the places that it came from.

This runs for every compile, on files of 40 MB and more, while other threads wait for Python's lock. So it
reads a piece at a time and does as little as it can. `compare.py` does the careful comparison, and only for
the units whose digests differ.
"""

import hashlib
import itertools
import os
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from warnbudget.compile.code.debug_info import DebugInfo
from warnbudget.compile.code.generated import FunctionLines, Positions
from warnbudget.support.lazy_regex import lazy_regex

_PIECE_SIZE = 1 << 18

# For SPIR-V, clang also records its command line.
_NAME_OF_THE_SOURCE = lazy_regex(rb"\n(?:; ModuleID|source_filename|@llvm\.cmdline ).*")
# Debug information, and the summary for ThinLTO.
_NOT_CODE = lazy_regex(rb"\n(?:!\d+ = (?:distinct )?!DI|\^).*")
_METADATA_NUMBER = lazy_regex(rb"!(\d+)")
# Such as "!1" in a string, which must keep its number. A quote follows it on the same line.
_STRING_LIKE_METADATA = lazy_regex(rb'!(?<!\n!)(?:dbg !)?\d[^"\n]*"')
# Inline assembly points to a node that holds its offset in the source.
_OFFSET_REFERENCE = lazy_regex(rb"!srcloc (!\d+)")
_NODE_OF_NUMBERS = lazy_regex(rb"\n(!\d+) = !\{i\d\d \d.*")
# Such as %"struct.Box<(lambda at a.cpp:3:5)>".
_TYPE_NAMED_BY_PLACE = lazy_regex(rb'%"[^"\n]* at [^"\n]*"')
# For Windows, an unnamed namespace is named by a hash of the source's path.
_UNNAMED_NAMESPACE = lazy_regex(rb"\?A0x[0-9A-F]+@")

# The name of the source, and the line that each inline assembly is on.
_PLACE_IN_ASSEMBLY = lazy_regex(rb'\n(?:\t\.file\t|[#@/ ]+ \d+ ").*')
# gcc numbers these labels by the functions that it has parsed, used or not. They mark places for debuggers.
_FUNCTION_MARK = lazy_regex(rb"\n\.LF[BE]\d+:")
_FUNCTION_IN_DUMP = lazy_regex(rb"\n;; Function .* \(\*?([^\s,]+), funcdef_no=")
_PLACE_IN_DUMP = lazy_regex(rb"  \[([^\[\]\n]+):(\d+):(\d+)[\] ]")


class OutputSummary(NamedTuple):
    digest: bytes
    positions: Positions
    # As in `Listing`.
    places: dict[str, FunctionLines]


class OutputReader:
    def __init__(self, directory: str, overlay: str) -> None:
        """`directory` is where the compiler ran. `overlay` is taken off the start of any path."""
        self._directory, self._overlay = directory, os.fsencode(overlay)

    def summary_of_llvm_ir(self, file: Path) -> OutputSummary:
        # Each kind has its own digest, so that it does not matter where a piece ends.
        strings_digest, text_digest, numbers_digest = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
        debug_info = DebugInfo()
        offset_nodes: set[bytes] = set()
        # One more place in the debug information shifts the numbers of all metadata, so we count our own.
        our_numbers: defaultdict[bytes, int] = defaultdict(itertools.count().__next__)
        for piece in self.llvm_ir(file):
            offset_nodes.update(_OFFSET_REFERENCE.findall(piece))
            code = piece
            # Metadata comes last in the file, so the last line tells whether the piece has any.
            if has_metadata := piece.rstrip().rpartition(b"\n")[2].startswith((b"!", b"^")):
                code = _NOT_CODE.sub(b"", code)
                code = _NODE_OF_NUMBERS.sub(lambda node: b"" if node[1] in offset_nodes else node[0], code)
            strings_digest.update(b"".join(_STRING_LIKE_METADATA.findall(code)))
            parts = _METADATA_NUMBER.split(debug_info.read_code(code))
            if has_metadata:
                debug_info.read_metadata(piece)
            text_digest.update(b"!".join(parts[::2]))
            numbers_digest.update(array("L", map(our_numbers.__getitem__, parts[1::2])))
        digest = strings_digest.digest() + text_digest.digest() + numbers_digest.digest()
        return OutputSummary(digest, debug_info.positions(), {})

    def summary_of_assembly(self, file: Path, dump: Path) -> OutputSummary:
        """`dump` is from -fdump-tree-cfg-lineno. It has the lines before the optimiser merges them."""
        digest = hashlib.sha256()
        for piece in self.assembly(file):
            digest.update(piece)
        positions: Positions = {}
        places: dict[str, FunctionLines] = {}
        # A unit without functions has no dump.
        parts = _FUNCTION_IN_DUMP.split(b"".join(self._pieces(dump))) if dump.exists() else []
        for name, function in zip(parts[1::2], parts[2::2], strict=True):
            own: defaultdict[bytes, set[tuple[int, int]]] = defaultdict(set)
            for spelled, line, column in dict.fromkeys(_PLACE_IN_DUMP.findall(function)):
                own[spelled].add((int(line), int(column)))
            for spelled, found in own.items():
                path = os.path.join(self._directory, os.fsdecode(spelled))
                positions.setdefault(path, set()).update(found)
                places.setdefault(name.decode("latin-1"), FunctionLines(path, min(found)[0], max(found)[0]))
        return OutputSummary(digest.digest(), positions, places)

    def llvm_ir(self, file: Path) -> Iterator[bytes]:
        """The file in pieces, without the names that depend on where the source is."""
        type_names: dict[bytes, bytes] = {}

        def numbered(name: re.Match[bytes]) -> bytes:
            return type_names.setdefault(name[0], b"%%unnamed.%d" % len(type_names))

        for piece in self._pieces(file):
            piece = _NAME_OF_THE_SOURCE.sub(b"", piece)
            if b" at " in piece:
                piece = _TYPE_NAMED_BY_PLACE.sub(numbered, piece)
            yield _UNNAMED_NAMESPACE.sub(b"?A0x0@", piece) if b"?" in piece else piece

    def assembly(self, file: Path) -> Iterator[bytes]:
        for piece in self._pieces(file):
            yield _FUNCTION_MARK.sub(b"", _PLACE_IN_ASSEMBLY.sub(b"", piece))

    def _pieces(self, file: Path) -> Iterator[bytes]:
        """Whole lines, each with the line break before it: a pattern that starts with one is fast."""
        with file.open("rb") as stream:
            while piece := stream.read(_PIECE_SIZE):
                piece = b"\n" + (piece + stream.readline()).removesuffix(b"\n")
                yield piece.replace(self._overlay, b"")
