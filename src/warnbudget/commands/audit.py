"""Comparing two builds."""

from warnbudget.budget.model import Budget
from warnbudget.model.shipped import catalogue
from warnbudget.project.budget_file import optional_budget
from warnbudget.project.inputs import Input, Source
from warnbudget.support.paths import PathLike
from warnbudget.verdict.compare.audit import Audit, compare


def audit(old: Source, new: Source, budget: PathLike | None = None) -> Audit:
    """What changed from one build to another, and why. The budget, if there is one, says what to ignore."""
    current, given = optional_budget(budget), Input.of(new)
    before, after = Input.of(old).read(), given.read()
    shared = current.lanes.shared if current else Budget()
    lanes = list(current.lanes) if current else []
    if current and len(lanes) > 1:
        # The other lanes' flags may be unknown to the new compiler, and are still in use.
        lanes = current.lanes.fitting(after.main_compiler)
    budgeted = {flag for each in lanes for flag in each.flags}
    return compare(before, after, shared, catalogue(), budgeted, given.exists)
