"""What a bump does to each flag of one lane, and why."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.verdict.compare.matching import match
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import DROPPED, NARROWED, NEW_FLAG, REGROUPED, WIDENED, Verdict

# A flag that rose is `budgeted`, and `demoted` if a generated file also lets it through -Werror.
BUDGETED, DEMOTED, SILENCED, LOWERED = "budgeted", "demoted", "silenced", "lowered"


@dataclass(frozen=True)
class BumpedFlag:
    flag: str
    # The budget before the bump, and the new compiler's sites.
    old: int
    new: int
    # new-flag, widened or regrouped for a rise; narrowed, dropped or regrouped for a fall.
    cause: str
    action: str
    # For a regrouped flag that rose, the flag that the old compiler printed at the same places.
    was: str | None = None
    # How many of its sites have a fix-it from the compiler.
    fixable: int = 0

    @property
    def is_likely_bug(self) -> bool:
        return self.new > self.old and is_likely_bug(self.flag)


def bumped_flags(
    verdict: Verdict, after: Budget, old: Snapshot | None, catalogue: Catalogue
) -> list[BumpedFlag]:
    """`verdict` judges the new compiler by the old config, and `old` is what the old compiler printed."""
    before, snapshot = verdict.budget, verdict.snapshot
    pairs = match(before.counted(old.sites), before.counted(snapshot.sites)).regrouped if old else ()
    moves = Counter((new_site.label, old_site.label) for old_site, new_site in pairs)
    was = {flag: source for (flag, source), _ in reversed(moves.most_common())}
    silenced = {site.label for site in after.silenced(snapshot.sites)}
    demotes = any(entry.demote_budgeted for entry in after.generate)
    known = catalogue.flags_of(snapshot.compiler)
    changes = []
    for result in verdict.flags:
        flag, sites = result.flag, len(result.sites)
        if result.overruns:
            is_regrouped = flag in was if old else flag in verdict.regrouped
            cause = REGROUPED if is_regrouped else NEW_FLAG if result.cause == NEW_FLAG else WIDENED
            action = SILENCED if flag in silenced else DEMOTED if demotes else BUDGETED
        elif after.flags.get(flag, Allowance()).total < result.budget:
            is_unknown = known is not None and flag not in known
            cause = REGROUPED if flag in was.values() else DROPPED if is_unknown else NARROWED
            action = LOWERED
        else:
            continue
        fixable = sum(site.has_own_fixit for site in result.sites)
        changes.append(BumpedFlag(flag, result.budget, sites, cause, action, was.get(flag), fixable))
    return changes


def left_to_old_compiler(verdict: Verdict, old: Snapshot | None) -> Iterator[str]:
    """The budgeted flags that the old compiler prints on a line where the new one does not."""
    old_sites = old.by_flag() if old else {}
    for result in verdict.flags:
        new_lines = {(site.path, site.line) for site in result.sites}
        old_lines = {
            (site.path, site.line) for site in verdict.budget.counted(old_sites.get(result.flag, ()))
        }
        # If the old compiler is gone, only a fall in the count shows it.
        if (old_lines - new_lines) if old else len(result.sites) < result.budget:
            yield result.flag
