"""The result of judging a snapshot against a budget."""

from dataclasses import dataclass, field

from warnbudget.budget.model import Budget
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.proof import Proof

PASS, OVER, AVALANCHE, INCOMPLETE = "pass", "over", "avalanche", "incomplete"
SEVERITY = (PASS, INCOMPLETE, OVER, AVALANCHE)
# Why a flag has more sites.
NEW_FLAG, WIDENED, CODE, UNKNOWN = "new-flag", "widened", "code", "unknown"
# Why a new compiler prints fewer: it gives them another flag, it finds less, or it lacks the flag.
REGROUPED, NARROWED, DROPPED = "regrouped", "narrowed", "dropped"


@dataclass(frozen=True)
class Overrun:
    """A limit that is exceeded.

    With no `pattern` and no `target`, it is the flag's `max`, or the 0 for sites that match none of `paths`.
    """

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
    # The sites that count towards an exceeded limit. The new sites are among them.
    suspects: tuple[Site, ...] = ()
    # How far `update` could lower the budget.
    slack: int = 0
    cause: str | None = None
    fails: bool = False

    @property
    def excess(self) -> int:
        """How many sites are over the budget. Targets are not added up, since one site can be on several."""
        by_target = [overrun.sites - overrun.budget for overrun in self.overruns if overrun.target]
        by_path = [overrun.sites - overrun.budget for overrun in self.overruns if not overrun.target]
        return max([sum(by_path), *by_target])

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
    # The flags that are over because of a new compiler.
    blamed_on_compiler: tuple[str, ...] = ()
    # (flag, why) for each entry past its date.
    expired: tuple[tuple[str, str], ...] = ()
    # The flags that fail because --strict allows no slack.
    slack_failures: tuple[str, ...] = ()
    # None unless a baseline or a diff told which sites are new.
    new_sites: tuple[Site, ...] | None = None
    fails_on_new: bool = False
    remarks: tuple[str, ...] = ()
    # The remarks that are about `regrouped`. They are in `remarks` too.
    regroupings: tuple[str, ...] = ()
    proof: Proof | None = field(default=None, compare=False, repr=False)
    # The flags that may be printing another flag's old sites under a new name.
    regrouped: tuple[str, ...] = ()
    # The flags whose -Wno- option would also hide a likely bug, or sites that some lane has a budget for.
    hiding_debt: tuple[str, ...] = ()

    @property
    def compiler(self) -> Compiler | None:
        """The compiler that the input shows. Otherwise the budget's, unless there is a sign of another."""
        return self.snapshot.compiler or (None if self.another_compiler else self.budget.compiler)

    @property
    def fatal_debt(self) -> list[str]:
        """The budgeted flags whose warnings failed the build under -Werror."""
        return [result.flag for result in self.flags if result.budget and result.broke_the_build]

    @property
    def complete(self) -> bool:
        return not self.incomplete_because

    @property
    def over(self) -> list[FlagResult]:
        """The flags over budget, worst first."""
        return sorted((result for result in self.flags if result.overruns), key=lambda result: -result.excess)

    @property
    def proposed(self) -> list[str]:
        """A -Wno- option for each flag that the compiler is to blame for and that is only noise."""
        keep = {*self.regrouped, *self.hiding_debt, *self.likely_bugs}
        noise = (flag for flag in self.blamed_on_compiler if flag not in keep)
        return [flags.silencing(flag) for flag in noise if flags.can_be_suppressed(flag)]

    @property
    def likely_bugs(self) -> list[str]:
        """The flags over budget that point at likely bugs, worst first."""
        return [result.flag for result in self.over if is_likely_bug(result.flag)]
