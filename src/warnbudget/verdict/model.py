"""The result of judging a snapshot against a budget."""

from dataclasses import dataclass, field

from warnbudget.budget.model import Budget
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.verdict.proof import Proof

PASS, OVER, AVALANCHE, INCOMPLETE = "pass", "over", "avalanche", "incomplete"
SEVERITY = (PASS, INCOMPLETE, OVER, AVALANCHE)
NEW_FLAG, WIDENED, CODE, UNKNOWN = "new-flag", "widened", "code", "unknown"


@dataclass(frozen=True)
class Overrun:
    """A limit that is exceeded: a target's, a pattern's, or else the flag's own or that of unlisted paths."""

    pattern: str | None
    sites: int
    budget: int
    target: str | None = None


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
        """A site is charged to one pattern, but may be on every target."""
        by_target = [each.sites - each.budget for each in self.overruns if each.target]
        return max([sum(each.sites - each.budget for each in self.overruns if not each.target), *by_target])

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
    incomplete_because: tuple[Problem, ...] = ()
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
    proof: Proof | None = field(default=None, compare=False, repr=False)

    @property
    def compiler(self) -> Compiler | None:
        """The one that the log shows, or else the budget's if nothing speaks against it."""
        return self.snapshot.compiler or (None if self.another_compiler else self.budget.compiler)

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
