"""A budget for compiler warnings.

import warnbudget

snapshot = warnbudget.read_logs("build.log")
verdict = warnbudget.judge(snapshot, warnbudget.load_budget("budgets/default.yaml"))
for result in verdict.over:
    print(result.flag, len(result.sites), result.budget, result.cause)
"""

import importlib
from typing import TYPE_CHECKING, Any

from warnbudget.budget.model import Budget
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.version import VERSION
from warnbudget.verdict.model import Verdict
from warnbudget.workflows.check import check, judge
from warnbudget.workflows.inputs import Input, load_budget, load_configs, read_logs

if TYPE_CHECKING:
    from warnbudget.workflows.audit import audit as audit
    from warnbudget.workflows.build import Build as Build
    from warnbudget.workflows.fix import fix as fix
    from warnbudget.workflows.history import read_history as read_history
    from warnbudget.workflows.in_place import suppress_in_place as suppress_in_place
    from warnbudget.workflows.init import init as init
    from warnbudget.workflows.merge import merge_budgets as merge_budgets
    from warnbudget.workflows.parse import select_sites as select_sites
    from warnbudget.workflows.prune import prune as prune
    from warnbudget.workflows.suppress import suppress as suppress
    from warnbudget.workflows.survey import survey as survey
    from warnbudget.workflows.update import update as update

# Each name's module in workflows/, which is imported on first use so that `check` starts fast.
_LATE = {
    **{name: name for name in ("audit", "fix", "init", "prune", "suppress", "survey", "update")},
    "Build": "build",
    "merge_budgets": "merge",
    "read_history": "history",
    "select_sites": "parse",
    "suppress_in_place": "in_place",
}
__version__ = VERSION
__all__ = ["Budget", "Input", "Site", "Snapshot", "Verdict", "WarnbudgetError"]
__all__ += ["check", "judge", "load_budget", "load_configs", "read_logs"]
__all__ += _LATE


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'warnbudget' has no attribute '{name}'")
    return getattr(importlib.import_module(f"warnbudget.workflows.{_LATE[name]}"), name)
