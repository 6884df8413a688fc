"""A budget through its git history."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.budget.reading.quick import parse_quickly
from warnbudget.model.shipped import catalogue
from warnbudget.project.budget_file import required_budget_path
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import count
from warnbudget.vcs import git
from warnbudget.vcs.revisions import Revision, revisions


@dataclass(frozen=True)
class Event:
    # compiler, accepted, suppressed, or for a config added or dropped.
    kind: str
    text: str
    flag: str | None = None
    # None unless this revision gave one. An older reason was for an older raise.
    reason: str | None = None
    # None for what all configs share.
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
    commit: str
    date: str
    # In seconds since 1970.
    time: int
    subject: str
    configs: Mapping[str, Totals]
    events: tuple[Event, ...]

    @property
    def compiler(self) -> str | None:
        """None where the configs have several."""
        compilers = {lane.compiler for lane in self.configs.values()}
        return compilers.pop() if len(compilers) == 1 else None

    @property
    def flags(self) -> dict[str, int]:
        """Added up over the configs."""
        sums: Counter[str] = Counter()
        for lane in self.configs.values():
            sums.update(lane.flags)
        return dict(sums)

    @property
    def total(self) -> int:
        return sum(lane.total for lane in self.configs.values())


@dataclass(frozen=True)
class History:
    points: tuple[Point, ...]
    # (commit, why) for each revision that was passed over.
    skipped: tuple[tuple[str, str], ...]
    shallow: bool
    path: Path

    @property
    def configs(self) -> list[str]:
        """Each that there has been, the oldest first."""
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
        return {flag: [each.get(flag, 0) for each in sums] for flag in names}

    @property
    def remarks(self) -> list[str]:
        shallow = ["this clone is shallow, so older revisions are missing; run `git fetch --unshallow`"]
        return [f"passed over {commit[:8]}: {why}" for commit, why in self.skipped] + shallow * self.shallow


def read_history(budget: PathLike | None = None, config: str | None = None) -> History:
    """The budget in each commit of the main line that changed it, or with `config` only that config."""
    path = required_budget_path(budget)
    points, skipped = [], []
    previous = None
    for revision in revisions(path):
        try:
            lanes = _read(revision)
        except WarnbudgetError as error:
            skipped.append((revision.commit, str(error).splitlines()[0]))
            continue
        configs = {each.config: _totals(each) for each in lanes if config in (None, each.config)}
        events = [
            each for each in _events(previous or lanes, lanes) if not config or each.config in (None, config)
        ]
        if configs or any(event.config for event in events):
            points.append(
                Point(revision.commit, revision.date, revision.time, revision.subject, configs, tuple(events))
            )
        previous = lanes
    if previous is None:
        raise WarnbudgetError(f"{path} has no readable revision in git. Commit it first.")
    if not points:
        previous.choose(config)  # It never had this config, so this refuses and lists the choices.
    return History(tuple(points), tuple(skipped), git.is_shallow(path.resolve().parent), path)


def _read(revision: Revision) -> BudgetConfigs:
    if revision.content is None:
        raise WarnbudgetError("it deletes the file")
    return parse_quickly(revision.content, Path(revision.path), catalogue())


def _totals(budget: Budget) -> Totals:
    totals = {flag: allowance.total for flag, allowance in budget.flags.items()}
    return Totals(budget.compiler.name if budget.compiler else None, totals)


def _events(old: BudgetConfigs, new: BudgetConfigs) -> Iterator[Event]:
    for budget in new:
        name = budget.config
        if name not in old.configs:
            yield Event(
                "added", f"config {name} added, with {count(_totals(budget).total, 'site')}", config=name
            )
            continue
        for event in _config_events(old.configs[name], budget):
            yield replace(event, text=f"{name}: {event.text}" if len(new) > 1 else event.text, config=name)
    for name in old.configs:
        if name not in new.configs:
            yield Event("dropped", f"config {name} dropped", config=name)
    for flag, entry in new.shared.suppress.items():
        if flag not in old.shared.suppress:
            yield Event("suppressed", f"{flag} {entry.mode}d", flag, entry.reason)


def _config_events(old: Budget, new: Budget) -> Iterator[Event]:
    if old.compiler and new.compiler and old.compiler.differs_from(new.compiler):
        yield Event("compiler", f"compiler {old.compiler.name} -> {new.compiler.name}")
    for flag, after in new.flags.items():
        before = old.flags.get(flag) or Allowance()
        numbers = [(flag, before.total, after.total)]
        if after.total <= before.total and before.targets is not None:
            numbers = [
                (f"{flag} on {target}", before.targets.get(target, 0), limit)
                for target, limit in (after.targets or {}).items()
            ]
        reason = None if after.reason == before.reason else after.reason
        for what, was, now in numbers:
            if now > was:
                yield Event("accepted", f"{what} {was:,} -> {now:,}", flag, reason)
