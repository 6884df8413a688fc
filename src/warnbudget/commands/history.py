"""warnbudget history: the budget in each commit that changed it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.budget.reading.quick import RevisionReader
from warnbudget.model.shipped import catalogue
from warnbudget.project.project import Project
from warnbudget.project.root import require_budget_path
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, Roots
from warnbudget.support.words import count
from warnbudget.vcs import git
from warnbudget.vcs.repository import Repository
from warnbudget.vcs.revisions import Revision, renames_between, revisions
from warnbudget.verdict.budget_diff.change import IGNORED, POSTPONED, RAISED, SUPPRESSED, BudgetChange
from warnbudget.verdict.budget_diff.loosened import loosened


@dataclass(frozen=True)
class Event:
    # accepted, suppressed, ignored, postponed, loosened or compiler. For a whole config: added or dropped.
    kind: str
    text: str
    flag: str | None = None
    # The reason that the flag's entry has in this revision.
    reason: str | None = None
    # None for a key that all configs share.
    config: str | None = None


@dataclass(frozen=True)
class Totals:
    """One config in one revision."""

    compiler: str | None
    flags: Mapping[str, int]

    @property
    def total(self) -> int:
        return sum(self.flags.values())


@dataclass(frozen=True)
class Point:
    """One revision of the budget."""

    commit: str
    date: str
    # In seconds since 1970.
    time: int
    subject: str
    configs: Mapping[str, Totals]
    events: tuple[Event, ...]

    @property
    def compiler(self) -> str | None:
        """The compiler of all the configs, or None if they have different ones."""
        compilers = {config.compiler for config in self.configs.values()}
        return compilers.pop() if len(compilers) == 1 else None

    @property
    def flags(self) -> dict[str, int]:
        """Each flag's budget, added up over the configs."""
        sums: Counter[str] = Counter()
        for config in self.configs.values():
            sums.update(config.flags)
        return dict(sums)

    @property
    def total(self) -> int:
        return sum(config.total for config in self.configs.values())


@dataclass(frozen=True)
class History:
    points: tuple[Point, ...]
    # (commit, why) for each revision that could not be read.
    skipped: tuple[tuple[str, str], ...]
    shallow: bool
    path: Path
    repository: Repository = field(compare=False)

    @property
    def configs(self) -> list[str]:
        """The name of every config that the budget has ever had, the oldest first."""
        return list(dict.fromkeys(name for point in self.points for name in point.configs))

    @property
    def totals(self) -> dict[str, list[int | None]]:
        """Each config's budget at each point, and None where it did not exist."""
        return {
            name: [point.configs[name].total if name in point.configs else None for point in self.points]
            for name in self.configs
        }

    @property
    def series(self) -> dict[str, list[int]]:
        """Each flag's budget at each point, the largest today first."""
        sums = [point.flags for point in self.points]
        names = sorted(set().union(*sums), key=lambda flag: (-sums[-1].get(flag, 0), flag))
        return {flag: [totals.get(flag, 0) for totals in sums] for flag in names}

    @property
    def remarks(self) -> list[str]:
        remarks = [f"passed over {commit[:8]}: {why}" for commit, why in self.skipped]
        if self.shallow:
            remarks.append(
                "this clone is shallow, so older revisions are missing; run `git fetch --unshallow`"
            )
        return remarks


def read_history(budget: PathLike | None = None, config: str | None = None) -> History:
    """The budget in each commit of the main line that changed it, or with `config` only that config."""
    path = require_budget_path(budget)
    project = Project.without_budget(path)
    reader, points, skipped = RevisionReader(), [], []
    previous: tuple[Revision, BudgetConfigs] | None = None
    for revision in revisions(path.resolve()):
        try:
            configs = _read(reader, revision)
        except WarnbudgetError as error:
            skipped.append((revision.commit, str(error).splitlines()[0]))
            continue
        older, old_configs = previous or (revision, configs)
        find_renames = partial(renames_between, project.root, older.commit, revision.commit)
        events = tuple(
            event
            for event in _events(old_configs, configs, find_renames)
            if not config or event.config in (None, config)
        )
        totals = {entry.config: _totals(entry) for entry in configs if config in (None, entry.config)}
        if totals or any(event.config for event in events):
            points.append(
                Point(revision.commit, revision.date, revision.time, revision.subject, totals, events)
            )
        previous = revision, configs
    if previous is None:
        raise WarnbudgetError(f"{path} has no readable revision in git. Commit it first.")
    if not points:
        previous[1].choose(config)  # The budget never had this config. This raises, and lists the choices.
    folder = path.resolve().parent
    return History(
        tuple(points), tuple(skipped), git.is_shallow(folder), path, Repository(Roots([str(folder)]))
    )


def _read(reader: RevisionReader, revision: Revision) -> BudgetConfigs:
    if revision.content is None:
        raise WarnbudgetError("it deletes the file")
    return reader.read(revision.content, Path(revision.path))


def _totals(budget: Budget) -> Totals:
    totals = {flag: allowance.total for flag, allowance in budget.flags.items()}
    return Totals(budget.compiler.name if budget.compiler else None, totals)


def _events(
    old: BudgetConfigs, new: BudgetConfigs, find_renames: Callable[[], Mapping[str, str]]
) -> Iterator[Event]:
    changes = loosened(old, new, catalogue())
    # Asking git is slow, and a renamed source can only explain a number that rose for one path.
    if any(change.kind == RAISED and change.subject != change.flag for change in changes):
        changes = loosened(old, new, catalogue(), find_renames())
    for after in new:
        name, before = after.config, old.configs.get(after.config)
        if before is None:
            yield Event(
                "added", f"config {name} added, with {count(_totals(after).total, 'site')}", config=name
            )
        own_changes = [change for change in changes if change.config == name]
        for event in dict.fromkeys(_config_events(before, after, own_changes)):
            yield replace(event, text=f"{name}: {event.text}" if len(new) > 1 else event.text, config=name)
    for name in old.configs:
        if name not in new.configs:
            yield Event("dropped", f"config {name} dropped", config=name)
    yield from (_as_event(change) for change in changes if change.config is None)


def _config_events(before: Budget | None, after: Budget, changes: list[BudgetChange]) -> Iterator[Event]:
    if before and before.compiler and after.compiler and before.compiler.differs_from(after.compiler):
        yield Event("compiler", f"compiler {before.compiler.name} -> {after.compiler.name}")
        changes = [change for change in changes if change.subject != "compiler"]
    for change in changes:
        if before and change.kind == RAISED and change.flag:
            was, now = before.flags.get(change.flag, Allowance()).total, after.flags[change.flag].total
            if now > was:  # One event for the total is enough, however many paths and targets rose.
                change = replace(change, subject=change.flag, old=was, new=now)
        yield _as_event(change)


def _as_event(change: BudgetChange) -> Event:
    if change.kind == RAISED:
        return Event(
            "accepted", f"{change.subject} {change.old:,} -> {change.new:,}", change.flag, change.reason
        )
    kind = change.kind if change.kind in (SUPPRESSED, IGNORED, POSTPONED) else "loosened"
    return Event(kind, change.text, change.flag, change.reason)
