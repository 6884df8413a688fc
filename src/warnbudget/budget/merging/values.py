"""Merging the values of two branches' budgets, given the budget that both started from (the base)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple, TypeVar

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Avalanche, Budget, Suppression
from warnbudget.model.compiler import Compiler, most_specific

_Value = TypeVar("_Value")
# Takes the base's number, ours and theirs.
_MergeNumber = Callable[[int, int, int], int]


class MergedValues(NamedTuple):
    # Two merged budgets. They differ only in the undecided values, where each has that of its own side.
    ours: BudgetConfigs
    theirs: BudgetConfigs
    undecided: tuple[str, ...]


def merge_values(base: BudgetConfigs | None, ours: BudgetConfigs, theirs: BudgetConfigs) -> MergedValues:
    """`base` is None where both sides created the file."""
    for_ours, for_theirs = _Merger(theirs_wins=False), _Merger(theirs_wins=True)
    results = for_ours.configs(base, ours, theirs), for_theirs.configs(base, ours, theirs)
    return MergedValues(*results, tuple(dict.fromkeys(for_ours.undecided)))


def merge_values_with_two_bases(
    bases: tuple[BudgetConfigs, BudgetConfigs], ours: BudgetConfigs, theirs: BudgetConfigs
) -> MergedValues:
    """For a criss-cross merge, where the branches have two latest common commits.

    If those two disagree on a value, it is not known which side changed it. So the merge is done once for
    each answer, and the value is undecided unless the results agree.
    """
    if_we_changed_it = merge_values(_common_base(*bases, theirs), ours, theirs)
    if_they_changed_it = merge_values(_common_base(*bases, ours), ours, theirs)
    undecided = if_we_changed_it.undecided
    if if_we_changed_it.ours != if_they_changed_it.ours:
        undecided += ("a value that was in conflict in an earlier merge",)
    return MergedValues(if_we_changed_it.ours, if_they_changed_it.theirs, undecided)


def _common_base(first: Any, second: Any, side: Any) -> Any:
    """One base made of the two. Where they disagree it has the value of `side`, as if it were unchanged."""
    values = (first, second, side)
    if first == second:
        return first
    if all(
        isinstance(value, BudgetConfigs | Budget | Allowance | Suppression | Avalanche) for value in values
    ):
        names = [field.name for field in fields(side)]
        return type(side)(*(_common_base(*(getattr(value, name) for value in values)) for name in names))
    if all(isinstance(value, Mapping) for value in values):
        merged = {key: _common_base(*(value.get(key) for value in values)) for key in {**first, **side}}
        return {key: value for key, value in merged.items() if value is not None}
    return side


def _merged_number(base: int, ours: int, theirs: int) -> int:
    """Both sides may have fixed the same sites, so only the larger fall is certain. New sites add up."""
    return min(base, ours, theirs) + max(ours - base, 0) + max(theirs - base, 0)


def _merged_number_after_same_bump(base: int, ours: int, theirs: int) -> int:
    """Both sides accepted the sites of the same new compiler, so adding the rises would count them twice."""
    return min(base, ours, theirs) + max(ours - base, theirs - base, 0)


class _Merger:
    """In every method, `sides` are the base's value, ours and theirs, in that order."""

    def __init__(self, theirs_wins: bool) -> None:
        self._theirs_wins = theirs_wins
        self.undecided: list[str] = []

    def configs(
        self, base: BudgetConfigs | None, ours: BudgetConfigs, theirs: BudgetConfigs
    ) -> BudgetConfigs:
        shared = self._shared_keys(base.shared if base else Budget(), ours.shared, theirs.shared)
        sides = [
            {budget.config: budget.with_shared_keys_of(shared) for budget in side}
            for side in (base or (), ours, theirs)
        ]
        configs = _by_key(self._config, *sides) or self._changed("the configs", *sides)
        return BudgetConfigs(configs, max(ours.version, theirs.version))

    def _changed(self, what: str, base: _Value, ours: _Value, theirs: _Value) -> _Value:
        """The value of the side that changed it. If both did, in different ways, it is undecided."""
        if not _both_changed(base, ours, theirs):
            return theirs if ours == base else ours
        self.undecided.append(what)
        return theirs if self._theirs_wins else ours

    def _changed_field(self, where: str, name: str, *sides: Any) -> Any:
        return self._changed(f"{name} {where}", *(getattr(side, name) for side in sides))

    def _changed_entries(self, where: str, *sides: Mapping[str, _Value]) -> dict[str, _Value]:
        return _by_key(lambda key, *values: self._changed(f"{key} {where}", *values), *sides)

    def _shared_keys(self, *sides: Budget) -> Budget:
        avalanche = partial(self._changed_field, "of avalanche")
        generated = ({entry.path: entry for entry in side.generate} for side in sides)
        return Budget(
            generate=tuple(self._changed_entries("in generate", *generated).values()),
            ignore=self._patterns("ignore", *(side.ignore for side in sides)),
            avalanche=Avalanche(
                *(avalanche(field.name, *(side.avalanche for side in sides)) for field in fields(Avalanche))
            ),
            suppress=_by_key(self._suppression, *(side.suppress for side in sides)),
        )

    def _config(
        self, name: str, base: Budget | None, ours: Budget | None, theirs: Budget | None
    ) -> Budget | None:
        if not (base and ours and theirs):
            # Two sides that both added the config mostly counted the same sites, so no sum is right.
            return self._changed(f"the config {name}", base, ours, theirs)
        where, sides = f"in {name}", (base, ours, theirs)
        single_values = ("build", "executable", "bumped_from", "units_exact", "codegen_for")
        merged = replace(ours, **{key: self._changed_field(where, key, *sides) for key in single_values})
        compiler = self._compiler(f"compiler {where}", *(side.compiler for side in sides))
        both_bumped = _is_bump(base.compiler, ours.compiler) and _is_bump(base.compiler, theirs.compiler)
        is_same_bump = both_bumped and not _is_bump(ours.compiler, theirs.compiler)
        merge_number = _merged_number_after_same_bump if is_same_bump else _merged_number

        def allowance(flag: str, *entries: Allowance | None) -> Allowance | None:
            return self._allowance(f"{flag} {where}", merge_number, *entries)

        return replace(
            merged,
            compiler=compiler,
            env=self._changed_entries(f"in the env of {name}", *(side.env for side in sides)),
            compiler_version=_compiler_version(compiler, *sides),
            gpu_targets=_merged_list(*(side.gpu_targets for side in sides)),
            units=self._units(f"units {where}", *sides),
            flags=_by_key(allowance, *(side.flags for side in sides)),
        )

    def _compiler(
        self, what: str, base: Compiler | None, ours: Compiler | None, theirs: Compiler | None
    ) -> Compiler | None:
        """A side may only have recorded more about a compiler, such as its flags. That is no conflict."""
        if ours and theirs and _both_changed(base, ours, theirs):
            if len(specific := most_specific([ours, theirs])) == 1:
                return specific[0]
            if _is_bump(base, ours) != _is_bump(base, theirs):
                return ours if _is_bump(base, ours) else theirs
        return self._changed(what, base, ours, theirs)

    def _units(self, what: str, base: Budget, ours: Budget, theirs: Budget) -> int | None:
        if ours.units_exact != theirs.units_exact:  # One side recounted a libtool build, so its number stays.
            return theirs.units if ours.units_exact == base.units_exact else ours.units
        if ours.units is None or theirs.units is None:
            return self._changed(what, base.units, ours.units, theirs.units)
        if base.units is None or base.units_exact != ours.units_exact:
            return max(ours.units, theirs.units)
        return _merged_number(base.units, ours.units, theirs.units)

    def _allowance(
        self, what: str, merge_number: _MergeNumber, *entries: Allowance | None
    ) -> Allowance | None:
        if entries[0] in entries[1:]:  # At most one side changed it.
            return self._changed(what, *entries)
        # A side without the entry allows 0 sites, in the same shape (total, paths or targets) as the others.
        present = next(filter(None, entries))
        zero = replace(
            entries[0] or Allowance(), max=0, paths=present.paths and {}, targets=present.targets and {}
        )
        base, ours, theirs = sides = [entry or zero for entry in entries]
        if len({(side.paths is None, side.targets is None) for side in sides}) == 1:
            limit = merge_number(base.max, ours.max, theirs.max)
            paths = _merged_numbers(merge_number, base.paths, ours.paths, theirs.paths)
            targets = _merged_numbers(merge_number, base.targets, ours.targets, theirs.targets)
        else:  # A total cannot be added to numbers for each path or target.
            limits = ((side.max, side.paths, side.targets) for side in sides)
            limit, paths, targets = self._changed(what, *limits)
        result = Allowance(
            limit,
            paths,
            _settled(_both_reasons, base.reason, ours.reason, theirs.reason),
            _settled(_earlier, base.expires, ours.expires, theirs.expires),
            targets,
            _settled(min, base.off_in, ours.off_in, theirs.off_in),
        )
        return None if None in entries[1:] and not result.total else result

    def _suppression(
        self, flag: str, old: Suppression | None, ours: Suppression | None, theirs: Suppression | None
    ) -> Suppression | None:
        what = f"the suppression of {flag}"
        if not (ours and theirs):
            return self._changed(what, old, ours, theirs)
        # If both sides added the entry, a base that equals neither makes every difference a conflict.
        base = old or Suppression(mode="", children={"": ""})
        if ours.paths and theirs.paths and (base.paths or not old):
            paths = self._patterns(what, base.paths, ours.paths, theirs.paths)
        else:
            paths = ()
        return Suppression(
            self._changed(what, base.mode, ours.mode, theirs.mode),
            _settled(_both_reasons, base.reason, ours.reason, theirs.reason),
            _settled(_earlier, base.expires, ours.expires, theirs.expires),
            # An empty list means every path, so it cannot be joined with a list of patterns.
            paths or self._changed(what, base.paths if old else ("",), ours.paths, theirs.paths),
            _merged_list(base.spellings, ours.spellings, theirs.spellings),
            self._changed(what, base.children, ours.children, theirs.children),
        )

    def _patterns(
        self, what: str, base: tuple[str, ...], ours: tuple[str, ...], theirs: tuple[str, ...]
    ) -> tuple[str, ...]:
        # What a `!` pattern does depends on its place in the list, so a new one cannot be mixed in.
        adds_negation = any(pattern.startswith("!") and pattern not in base for pattern in (*ours, *theirs))
        if adds_negation or not _both_changed(base, ours, theirs):
            return self._changed(what, base, ours, theirs)
        return _merged_list(base, ours, theirs)


def _is_bump(old: Compiler | None, new: Compiler | None) -> bool:
    return bool(old and new and new.differs_from(old))


def _compiler_version(merged: Compiler | None, base: Budget, ours: Budget, theirs: Budget) -> str | None:
    """The version of the side whose compiler was taken. If both changed only the version, ours stays."""
    if ours.compiler != theirs.compiler:
        return (ours if merged == ours.compiler else theirs).compiler_version
    return (theirs if ours.compiler_version == base.compiler_version else ours).compiler_version


def _both_changed(base: object, ours: object, theirs: object) -> bool:
    return ours != theirs and base not in (ours, theirs)


def _settled(settle: Callable[[Any, Any], _Value], base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """The value of the side that changed it, or what `settle` makes of both changes."""
    if _both_changed(base, ours, theirs):
        return settle(ours, theirs)
    return theirs if ours == base else ours


def _both_reasons(ours: str | None, theirs: str | None) -> str | None:
    return "; ".join(filter(None, (ours, theirs)))


def _earlier(ours: date | None, theirs: date | None) -> date | None:
    return min(filter(None, (ours, theirs)))


def _merged_numbers(merge_number: _MergeNumber, *sides: Mapping[str, int] | None) -> Mapping[str, int] | None:
    def number(_: str, base: int | None, ours: int | None, theirs: int | None) -> int | None:
        result = merge_number(base or 0, ours or 0, theirs or 0)
        return None if not result and base is not None and None in (ours, theirs) else result

    return None if sides[0] is None else _by_key(number, *(side or {} for side in sides))


def _by_key(merge: Callable[..., _Value | None], *sides: Mapping[str, _Value]) -> dict[str, _Value]:
    """Merge three mappings. `merge` gets None for a key that a side lacks, and returns None to drop it."""
    values = ((key, merge(key, *(side.get(key) for side in sides))) for key in _in_order(*sides[1:]))
    return {key: value for key, value in values if value is not None}


def _merged_list(base: tuple[str, ...], ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    """What either side added, without what either side removed."""
    removed = set(base) - (set(ours) & set(theirs))
    return tuple(item for item in _in_order(ours, theirs) if item not in removed)


def _in_order(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """Our names in our order. A name that only they have goes before the name that follows it in theirs."""
    before: dict[str, list[str]] = {name: [] for name in ours}
    waiting: list[str] = []
    for name in theirs:
        if name in before:
            before[name] += waiting
            waiting = []
        else:
            waiting.append(name)
    return [item for name, added in before.items() for item in (*added, name)] + waiting
