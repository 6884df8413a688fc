"""Which functions and variables differ between two compiles of a unit."""

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from warnbudget.compile.code import assembly, llvm_ir
from warnbudget.compile.code.dead_code import without_dead_code
from warnbudget.compile.code.generated import FunctionLines, GeneratedCode, Listing
from warnbudget.compile.code.symbol import Symbol
from warnbudget.support.lazy_regex import lazy_regex

_MOST_LINES_OF_DIFF = 16
_MOST_LINES_KEPT = 100
_NUMBER = lazy_regex(r"(?:%|\.L_|^)\d+")
_METADATA = lazy_regex(r", !(?:tbaa|llvm\.loop|prof|range|nonnull)\b.*")


@dataclass(frozen=True)
class ChangedSymbol:
    # As the linker knows it. `demangle.demangled` gives the name in the source.
    symbol: str
    # The GPU targets (and "host") that it changed for. Empty for a unit with one pass.
    targets: tuple[str, ...]
    # Where a function was before the change, and where it is now. None for a variable, or a side without it.
    old_place: FunctionLines | None
    new_place: FunctionLines | None
    # Its code on the first of these targets, from just before the first difference. Empty for no such symbol.
    old_code: tuple[str, ...]
    new_code: tuple[str, ...]

    def diff(self) -> list[str]:
        """The first few lines of a unified diff of the code."""
        old, new = self.old_code, self.new_code
        old_keys, new_keys = _keys_for_diff(old, new)
        lines = []
        for group in difflib.SequenceMatcher(None, old_keys, new_keys).get_grouped_opcodes(1):
            lines.append("...")
            for kind, old_start, old_end, new_start, new_end in group:
                lines += (f"-{line}" for line in old[old_start:old_end] if kind != "equal")
                lines += (f"{' ' if kind == 'equal' else '+'}{line}" for line in new[new_start:new_end])
        shown = lines[1 : _MOST_LINES_OF_DIFF + 1]
        if len(lines) > len(shown) + 1:
            shown.append("...")
        return shown if old_keys is old else [_METADATA.sub("", line) for line in shown]


def changed_symbols(
    before: GeneratedCode, after: GeneratedCode, is_edited: Callable[[str], bool]
) -> list[ChangedSymbol]:
    """Both need their listings. `is_edited` tells whether the file at a path differs between the two."""
    if before.digest == after.digest:
        return []
    old, new = ({listing.target: listing for listing in code.listings()} for code in (before, after))
    changed: dict[str, ChangedSymbol] = {}
    for target in {**old, **new}:
        for name, sides in _differing(_symbols(old.get(target)), _symbols(new.get(target)), is_edited):
            earlier = changed.get(name) or _change(name, *sides)
            changed[name] = replace(earlier, targets=(*earlier.targets, target) if target else ())
    return list(changed.values())


def _change(name: str, before: Symbol | None, after: Symbol | None) -> ChangedSymbol:
    old, new = (side.text.split("\n") if side else [] for side in (before, after))
    pairs = zip_longest(*_keys_for_diff(old, new))
    first = next(index for index, (one, other) in enumerate(pairs) if one != other)
    kept = slice(max(first - 1, 0), first + _MOST_LINES_KEPT)
    places = before.place if before else None, after.place if after else None
    return ChangedSymbol(name, (), *places, tuple(old[kept]), tuple(new[kept]))


def _keys_for_diff(old: Sequence[str], new: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """One more instruction renumbers all that follow.

    So leave numbers and metadata out, if the rest differs.
    """
    old_keys, new_keys = ([_NUMBER.sub("", _METADATA.sub("", line)) for line in side] for side in (old, new))
    return (old, new) if old_keys == new_keys else (old_keys, new_keys)


def _symbols(listing: Listing | None) -> dict[str, Symbol]:
    if listing is None:
        return {}
    if listing.is_llvm:
        return llvm_ir.symbols_of(listing.text)
    return assembly.symbols_of(listing.text, listing.places)


def _differing(
    old: Mapping[str, Symbol], new: Mapping[str, Symbol], is_edited: Callable[[str], bool]
) -> Iterator[tuple[str, tuple[Symbol | None, Symbol | None]]]:
    for name in old:
        if name in new and old[name].text != new[name].text:
            before, after = _cleaned(old[name]), _cleaned(new[name])
            if before.text != after.text:
                yield name, (before, after)

    def is_in_edit(symbol: Symbol) -> bool:
        return symbol.place is not None and is_edited(symbol.place.path)

    lost = {name: old[name] for name in old if name not in new}
    gained = {name: new[name] for name in new if name not in old}
    # One function in place of another may be the same function with other parameters and another body.
    is_replaced = any(map(is_in_edit, lost.values())) and any(map(is_in_edit, gained.values()))
    for name, symbol in (lost | gained).items():
        # Whatever uses an optional symbol differs itself. So dropping an #include or an unused static
        # function changes nothing, but dropping an inline function that other projects may call does.
        if not symbol.is_optional or (is_in_edit(symbol) and (is_replaced or not symbol.is_local)):
            yield name, (old.get(name), new.get(name))


def _cleaned(symbol: Symbol) -> Symbol:
    is_llvm_function = symbol.text.startswith("define ")
    return symbol._replace(text=without_dead_code(symbol.text)) if is_llvm_function else symbol
