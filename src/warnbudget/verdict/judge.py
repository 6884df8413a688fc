"""The gate."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.model import Allowance, Avalanche, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, group_by_flag
from warnbudget.support.words import listing
from warnbudget.verdict import model, remarks, visibility
from warnbudget.verdict.causes import Causes
from warnbudget.verdict.model import CODE, NEW_FLAG, UNKNOWN, FlagResult, Overrun, Verdict

FULL_BUILD_PERCENT = 90


def judge(
    snapshot: Snapshot,
    budget: Budget,
    catalogue: Catalogue,
    today: date,
    *,
    strict: bool = False,
    allow_incomplete: bool = False,
    target: str | None = None,
    new_sites: Iterable[Site] | None = None,
    fail_on_new: bool = False,
) -> Verdict:
    def counted(sites: Iterable[Site]) -> list[Site]:
        return [site for site in budget.counted(sites) if target is None or site.may_be_on(target)]

    sites = group_by_flag(counted(snapshot.sites))
    reasons = _incomplete_because(snapshot, budget, target)
    causes = Causes(sites, snapshot, budget, catalogue)
    unseen = visibility.unseen_flags(snapshot, budget, catalogue)
    excused = NEW_FLAG if budget.avalanche.action == "propose" else None
    results = []
    for flag in sorted({*sites, *budget.flags}):
        result = _measure(flag, sites.get(flag, []), budget.flags.get(flag, Allowance()))
        cause = causes.of(flag) if result.overruns else None
        slack = 0 if reasons or flag in unseen or (target and not strict) else result.slack
        results.append(replace(result, cause=cause, slack=slack, fails=cause not in (None, excused)))
    failing = [each for each in results if each.fails]
    avalanche = _is_avalanche(failing, budget.avalanche)
    innocent = (None, CODE) if avalanche else (None, CODE, UNKNOWN)
    new = None if new_sites is None else tuple(counted(new_sites))
    excused_flags = {each.flag for each in results if each.cause and not each.fails}
    regroupings = tuple(remarks.regroupings(results, catalogue))
    verdict = Verdict(
        status=model.PASS,
        flags=tuple(results),
        snapshot=snapshot,
        budget=budget,
        incomplete_because=reasons,
        another_compiler=causes.another_compiler,
        blamed_on_compiler=tuple(each.flag for each in results if each.cause not in innocent),
        expired=tuple(remarks.expired(budget, sites, today)),
        slack_failures=tuple(each.flag for each in results if strict and each.slack),
        new_sites=new,
        fails_on_new=fail_on_new and any(site.label not in excused_flags for site in new or ()),
        regroupings=regroupings,
        remarks=(
            *regroupings,
            *remarks.about_target(snapshot, target),
            *remarks.remarks(budget, sites, catalogue, today),
        ),
    )
    if avalanche:
        return replace(verdict, status=model.AVALANCHE)
    if failing or verdict.expired or verdict.slack_failures or verdict.fails_on_new:
        return replace(verdict, status=model.OVER)
    return replace(verdict, status=model.INCOMPLETE) if reasons and not allow_incomplete else verdict


def _incomplete_because(snapshot: Snapshot, budget: Budget, target: str | None) -> tuple[str, ...]:
    reasons = visibility.blindness(snapshot)
    if not reasons and (partial := visibility.too_few_units(snapshot, budget, FULL_BUILD_PERCENT)):
        reasons.append(partial)
    built = snapshot.targets.union(*(site.targets for site in snapshot.sites if target))
    if target and snapshot.targets and target not in built:
        reasons.append(f"nothing was compiled for {target}, only for {listing(sorted(built))}")
    return tuple(reasons)


def _measure(flag: str, sites: Sequence[Site], allowance: Allowance) -> FlagResult:
    charges = allowance.charges(sites)
    overruns = {
        pattern: Overrun(pattern, charged, allowance.limit(pattern))
        for pattern, charged in charges.items()
        if charged > allowance.limit(pattern)
    }
    within = sum(min(charged, allowance.limit(pattern)) for pattern, charged in charges.items())
    suspects = tuple(site for site in sites if overruns and allowance.pattern_for(site) in overruns)
    total = allowance.total
    return FlagResult(flag, tuple(sites), total, tuple(overruns.values()), suspects, total - within)


def _is_avalanche(failing: Sequence[FlagResult], policy: Avalanche) -> bool:
    not_code = [each for each in failing if each.cause != CODE]
    return (
        sum(each.excess for each in not_code) >= policy.sites
        or sum(each.occurrences for each in not_code if not each.budget) >= policy.occurrences
        or any(each.cause == NEW_FLAG and each.broke_the_build for each in not_code)
    )
