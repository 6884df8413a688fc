"""A budget for compiler warnings.

import warnbudget

snapshot = warnbudget.read_logs("build.log")
verdict = warnbudget.judge(snapshot, warnbudget.load_budget("budgets/default.yaml"))
for result in verdict.over:
    print(result.flag, len(result.sites), result.budget, result.cause)
"""

from warnbudget.api import judge, load_budget, read_logs
from warnbudget.budget.model import Budget
from warnbudget.diagnostic import Site
from warnbudget.errors import WarnbudgetError
from warnbudget.snapshot import Snapshot
from warnbudget.verdict.model import Verdict
from warnbudget.version import VERSION

__version__ = VERSION
__all__ = ["Budget", "Site", "Snapshot", "Verdict", "WarnbudgetError", "judge", "load_budget", "read_logs"]
