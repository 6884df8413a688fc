"""Computing a value once for each key."""

from collections.abc import Callable
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Memo(dict[_Key, _Value]):
    """A dictionary that computes a missing value. It is much faster than a call to a cached function.

    The first value stored under a key stays. So if `compute` stores a placeholder, it must replace it.
    """

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Key) -> _Value:
        return self.setdefault(key, self._compute(key))  # If two threads compute it, both get the first.
