"""What a budget means once two branches' changes to it are put together."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple, TypeVar

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Avalanche, Budget, Suppression

_Value = TypeVar("_Value")


class Merged(NamedTuple):
    # The two are the same but for what is undecided, where each has that side's value.
    ours: BudgetConfigs
    theirs: BudgetConfigs
    undecided: tuple[str, ...]


def merged(base: BudgetConfigs | None, ours: BudgetConfigs, theirs: BudgetConfigs) -> Merged:
    """`base` is None where both sides created the file."""
    for_ours, for_theirs = _Merger(theirs_wins=False), _Merger(theirs_wins=True)
    results = for_ours.lanes(base, ours, theirs), for_theirs.lanes(base, ours, theirs)
    return Merged(*results, tuple(for_ours.undecided))


def merged_number(base: int, ours: int, theirs: int) -> int:
    """Both sides may have fixed the same sites, so only the larger fall is sure. New sites add up."""
    return min(base, ours, theirs) + max(ours - base, 0) + max(theirs - base, 0)


class _Merger:
    def __init__(self, theirs_wins: bool) -> None:
        self._theirs_wins = theirs_wins
        self.undecided: list[str] = []

    def lanes(self, base: BudgetConfigs | None, ours: BudgetConfigs, theirs: BudgetConfigs) -> BudgetConfigs:
        shared = [base.shared if base else Budget(), ours.shared, theirs.shared]
        ignore = self._patterns("ignore", *(each.ignore for each in shared))
        avalanche = self._fields("avalanche", Avalanche, *(each.avalanche for each in shared))
        suppress = _by_key(self._suppression, *(each.suppress for each in shared))
        old, left, right = (
            {
                each.config: replace(each, ignore=ignore, avalanche=avalanche, suppress=suppress)
                for each in side
            }
            for side in (base or (), ours, theirs)
        )
        configs = _by_key(self._config, old, left, right) or self._one("the configs", old, left, right)
        return BudgetConfigs(configs, max(ours.version, theirs.version))

    def _one(self, what: str, base: _Value, ours: _Value, theirs: _Value) -> _Value:
        """The value of the side that changed it."""
        if not _both_changed(base, ours, theirs):
            return theirs if ours == base else ours
        self.undecided.append(what)
        return theirs if self._theirs_wins else ours

    def _fields(self, what: str, record: Callable[..., _Value], *sides: Any) -> _Value:
        names = sides[0].__dataclass_fields__
        return record(
            *(self._one(f"{what} {name}", *(getattr(each, name) for each in sides)) for name in names)
        )

    def _config(
        self, name: str, base: Budget | None, ours: Budget | None, theirs: Budget | None
    ) -> Budget | None:
        if not (base and ours and theirs):
            # Two first counts of one config are mostly of the same sites, so they cannot be added.
            return self._one(f"the config {name}", base, ours, theirs)
        where = f" in {name}"

        def allowance(flag: str, *sides: Allowance | None) -> Allowance | None:
            return self._allowance(flag + where, *sides)

        return replace(
            ours,
            compiler=self._one(f"compiler{where}", base.compiler, ours.compiler, theirs.compiler),
            bumped_from=self._one(
                f"bumped_from{where}", base.bumped_from, ours.bumped_from, theirs.bumped_from
            ),
            units=self._units(f"units{where}", base, ours, theirs),
            units_exact=self._one(
                f"units_exact{where}", base.units_exact, ours.units_exact, theirs.units_exact
            ),
            flags=_by_key(allowance, base.flags, ours.flags, theirs.flags),
        )

    def _units(self, what: str, base: Budget, ours: Budget, theirs: Budget) -> int | None:
        if ours.units_exact != theirs.units_exact:  # One side counted again, in another way.
            return theirs.units if ours.units_exact == base.units_exact else ours.units
        if ours.units is None or theirs.units is None:
            return self._one(what, base.units, ours.units, theirs.units)
        if base.units is None or base.units_exact != ours.units_exact:
            return max(ours.units, theirs.units)
        return merged_number(base.units, ours.units, theirs.units)

    def _allowance(self, what: str, *sides: Allowance | None) -> Allowance | None:
        if sides[0] in sides[1:]:
            return self._one(what, *sides)
        present = next(filter(None, sides))
        nothing = Allowance(paths=present.paths and {}, targets=present.targets and {})
        if sides[0]:
            nothing = replace(sides[0], max=0, paths=nothing.paths, targets=nothing.targets)
        base, ours, theirs = three = [each or nothing for each in sides]
        if len({(each.paths is None, each.targets is None) for each in three}) == 1:
            limit = merged_number(base.max, ours.max, theirs.max)
            paths, targets = (
                _numbers(*(each.paths for each in three)),
                _numbers(*(each.targets for each in three)),
            )
        else:  # A total cannot be added to numbers for each path or target.
            limit, paths, targets = self._one(what, *((each.max, each.paths, each.targets) for each in three))
        result = Allowance(
            limit,
            paths,
            _settled(_both_reasons, base.reason, ours.reason, theirs.reason),
            _settled(_earlier, base.expires, ours.expires, theirs.expires),
            targets,
            _settled(min, base.off_in, ours.off_in, theirs.off_in),
        )
        return None if None in sides[1:] and not result.total else result

    def _suppression(
        self, flag: str, old: Suppression | None, ours: Suppression | None, theirs: Suppression | None
    ) -> Suppression | None:
        what = f"the suppression of {flag}"
        if not (ours and theirs):
            return self._one(what, old, ours, theirs)
        # Where both sides added the entry, any difference in how it acts is a change by both.
        base = old or Suppression(mode="", children={"": ""})
        if ours.paths and theirs.paths and (base.paths or not old):
            paths = self._patterns(what, base.paths, ours.paths, theirs.paths)
        else:
            paths = ()
        return Suppression(
            self._one(what, base.mode, ours.mode, theirs.mode),
            _settled(_both_reasons, base.reason, ours.reason, theirs.reason),
            _settled(_earlier, base.expires, ours.expires, theirs.expires),
            # No paths means everywhere, which cannot be joined with a list.
            paths or self._one(what, base.paths if old else ("",), ours.paths, theirs.paths),
            _items(base.spellings, ours.spellings, theirs.spellings),
            self._one(what, base.children, ours.children, theirs.children),
        )

    def _patterns(self, what: str, base: tuple[str, ...], *sides: tuple[str, ...]) -> tuple[str, ...]:
        negates = any(each.startswith("!") and each not in base for side in sides for each in side)
        if negates or not _both_changed(base, *sides):  # What a negation does depends on the order.
            return self._one(what, base, *sides)
        return _items(base, *sides)


def _both_changed(base: object, ours: object, theirs: object) -> bool:
    return ours != theirs and base not in (ours, theirs)


def _settled(settle: Callable[[Any, Any], _Value], base: _Value, ours: _Value, theirs: _Value) -> _Value:
    if _both_changed(base, ours, theirs):
        return settle(ours, theirs)
    return theirs if ours == base else ours


def _both_reasons(ours: str | None, theirs: str | None) -> str | None:
    return "; ".join(filter(None, (ours, theirs)))


def _earlier(ours: date | None, theirs: date | None) -> date | None:
    return min(filter(None, (ours, theirs)))


def _numbers(*sides: Mapping[str, int] | None) -> Mapping[str, int] | None:
    def number(_: str, base: int | None, ours: int | None, theirs: int | None) -> int | None:
        result = merged_number(base or 0, ours or 0, theirs or 0)
        return None if not result and base is not None and None in (ours, theirs) else result

    return None if sides[0] is None else _by_key(number, *(side or {} for side in sides))


def _by_key(merge: Callable[..., _Value | None], *sides: Mapping[str, _Value]) -> dict[str, _Value]:
    """`merge` is given None for a key that a side lacks, and returns None to drop the key."""
    values = ((key, merge(key, *(side.get(key) for side in sides))) for key in _in_order(*sides[1:]))
    return {key: value for key, value in values if value is not None}


def _items(base: tuple[str, ...], ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    removed = set(base) - (set(ours) & set(theirs))
    return tuple(each for each in _in_order(ours, theirs) if each not in removed)


def _in_order(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """Ours, and each of theirs alone in front of the one that it stood before."""
    before: dict[str, list[str]] = {name: [] for name in ours}
    waiting: list[str] = []
    for name in theirs:
        if name in before:
            before[name] += waiting
            waiting = []
        else:
            waiting.append(name)
    return [each for name, added in before.items() for each in (*added, name)] + waiting
