"""A digest of the code that a unit compiles to, which shows whether an edit changed what the program does."""

import hashlib
import re
from collections.abc import Iterable

# These record columns, dates or the like in the code.
INSTRUMENTS = re.compile(
    r"-f(?:no-)?(?:sanitize|profile-(?:arcs|instr-gen|gen)|coverage|record-(?:gcc|comm))|-g(?!cc)"
)
_STEADY = ["-w", "-g0", "-fno-lto", "-S", '-D__DATE__="Jan  1 1970"', '-D__TIME__="00:00:00"']
_STEADY.append('-D__TIMESTAMP__="Thu Jan  1 00:00:00 1970"')
_CLANG = ["-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fdiscard-value-names", "-fuse-cuid=none"]
_PLACES_IN_ASSEMBLY = re.compile(rb'^(?:\t\.file\t|# \d+ ").*', re.M)
# gcc numbers these labels by the functions that it has parsed, used or not. Strings are passed over.
_LABEL = re.compile(rb'"(?:[^"\\\n]|\\.)*"|(\.L[A-Z]+\d+)')


def options(is_clang: bool) -> list[str]:
    """clang stops before it optimises: equal input to the optimiser gives equal output."""
    return [*_STEADY, *(_CLANG if is_clang else ["-frandom-seed=0"])]


def digest(outputs: Iterable[bytes], is_clang: bool) -> str:
    whole = hashlib.sha256()
    for output in outputs:
        whole.update(_without_places(output) if is_clang else _renumbered(output))
    return whole.hexdigest()


def _without_places(module: bytes) -> bytes:
    """Inline assembly points to a node that holds its offset in the source."""
    offsets = set(re.findall(rb"!srcloc (!\d+)", module))
    lines = (line for line in module.split(b"\n") if line.partition(b" = ")[0] not in offsets)
    return b"\n".join(line for line in lines if not line.startswith((b"; ModuleID", b"source_filename")))


def _renumbered(assembly: bytes) -> bytes:
    numbers: dict[bytes, int] = {}

    def renumber(found: re.Match[bytes]) -> bytes:
        return b".L_%d" % numbers.setdefault(found[1], len(numbers)) if found[1] else found[0]

    return _LABEL.sub(renumber, _PLACES_IN_ASSEMBLY.sub(b"", assembly))
