"""The result of judging a snapshot against a budget."""

from dataclasses import dataclass

from warnbudget.budget.model import Budget
from warnbudget.model import flags
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot

PASS, OVER, AVALANCHE, INCOMPLETE = "pass", "over", "avalanche", "incomplete"
NEW_FLAG, WIDENED, CODE, UNKNOWN = "new-flag", "widened", "code", "unknown"


@dataclass(frozen=True)
class Overrun:
    """A limit that is exceeded: a pattern's, or with no pattern the flag's own or that of unlisted paths."""

    pattern: str | None
    sites: int
    budget: int


@dataclass(frozen=True)
class FlagResult:
    flag: str
    sites: tuple[Site, ...]
    budget: int
    overruns: tuple[Overrun, ...] = ()
    # The sites charged to an exceeded limit. The excess is among them.
    suspects: tuple[Site, ...] = ()
    # How far `update` could lower the budget.
    slack: int = 0
    cause: str | None = None
    fails: bool = False

    @property
    def excess(self) -> int:
        return sum(overrun.sites - overrun.budget for overrun in self.overruns)

    @property
    def occurrences(self) -> int:
        return sum(site.occurrences for site in self.sites)

    @property
    def broke_the_build(self) -> bool:
        return any(site.is_fatal for site in self.sites)


@dataclass(frozen=True)
class Verdict:
    status: str
    flags: tuple[FlagResult, ...]
    snapshot: Snapshot
    budget: Budget
    incomplete_because: tuple[str, ...] = ()
    another_compiler: bool = False
    # The flags whose excess is the compiler's doing.
    blamed_on_compiler: tuple[str, ...] = ()
    # (flag, why) for each entry past its date.
    expired: tuple[tuple[str, str], ...] = ()
    # The flags that fail because --strict allows no slack.
    slack_failures: tuple[str, ...] = ()
    # None unless a baseline or a diff told which sites are new.
    new_sites: tuple[Site, ...] | None = None
    fails_on_new: bool = False
    remarks: tuple[str, ...] = ()
    # Those of the remarks that warn against silencing a flag which may hold another's old sites.
    regroupings: tuple[str, ...] = ()

    @property
    def fatal_debt(self) -> list[str]:
        """The budgeted flags that -Werror kept from compiling."""
        return [each.flag for each in self.flags if each.budget and each.broke_the_build]

    @property
    def complete(self) -> bool:
        return not self.incomplete_because

    @property
    def over(self) -> list[FlagResult]:
        """The flags over budget, worst first."""
        return sorted((each for each in self.flags if each.overruns), key=lambda each: -each.excess)

    @property
    def proposed(self) -> list[str]:
        return [flags.silencing(flag) for flag in self.blamed_on_compiler if flags.can_be_suppressed(flag)]
