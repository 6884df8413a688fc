"""A compiler, as a budget or a snapshot records it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

_VERSIONED = re.compile(r"(apple-?)?(?:amd)?(clang|gcc|g\+\+)(?:\+\+)?[- ]?(\d{1,3})(?:\.\d+)*", re.I)
VALID_NAME = re.compile(r"[A-Za-z][\w.+ -]{0,60}", re.A)


@dataclass(frozen=True, order=True)
class Compiler:
    """A name such as `clang-22`, or just the family `clang` when that is all a log shows.

    If the compiler was run to list its flags, they are those of the catalogue's compiler `base`, with `added`
    and without `removed`. Otherwise `base` is empty.
    """

    name: str
    base: str = ""
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    @cached_property
    def family(self) -> str:
        return next((family for family in ("clang", "gcc", "nvcc", "msvc") if family in self.name), "")

    @property
    def has_options_of_its_own(self) -> bool:
        """nvcc and cl.exe take no -W options, so no suppression reaches them."""
        return self.family in ("nvcc", "msvc")

    @property
    def version(self) -> int | None:
        found = _VERSIONED.fullmatch(self.name)
        return int(found[3]) if found else None

    @property
    def is_vague(self) -> bool:
        """Whether only the family is known, as in `clang`."""
        return self.name == self.family

    def differs_from(self, other: "Compiler") -> bool:
        """True only when the two are known to be different compilers."""
        if self.is_vague or other.is_vague:
            return bool(self.family and other.family) and self.family != other.family
        return self != other if self.base and other.base else self.name != other.name

    def is_same_or_newer_than(self, other: "Compiler") -> bool:
        """True for clang-23 and clang-22, and False for clang-23 and apple-clang-17 or gcc-12."""
        same_product = self.name.rstrip("0123456789") == other.name.rstrip("0123456789")
        return same_product and (self.version or 0) >= (other.version or 0)


def is_gcc_wording(message: str) -> bool:
    """Only gcc quotes names ‘like this’."""
    return "‘" in message and "'" not in message


def parse_compiler(text: str) -> Compiler | None:
    """`clang-22` for `clang++-22`, `Clang 22.1.8` and the like."""
    found = _VERSIONED.fullmatch(text)
    if not found:
        return None
    family = "clang" if found[2].lower() == "clang" else "gcc"
    return Compiler(f"{'apple-' if found[1] else ''}{family}-{int(found[3])}")


def most_specific(compilers: Iterable[Compiler]) -> tuple[Compiler, ...]:
    """The distinct compilers. `clang` is left out beside `clang-22`, which describes it better."""
    distinct = set(compilers)
    # `clang-22` without its flags is left out beside `clang-22` with them, too.
    superseded = {compiler.name for compiler in distinct if compiler.base}
    superseded.update(compiler.family for compiler in distinct if not compiler.is_vague)
    return tuple(
        sorted(compiler for compiler in distinct if compiler.base or compiler.name not in superseded)
    )
