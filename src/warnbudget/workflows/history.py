"""A budget through its git history."""

from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.support.errors import WarnbudgetError
from warnbudget.vcs import git
from warnbudget.vcs.revisions import revisions


@dataclass(frozen=True)
class Event:
    """A compiler bump, accepted debt, or a new suppression."""

    kind: str
    text: str
    flag: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Point:
    commit: str
    date: str
    subject: str
    compiler: str | None
    flags: dict[str, int]
    events: tuple[Event, ...]

    @property
    def total(self) -> int:
        return sum(self.flags.values())


@dataclass(frozen=True)
class History:
    points: tuple[Point, ...]
    # (commit, why) for each revision that was passed over.
    skipped: tuple[tuple[str, str], ...]
    shallow: bool

    @property
    def series(self) -> dict[str, list[int]]:
        """Each flag's budget at each point, the largest today first."""
        names = sorted({flag for point in self.points for flag in point.flags})
        names.sort(key=lambda flag: -self.points[-1].flags.get(flag, 0))
        return {flag: [point.flags.get(flag, 0) for point in self.points] for flag in names}


def read_history(path: Path, catalogue: Catalogue) -> History:
    points, skipped = [], []
    previous = None
    for revision in revisions(path):
        if revision.content is None:
            skipped.append((revision.commit, "it deletes the file"))
            continue
        try:
            budget = document.parse(revision.content, Path(revision.path), catalogue).budget
        except WarnbudgetError as error:
            skipped.append((revision.commit, str(error).splitlines()[0]))
            continue
        totals = {flag: allowance.total for flag, allowance in budget.flags.items()}
        events = _events(previous, budget) if previous else ()
        compiler = budget.compiler.name if budget.compiler else None
        points.append(Point(revision.commit, revision.date, revision.subject, compiler, totals, events))
        previous = budget
    if not points:
        raise WarnbudgetError(f"{path} has no readable revision in git. Commit it first.")
    return History(tuple(points), tuple(skipped), git.is_shallow(path.resolve().parent))


def _events(old: Budget, new: Budget) -> tuple[Event, ...]:
    events = []
    if old.compiler and new.compiler and old.compiler.differs_from(new.compiler):
        events.append(Event("compiler", f"compiler {old.compiler.name} -> {new.compiler.name}"))
    for flag, allowance in new.flags.items():
        before = old.flags.get(flag, Allowance()).total
        if allowance.total > before:
            events.append(
                Event("accepted", f"{flag} {before:,} -> {allowance.total:,}", flag, allowance.reason)
            )
    for flag, entry in new.suppress.items():
        if flag not in old.suppress:
            events.append(Event("suppressed", f"{flag} {entry.mode}d", flag, entry.reason))
    return tuple(events)
