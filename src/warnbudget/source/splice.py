"""One replacement in a source file."""

from typing import NamedTuple


class Splice(NamedTuple):
    """Bytes to put in place of a half-open range. `path` is named as a site's is."""

    path: str
    start: int
    end: int
    text: bytes
