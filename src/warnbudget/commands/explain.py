"""warnbudget explain: what the catalogue and the budget say about a flag, or which flags a bump adds."""

from dataclasses import dataclass
from typing import Any

from warnbudget.budget import emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEFAULT_CONFIG, Budget
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.project.warnings.inputs import identify
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing, nearest


@dataclass(frozen=True)
class FlagDifference:
    old: Compiler
    new: Compiler
    added: list[str]
    removed: list[str]


def flag_facts(flag: str, configs: BudgetConfigs | None, config: str | None = None) -> dict[str, Any]:
    known = catalogue()
    versions = sorted(known.known_in(flag))
    latest = versions[-1] if versions else None
    budgets = [configs.choose(config)] if configs and config else list(configs or ())

    def versions_in_group(group: str) -> list[int]:
        return [version for version in versions if group in known.ancestors(flag, version)]

    def entry(budget: Budget, section: str) -> dict[str, Any] | None:
        found = emit.as_data(budget)[section].get(flag)
        return found and {key: str(value) if key == "expires" else value for key, value in found.items()}

    entries = {budget.config: entry(budget, "flags") for budget in budgets}
    facts = {
        "version": 1,
        "flag": flag,
        "versions": versions,
        "prints": sorted(known.prints_in(flag)),
        "gcc": known.gcc.name if flag in known.gcc_flags else None,
        "parents": known.parents(flag, latest),
        "children": known.children(flag, latest),
        "on_by_default": sorted(known.default_in(flag)),
        "partly_on_by_default": sorted(known.partly_default_in(flag)),
        "in_wall": versions_in_group("-Wall"),
        "in_wextra": versions_in_group("-Wextra"),
        "reference": flags.reference_url(flag) if versions or flags.is_number(flag) else None,
        "budget": entries.get(budgets[0].config if len(budgets) == 1 else DEFAULT_CONFIG),
        "configs": entries,
        "suppression": entry(budgets[0], "suppress") if budgets else None,
    }
    if not any([facts["reference"], facts["gcc"], facts["suppression"], *entries.values()]):
        near = listing(nearest(flag, known.names, most=3), last="or")
        hint = f" Did you mean {near}?" if near else ""
        raise WarnbudgetError(f"{flag} is not a warning flag of {_catalogued()}.{hint}")
    return facts


def compare_flags(old: str, new: str) -> FlagDifference:
    before, after = identify(old), identify(new)
    old_flags, new_flags = _flags_of(before), _flags_of(after)
    return FlagDifference(before, after, sorted(new_flags - old_flags), sorted(old_flags - new_flags))


def _flags_of(compiler: Compiler) -> frozenset[str]:
    if (found := catalogue().flags_of(compiler)) is None:
        raise WarnbudgetError(
            f"{compiler.name} is not in the catalogue, which has {_catalogued()}. "
            "Give the path of its executable."
        )
    return found


def _catalogued() -> str:
    return f"clang {catalogue().versions[0]} to {catalogue().versions[-1]}"
