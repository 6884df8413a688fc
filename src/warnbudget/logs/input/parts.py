"""Cutting a large log file into parts that several processes can read.

Each cut follows the `N warnings generated.` that ends a compile. No line's meaning depends on a line beyond
such a summary, so the parts give the same result as the whole.
"""

import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from warnbudget.logs.input import source
from warnbudget.logs.syntax import grammar
from warnbudget.support.lazy_regex import lazy_regex

LEAST_PART_BYTES = 32 << 20
# The head holds the configure step and the first compiles, which show how the build goes on.
HEAD_BYTES = 1 << 20
_MOST_BLOCKS_SEARCHED = 64
# If the next line has a caret, these words are quoted source and not a summary.
_END_OF_A_COMPILE = lazy_regex(rb" generated(?: when compiling for host)?\.\r?\n(?=[^\n^]*\n)")


class LogPart(NamedTuple):
    start: int
    # None for the last, which runs to the end of the file.
    end: int | None
    # The summary line before it.
    above: str


def into_parts(name: str, most: int) -> list[LogPart]:
    """A short head, and then up to `most` parts of about equal size. Empty if the log is too small to cut."""
    size = os.path.getsize(name) if name != source.STDIN and os.path.isfile(name) else 0
    number = min(most, size // LEAST_PART_BYTES)
    if number < 2 or source.is_compressed(name):
        return []
    with source.reading(name), open(name, "rb") as file:
        cuts = dict(_first_cut(file, max(HEAD_BYTES, size * index // number)) for index in range(number))
    cuts[0] = ""
    starts = sorted(cuts)
    parts = [LogPart(start, end, cuts[start]) for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return parts if len(parts) > 2 else []


def _first_cut(file: BinaryIO, offset: int) -> tuple[int, str]:
    file.seek(offset)
    for _ in range(_MOST_BLOCKS_SEARCHED):
        block = file.read(source.BLOCK_BYTES)
        for end, line in _summaries(block):
            return offset + end, line
        offset += len(block)
    return 0, ""


def _summaries(block: bytes) -> Iterator[tuple[int, str]]:
    for found in _END_OF_A_COMPILE.finditer(block):
        start = block.rfind(b"\n", 0, found.start()) + 1
        line = block[start : found.end()].decode(errors="replace").rstrip()
        if start and grammar.summary(line) and not grammar.located(line):
            yield found.end(), line + "\n"
