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
    from warnbudget.commands.audit import audit as audit
    from warnbudget.commands.bump import bump as bump
    from warnbudget.commands.check import check as check
    from warnbudget.commands.check import judge as judge
    from warnbudget.commands.fix import fix as fix
    from warnbudget.commands.history import read_history as read_history
    from warnbudget.commands.init import init as init
    from warnbudget.commands.merge import merge_budgets as merge_budgets
    from warnbudget.commands.parse import select_sites as select_sites
    from warnbudget.commands.prove import prove as prove
    from warnbudget.commands.prune import prune as prune
    from warnbudget.commands.suppress import suppress as suppress
    from warnbudget.commands.suppress import suppress_in_place as suppress_in_place
    from warnbudget.commands.survey import survey as survey
    from warnbudget.commands.update import update as update
    from warnbudget.model.site import Site as Site
    from warnbudget.model.snapshot import Snapshot as Snapshot
    from warnbudget.project.lanes.build import Build as Build
    from warnbudget.project.project import load_budget as load_budget
    from warnbudget.project.project import load_configs as load_configs
    from warnbudget.project.warnings.inputs import Input as Input
    from warnbudget.project.warnings.inputs import read_logs as read_logs
    from warnbudget.support.errors import WarnbudgetError as WarnbudgetError
    from warnbudget.verdict.model import Verdict as Verdict

# A module is imported when one of its names is first used, so that a command starts quickly.
_NAMES = {
    "budget.model": ["Budget"],
    "commands.audit": ["audit"],
    "commands.bump": ["bump"],
    "commands.check": ["check", "judge"],
    "commands.fix": ["fix"],
    "commands.history": ["read_history"],
    "commands.init": ["init"],
    "commands.merge": ["merge_budgets"],
    "commands.parse": ["select_sites"],
    "commands.prove": ["prove"],
    "commands.prune": ["prune"],
    "commands.suppress": ["suppress", "suppress_in_place"],
    "commands.survey": ["survey"],
    "commands.update": ["update"],
    "model.site": ["Site"],
    "model.snapshot": ["Snapshot"],
    "project.lanes.build": ["Build"],
    "project.project": ["load_budget", "load_configs"],
    "project.warnings.inputs": ["Input", "read_logs"],
    "support.errors": ["WarnbudgetError"],
    "verdict.model": ["Verdict"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__version__ = VERSION
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'warnbudget' has no attribute '{name}'")
    return getattr(importlib.import_module(f"warnbudget.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
