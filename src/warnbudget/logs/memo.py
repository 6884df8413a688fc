"""The meaning of lines that have been parsed before, looked up without their prefix."""

from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")
_MOST_BYTES = 24 << 20
_BYTES_AN_ENTRY = 600
_MOST_WIDTHS = 24


class Memo(Generic[Meaning]):
    """`known[line[unprefixed]]` is the meaning of a line whose prefix is as wide as the last one's.

    So that `src/a.c` is never taken for a prefixed `a.c`, a key keeps the last byte of its prefix, and lines
    that had no prefix are kept apart.
    """

    def __init__(self) -> None:
        self._skip = 0
        self._skips = [0]
        # For each directory, the lines without a prefix and those with one.
        self._by_directory: dict[str | None, tuple[dict[bytes, Meaning], ...]] = {}
        self._here: tuple[dict[bytes, Meaning], ...] = {}, {}
        self._bytes = 0

    @property
    def known(self) -> dict[bytes, Meaning]:
        return self._here[self._skip > 0]

    @property
    def unprefixed(self) -> slice:
        return slice(self._skip, None)

    def switch(self, directory: str | None) -> None:
        """The same relative path means another file in another directory."""
        self._here = self._by_directory.setdefault(directory, ({}, {}))

    def recall(self, raw: bytes) -> Meaning | None:
        for skip in self._skips:
            if skip != self._skip and (meaning := self._here[skip > 0].get(raw[skip:])) is not None:
                self._skip = skip
                return meaning
        return None

    def remember(self, raw: bytes, line: str, width: int, meaning: Meaning) -> None:
        """`line` is `raw` without colour, and its first `width` characters are prefix."""
        self._skip = max(0, raw.find(line[width : width + 24].encode(), width) - 1) if width else 0
        if self._skip not in self._skips:
            self._skips = [self._skip, *self._skips[:_MOST_WIDTHS]]
        self._store(raw[self._skip :], meaning)

    def remember_at_same_width(self, raw: bytes, matters_from: int, meaning: Meaning) -> None:
        """For a line that does not show where its prefix ends."""
        if self._skip <= matters_from:
            self._store(raw[self._skip :], meaning)

    def _store(self, key: bytes, meaning: Meaning) -> None:
        self._bytes += 2 * len(key) + _BYTES_AN_ENTRY
        if self._bytes > _MOST_BYTES:
            self._by_directory.clear()
            self._here, self._bytes = ({}, {}), 0
        self.known[key] = meaning
