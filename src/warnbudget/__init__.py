"""A budget for compiler warnings.

import warnbudget

snapshot = warnbudget.read_logs("build.log")
verdict = warnbudget.judge(snapshot, warnbudget.load_budget("budgets/default.yaml"))
for result in verdict.over:
    print(result.flag, len(result.sites), result.budget, result.cause)
"""

import importlib
from typing import TYPE_CHECKING, Any

from warnbudget.support.version import VERSION

if TYPE_CHECKING:
    from warnbudget.budget.model import Budget as Budget
    from warnbudget.model.site import Site as Site
    from warnbudget.model.snapshot import Snapshot as Snapshot
    from warnbudget.support.errors import WarnbudgetError as WarnbudgetError
    from warnbudget.verdict.model import Verdict as Verdict
    from warnbudget.workflows.audit import audit as audit
    from warnbudget.workflows.budget_file import load_budget as load_budget
    from warnbudget.workflows.budget_file import load_configs as load_configs
    from warnbudget.workflows.build import Build as Build
    from warnbudget.workflows.check import check as check
    from warnbudget.workflows.check import judge as judge
    from warnbudget.workflows.fix import fix as fix
    from warnbudget.workflows.history import read_history as read_history
    from warnbudget.workflows.in_place import suppress_in_place as suppress_in_place
    from warnbudget.workflows.init import init as init
    from warnbudget.workflows.inputs import Input as Input
    from warnbudget.workflows.inputs import read_logs as read_logs
    from warnbudget.workflows.merge import merge_budgets as merge_budgets
    from warnbudget.workflows.parse import select_sites as select_sites
    from warnbudget.workflows.prune import prune as prune
    from warnbudget.workflows.suppress import suppress as suppress
    from warnbudget.workflows.survey import survey as survey
    from warnbudget.workflows.update import update as update

# Each name's module, which is imported on first use so that a command pays only for what it needs.
_MODULES = {
    **{name: f"workflows.{name}" for name in ("audit", "check", "fix", "init", "prune", "suppress")},
    **{name: f"workflows.{name}" for name in ("survey", "update")},
    **dict.fromkeys(("Input", "read_logs"), "workflows.inputs"),
    **dict.fromkeys(("load_budget", "load_configs"), "workflows.budget_file"),
    "Budget": "budget.model",
    "Build": "workflows.build",
    "Site": "model.site",
    "Snapshot": "model.snapshot",
    "Verdict": "verdict.model",
    "WarnbudgetError": "support.errors",
    "judge": "workflows.check",
    "merge_budgets": "workflows.merge",
    "read_history": "workflows.history",
    "select_sites": "workflows.parse",
    "suppress_in_place": "workflows.in_place",
}
__version__ = VERSION
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'warnbudget' has no attribute '{name}'")
    return getattr(importlib.import_module(f"warnbudget.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
