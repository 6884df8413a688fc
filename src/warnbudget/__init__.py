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
    from warnbudget.workflows.audit import audit
    from warnbudget.workflows.build import Build
    from warnbudget.workflows.init import init
    from warnbudget.workflows.survey import survey
    from warnbudget.workflows.update import update

__version__ = VERSION
__all__ = [
    "Budget",
    "Build",
    "Input",
    "Site",
    "Snapshot",
    "Verdict",
    "WarnbudgetError",
    "audit",
    "check",
    "init",
    "judge",
    "load_budget",
    "load_configs",
    "read_logs",
    "survey",
    "update",
]


def __getattr__(name: str) -> Any:
    """The other jobs are imported on first use, so that `check` starts fast."""
    if name not in __all__:
        raise AttributeError(f"module 'warnbudget' has no attribute '{name}'")
    return getattr(importlib.import_module(f"warnbudget.workflows.{name.lower()}"), name)
