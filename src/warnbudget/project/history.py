"""A budget's numbers in each commit that changed it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from warnbudget.vcs.repository import Repository
from warnbudget.verdict.budget_diff.events import Event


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
