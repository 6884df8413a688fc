"""What is kept of a unit's generated code, in the cache and on the way back from a worker."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

# For each file, the line and column of each token that an instruction came from.
Positions = dict[str, set[tuple[int, int]]]


class FunctionLines(NamedTuple):
    """The lines of a function. The path is absolute, but its links are not resolved."""

    path: str
    first_line: int
    last_line: int


class Listing(NamedTuple):
    """The output of one compiler pass."""

    # The GPU target or "host", or "" for a unit with one pass.
    target: str
    # LLVM IR from clang, or assembly from gcc.
    is_llvm: bool
    text: str
    # Where each function is, for assembly. LLVM IR holds that itself.
    places: Mapping[str, FunctionLines]


@dataclass(frozen=True)
class GeneratedCode:
    """The parts are compressed, and unpacked only on demand: a run holds one of these for every unit."""

    # Equal digests mean the same code. Unequal ones may still be, which only the listings can show.
    digest: str
    _positions: str
    _listings: str

    @classmethod
    def of(cls, digest: str, positions: Positions, listings: Iterable[Listing]) -> "GeneratedCode":
        kept = list(listings)
        return cls(
            digest, _pack({path: sorted(positions[path]) for path in positions}), _pack(kept) if kept else ""
        )

    @classmethod
    def from_text(cls, text: str) -> "GeneratedCode":
        return cls(*text.split(" "))

    def to_text(self) -> str:
        return f"{self.digest} {self._positions} {self._listings}"

    def positions(self) -> Positions:
        return {path: set(map(tuple, found)) for path, found in json.loads(_unpack(self._positions)).items()}

    @property
    def has_listings(self) -> bool:
        """False for a large unit, unless its goal was `CODE_WITH_LISTING`."""
        return bool(self._listings)

    def listings(self) -> list[Listing]:
        return [
            Listing(target, is_llvm, text, {name: FunctionLines(*place) for name, place in places.items()})
            for target, is_llvm, text, places in json.loads(_unpack(self._listings))
        ]


def _pack(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode(), level=1)).decode()


def _unpack(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))
