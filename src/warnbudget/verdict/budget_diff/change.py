"""One difference between two versions of a budget."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

RAISED, SUPPRESSED, IGNORED, POSTPONED = "raised", "suppressed", "ignored", "postponed"
DROPPED, OTHER, LOWERED = "dropped", "other", "lowered"
_Value = int | str | tuple[str, ...] | Mapping[str, str] | None


@dataclass(frozen=True)
class BudgetChange:
    kind: str
    # The change in words, such as "-Wshadow in src/**: 2 -> 4". It names neither the config nor the reason.
    text: str
    # None for a value that is absent.
    old: int | str | None = None
    new: int | str | None = None
    flag: str | None = None
    reason: str | None = None
    # None for a key that all configs share.
    config: str | None = None
    # What went from `old` to `new`, such as "-Wshadow in src/**" or "build".
    subject: str | None = None


def changed_value(kind: str, subject: str, old: _Value, new: _Value) -> BudgetChange:
    """A change that reads "units: 100 -> 5"."""
    old, new = _as_scalar(old), _as_scalar(new)
    return BudgetChange(kind, f"{subject}: {_shown(old)} -> {_shown(new)}", old, new, subject=subject)


def later_date(subject: str, old: date | None, new: date | None) -> Iterator[BudgetChange]:
    if old and (new is None or new > old):
        text = f"{subject} expires: {old} -> {new or 'never'}"
        yield BudgetChange(POSTPONED, text, old.isoformat(), new.isoformat() if new else None)


def _as_scalar(value: _Value) -> int | str | None:
    if isinstance(value, Mapping):
        value = tuple(f"{key} ({item})" for key, item in value.items())
    return (", ".join(value) or None) if isinstance(value, tuple) else value


def _shown(value: int | str | None) -> str:
    if value is None:
        return "(none)"
    return f"{value:,}" if isinstance(value, int) else value or '""'
