"""C's types of numbers, and what the names for them stand for."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from warnbudget.source.declarations import Typedef
from warnbudget.source.file import SourceFile

_BUILTIN_WORDS = frozenset({"signed", "unsigned", "char", "short", "int", "long", "float", "double"})
_BITS = {"char": 8, "short": 16, "int": 32, "long": 64, "long long": 64, "__int128": 128}
_FLOATING_BITS = {"_Float16": 16, "__fp16": 16, "__bf16": 16, "float": 32, "double": 64, "long double": 128}
_FIXED_WIDTH = re.compile(r"(u?)int(8|16|32|64)_t")
# The types behind these names on 64-bit Linux. They only serve to choose among the names that the code has.
_LIBRARY_TYPES = {
    "size_t": "unsigned long",
    "uintptr_t": "unsigned long",
    "ptrdiff_t": "long",
    "intptr_t": "long",
    "ssize_t": "long",
    "off_t": "long",
    "time_t": "long",
}
_MOST_TYPEDEFS_IN_A_CHAIN = 6


class PrintedType(NamedTuple):
    # As it was declared, such as `uint32_t`.
    name: str
    # The type behind any typedefs, such as `unsigned int`.
    builtin: str

    @classmethod
    def of(cls, name: str, aka: str | None) -> "PrintedType":
        name, builtin = (re.sub(r"^(?:const |volatile |::)+", "", text) for text in (name, aka or name))
        return cls(name, builtin)

    @property
    def is_plain(self) -> bool:
        """Whether clang printed a built-in type, and no typedef."""
        return self.name == self.builtin

    @property
    def varies_by_platform(self) -> bool:
        """An `int64_t` is a `long` on some platforms and a `long long` on others."""
        return self.builtin.endswith("long")

    @property
    def is_unsigned(self) -> bool:
        return self.builtin.startswith("unsigned")

    @property
    def is_floating(self) -> bool:
        return self.builtin in _FLOATING_BITS

    @property
    def bits(self) -> int | None:
        """The usual size. None unless it is a number."""
        return (_BITS | _FLOATING_BITS).get(re.sub(r"^(?:un)?signed ", "", self.builtin))


def is_arithmetic_word(word: str) -> bool:
    """Whether it is a keyword such as `unsigned`, or a standard name such as `size_t`."""
    return (
        word in _BUILTIN_WORDS
        or word in _LIBRARY_TYPES
        or word == "bool"
        or bool(_FIXED_WIDTH.fullmatch(word))
    )


def is_builtin(name: str) -> bool:
    return _BUILTIN_WORDS.issuperset(name.split())


def type_names_in(tokens: Sequence[str]) -> Iterator[str]:
    """Each word, but `unsigned long` and the like as one name."""
    for is_keyword, group in groupby(tokens, is_builtin):
        words = list(group)
        yield from [" ".join(words)] if is_keyword else filter(str.isidentifier, words)


def typedefs_of(name: str, files: Sequence[SourceFile]) -> list[Typedef]:
    return [typedef for file in files if name in file.text for typedef in file.declarations.typedefs(name)]


def stands_for(tokens: Sequence[str], builtin: str, files: Sequence[SourceFile]) -> bool | None:
    """Whether these tokens name the built-in type, in any #if branch. None if the files do not show it."""
    meanings = _meanings(tokens, files, _MOST_TYPEDEFS_IN_A_CHAIN)
    return _sorted_words(builtin) in meanings if meanings else None


def _meanings(tokens: Sequence[str], files: Sequence[SourceFile], steps_left: int) -> set[str]:
    names = list(type_names_in(tokens))
    if not (names and steps_left and {"*", "<", "{"}.isdisjoint(tokens)):
        return set()
    name = names[-1]
    if fixed := _FIXED_WIDTH.fullmatch(name):
        signed = next(builtin for builtin, bits in _BITS.items() if bits == int(fixed[2]))
        name = f"unsigned {signed}" if fixed[1] else signed
    if is_builtin(builtin := _LIBRARY_TYPES.get(name, name)):
        return {_sorted_words(builtin)}
    targets = (typedef.target for typedef in typedefs_of(name, files) if not typedef.in_template)
    return {meaning for target in targets for meaning in _meanings(target, files, steps_left - 1)}


def _sorted_words(builtin: str) -> str:
    """One spelling for `long unsigned int` and `unsigned long`."""
    return " ".join(sorted(word for word in builtin.split() if word not in ("int", "signed"))) or "int"
