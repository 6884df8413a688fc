"""One replacement in a source file."""

from collections.abc import Iterable
from typing import NamedTuple


class Splice(NamedTuple):
    """Bytes to put in place of a half-open range. `path` is named as a site's is."""

    path: str
    start: int
    end: int
    text: bytes


def spliced(data: bytes, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> bytes:
    """`data[start:end]` with the splices made. They must be in order, and must not overlap."""
    pieces = []
    for splice in splices:
        pieces += [data[start : splice.start], splice.text]
        start = splice.end
    return b"".join([*pieces, data[start:end]])
