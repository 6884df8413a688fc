"""The meaning of lines that have been parsed before, looked up without their prefix."""

from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")
_LEAST_BYTES = 24 << 20
_BYTES_A_SITE = 1500
_BYTES_AN_ENTRY = 600
_MOST_WIDTHS = 24


class LineCache(Generic[Meaning]):
    """Lines are stored without their prefix, so that a timestamp does not make a line look new.

    A line is looked up as `known[line[skip:]]`, where `skip` comes from the last prefix that was seen. If the
    next line has no prefix, that cuts into its path, and `src/a.c:1:` must not be found as `a.c:1:`. So a key
    keeps the last byte of its prefix, and lines that had no prefix are stored apart.
    """

    def __init__(self) -> None:
        self.skip = 0
        self.known: dict[bytes, Meaning] = {}
        self._skips = [0]
        # For each directory, the lines without a prefix and those with one.
        self._by_directory: dict[str | None, tuple[dict[bytes, Meaning], ...]] = {}
        self._here: tuple[dict[bytes, Meaning], ...] = self.known, {}
        self._bytes = 0
        self._most_bytes = _LEAST_BYTES

    def make_room_for(self, sites: int) -> None:
        """The cache must hold a line for every site, or it would forget each line before it is repeated."""
        self._most_bytes = _LEAST_BYTES + sites * _BYTES_A_SITE

    def switch(self, directory: str | None) -> None:
        """Use this directory's lines. The same relative path means another file in another directory."""
        self._here = self._by_directory.setdefault(directory, ({}, {}))
        self._use(self.skip)

    def recall(self, raw: bytes) -> Meaning | None:
        """Try the other widths of prefix that the log has had."""
        for skip in self._skips:
            if skip != self.skip and (meaning := self._here[skip > 0].get(raw[skip:])) is not None:
                self._use(skip)
                return meaning
        return None

    def remember(self, raw: bytes, width: int, meaning: Meaning) -> None:
        """The first `width` bytes are prefix."""
        self._use(max(0, width - 1))
        if self.skip not in self._skips:
            self._skips = [self.skip, *self._skips[:_MOST_WIDTHS]]
        self._store(raw[self.skip :], meaning)

    def remember_at_same_width(self, raw: bytes, matters_from: int, meaning: Meaning) -> None:
        """For a line with an unknown prefix. It is stored only if `skip` cuts off nothing that matters."""
        if self.skip <= matters_from:
            self._store(raw[self.skip :], meaning)

    def _use(self, skip: int) -> None:
        self.skip, self.known = skip, self._here[skip > 0]

    def _store(self, key: bytes, meaning: Meaning) -> None:
        self._bytes += 2 * len(key) + _BYTES_AN_ENTRY
        if self._bytes > self._most_bytes:
            self._by_directory.clear()
            self._here, self._bytes = ({}, {}), 0
            self._use(self.skip)
        self.known[key] = meaning
