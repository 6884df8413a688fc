"""Which compiler knows which flag, and how the flags nest."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Any

from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import BACK_END, GCC_REFERENCE, UNFLAGGED, reference_url


@cache
def _versions(ranges: str) -> frozenset[int]:
    """{14, 15, 16, 19} for "14-16,19"."""
    spans = [part.split("-") for part in ranges.split(",") if part]
    return frozenset(version for span in spans for version in range(int(span[0]), int(span[-1]) + 1))


class Catalogue:
    """The table that scripts/make_catalogue.py writes.

    Where a method takes a version, None means any version.
    """

    def __init__(self, table: dict[str, Any]) -> None:
        self._rows: dict[str, dict[str, Any]] = table["clang"]
        self.versions = sorted(_versions(table["versions"]))
        self.gcc = Compiler(table["gcc"]["name"])
        self.gcc_flags = frozenset(table["gcc"]["flags"])
        # The flags that gcc accepts without a warning in both C and C++.
        self.portable_flags = frozenset(table["gcc"]["quiet"])
        self.gcc_off_by_default = frozenset(table["gcc"]["off"])
        # By language, the flags that gcc accepts only in that language.
        self.gcc_only_in = {language: frozenset(flags) for language, flags in table["gcc"]["only_in"].items()}
        self._gcc_switches: dict[str, list[list[str]]] = table["gcc"]["switches"]
        self.targets = frozenset(table["targets"])
        self.names = self._rows.keys()

    def known_in(self, flag: str) -> frozenset[int]:
        return self._versions_with(flag, "known")

    def prints_in(self, flag: str) -> frozenset[int]:
        """The versions in which the flag has warnings of its own, and is not only a group of others."""
        return self._versions_with(flag, "prints")

    def default_in(self, flag: str) -> frozenset[int]:
        """The versions in which all of the flag's own warnings are on by default."""
        return self._versions_with(flag, "default")

    def partly_default_in(self, flag: str) -> frozenset[int]:
        return self._versions_with(flag, "partly")

    def children(self, flag: str, version: int | None = None) -> list[str]:
        edges = self._rows.get(flag, {}).get("children", {})
        return [child for child, when in edges.items() if version is None or version in _versions(when)]

    def parents(self, flag: str, version: int | None = None) -> list[str]:
        return [parent for parent in self._parents.get(flag, ()) if flag in self.children(parent, version)]

    def descendants(self, flag: str, version: int | None = None) -> set[str]:
        return _reachable(flag, lambda group: self.children(group, version))

    def ancestors(self, flag: str, version: int | None = None) -> set[str]:
        return _reachable(flag, lambda child: self.parents(child, version))

    def gcc_switches(self, flag: str) -> list[list[str]]:
        """Each set of gcc's groups that together turn the flag on, such as [-Wall, -Wextra]."""
        return self._gcc_switches.get(flag, [])

    def gcc_descendants(self, group: str) -> set[str]:
        return {flag for flag, ways in self._gcc_switches.items() if any(group in way for way in ways)}

    def members(self, group: str, family: str | None = None) -> set[str]:
        """The flags in the group in any release of clang or gcc, or only in that of one `family`."""
        in_clang = set() if family == "gcc" else self.descendants(group)
        return in_clang if family == "clang" else in_clang | self.gcc_descendants(group)

    def switched_by(self, flags: Iterable[str], compiler: Compiler) -> set[str]:
        """The flags, and in this compiler every flag in their groups."""
        named, version = set(flags), self.version_of(compiler)
        if compiler.family == "gcc":
            return named.union(*map(self.gcc_descendants, named))
        return named.union(*(self.descendants(flag, version) for flag in named))

    def printing_descendants(self, flag: str) -> list[str]:
        return sorted(child for child in self.descendants(flag) if self.prints_in(child))

    def is_only_a_group(self, flag: str, compiler: Compiler | None) -> bool:
        """Whether no warning has this flag. gcc prints some that are only groups in clang, like -Wreorder."""
        from_clang = compiler is not None and compiler.family == "clang"
        gcc_may_print = flag in self.gcc_flags and flag not in ("-Wall", "-Wunused") and not from_clang
        return bool(self.children(flag)) and not self.prints_in(flag) and not gcc_may_print

    def needs_codegen(self, flag: str) -> bool:
        """Whether a syntax-only compile may have missed this flag's warnings."""
        return flag in BACK_END or flag == UNFLAGGED

    def manual_for(self, flag: str) -> str:
        return GCC_REFERENCE if flag in self.gcc_flags and flag not in self.names else reference_url(flag)

    def flags_of(self, compiler: Compiler | None) -> frozenset[str] | None:
        """Every flag that the compiler accepts, or None when that is not known."""
        if compiler is None:
            return None
        base = self.gcc_flags if compiler.base == self.gcc.name else self._release(compiler)
        return base and base.union(compiler.added).difference(compiler.removed)

    def describe(self, name: str, flags: frozenset[str]) -> Compiler:
        """The compiler that has exactly these flags, as a difference from the closest catalogued one."""
        if name.startswith("gcc"):
            base, listed = self.gcc.name, self.gcc_flags
        else:
            releases = {f"clang-{version}": self._known_to(version) for version in self.versions}
            base = (
                name
                if name in releases
                else min(releases, key=lambda release: len(releases[release] ^ flags))
            )
            listed = releases[base]
        return Compiler(name, base, tuple(sorted(flags - listed)), tuple(sorted(listed - flags)))

    def as_catalogued(self, compiler: Compiler) -> Compiler:
        """The compiler with exactly the flags that the catalogue has under its name, if it has that name."""
        is_listed = compiler == self.gcc or self.version_of(compiler) is not None
        return Compiler(compiler.name, base=compiler.name) if is_listed else compiler

    def version_of(self, compiler: Compiler | None) -> int | None:
        """The version of the catalogued clang that this compiler is, or is closest to."""
        name = compiler and (compiler.base or compiler.name)
        return next((version for version in self.versions if name == f"clang-{version}"), None)

    def _release(self, compiler: Compiler) -> frozenset[str] | None:
        version = self.version_of(compiler)
        return None if version is None else self._known_to(version)

    def _known_to(self, version: int) -> frozenset[str]:
        return frozenset(flag for flag, row in self._rows.items() if version in _versions(row["known"]))

    def _versions_with(self, flag: str, fact: str) -> frozenset[int]:
        return _versions(self._rows.get(flag, {}).get(fact, ""))

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = {}
        for flag in self._rows:
            for child in self.children(flag):
                parents.setdefault(child, []).append(flag)
        return parents


def _reachable(start: str, step: Callable[[str], Iterable[str]]) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        fresh = set(step(waiting.pop())) - found
        found |= fresh
        waiting.extend(fresh)
    return found - {start}
