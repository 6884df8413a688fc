"""Comparing one flag's sites with the numbers that the budget has for it."""

from collections import Counter
from collections.abc import Sequence

from warnbudget.budget.model import Allowance
from warnbudget.model.site import Site
from warnbudget.verdict.model import FlagResult, Overrun


def measure(flag: str, sites: Sequence[Site], allowance: Allowance, target: str | None = None) -> FlagResult:
    """With `target`, pass only the sites that may be on that GPU target."""
    overruns = [
        Overrun(pattern, used, allowance.limit(pattern))
        for pattern, used in allowance.sites_per_pattern(sites).items()
        if used > allowance.limit(pattern)
    ]
    budget, slack = allowance.total, allowance.slack(sites)
    if allowance.targets is not None:
        limits, counts = Counter(allowance.targets), sites_per_target(sites)
        judged = [target] if target else sorted({*limits, *counts})
        target_slack = max((limits[name] - counts[name] for name in judged), default=0)
        # The sites of one target do not show how far the total could fall.
        slack = max(0, target_slack) if target else max(slack, target_slack)
        if target and not overruns:
            sites, budget = [site for site in sites if target in site.targets], limits[target]
        overruns += [
            Overrun(None, counts[name], limits[name], name) for name in judged if counts[name] > limits[name]
        ]
    patterns = {overrun.pattern for overrun in overruns if not overrun.target}
    targets = {overrun.target for overrun in overruns}
    suspects = (
        site
        for site in (sites if overruns else ())
        if allowance.pattern_for(site) in patterns or not targets.isdisjoint(site.targets)
    )
    return FlagResult(flag, tuple(sites), budget, tuple(overruns), tuple(suspects), slack)


def sites_per_target(sites: Sequence[Site]) -> Counter[str]:
    return Counter(target for site in sites for target in site.targets)
