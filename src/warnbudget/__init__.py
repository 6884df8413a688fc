"""A budget for compiler warnings.

import warnbudget

snapshot = warnbudget.read_logs("build.log")
verdict = warnbudget.judge(snapshot, warnbudget.load_budget("budgets/default.yaml"))
for result in verdict.over:
    print(result.flag, len(result.sites), result.budget, result.cause)
"""

from warnbudget.budget.model import Budget
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.version import VERSION
from warnbudget.verdict.model import Verdict
from warnbudget.workflows.inputs import judge, load_budget, read_logs

__version__ = VERSION
__all__ = ["Budget", "Site", "Snapshot", "Verdict", "WarnbudgetError", "judge", "load_budget", "read_logs"]
