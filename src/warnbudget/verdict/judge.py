"""Judging one snapshot against one config: which flags are over, why, and the status."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.model import Allowance, Avalanche, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.problem import Problem
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import did_you_mean, listing
from warnbudget.verdict import model, remarks
from warnbudget.verdict.causes import Causes, find_regrouped
from warnbudget.verdict.hiding import hidden_debt
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.measure import measure
from warnbudget.verdict.model import CODE, NEW_FLAG, UNKNOWN, WIDENED, FlagResult, Verdict
from warnbudget.verdict.proof import Proof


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
    problems: Sequence[Problem] = (),
    other_configs: Iterable[Budget] = (),
) -> Verdict:
    """Judge the snapshot against one config.

    `problems` say why `new_sites` may be incomplete. `other_configs` are the rest of the budget's configs: no
    -Wno- option is proposed that would hide a site which one of them counts.
    """
    if target:
        _require_known(target, snapshot, budget, catalogue)
    proof = Proof(snapshot, budget, catalogue, target)
    sites, reasons = proof.sites, (*proof.problems, *problems)
    causes = Causes(sites, snapshot, budget, catalogue)
    results = []
    for flag in sorted({*sites, *budget.flags}):
        result = _judged_flag(flag, proof, causes)
        # If the count may be too low, the budget must not be lowered to it.
        may_be_too_low = reasons or proof.why_hidden(flag) or (target and not strict)
        results.append(replace(result, slack=0) if may_be_too_low else result)
    failing = [result for result in results if result.fails]
    avalanche = _is_avalanche(failing, budget.avalanche)
    # So many new sites at once point at the compiler, even where the cause is unknown.
    compilers_causes = (NEW_FLAG, WIDENED, UNKNOWN) if avalanche else (NEW_FLAG, WIDENED)
    new = None
    if new_sites is not None:
        new = tuple(site for site in budget.counted(new_sites) if target is None or site.may_be_on(target))
    excused_flags = {result.flag for result in results if result.cause and not result.fails}
    regrouped = find_regrouped(results, proof)
    regroupings = tuple(remarks.about_regrouping(flag, old) for flag, old in regrouped.items() if old.slack)
    blamed = tuple(result.flag for result in results if result.cause in compilers_causes)
    must_stay_on = {*regrouped, *(result.flag for result in results if _is_bug_over_budget(result))}
    configs = [budget, *other_configs]
    verdict = Verdict(
        status=model.PASS,
        flags=tuple(results),
        snapshot=snapshot,
        budget=budget,
        incomplete_because=reasons,
        another_compiler=causes.another_compiler,
        blamed_on_compiler=blamed,
        expired=tuple(remarks.expired(proof, today)),
        slack_failures=tuple(result.flag for result in results if strict and result.slack),
        new_sites=new,
        fails_on_new=fail_on_new and any(site.label not in excused_flags for site in new or ()),
        regroupings=regroupings,
        remarks=(*regroupings, *remarks.about_the_build(proof, today)),
        proof=proof,
        regrouped=tuple(regrouped),
        hiding_debt=tuple(flag for flag in blamed if _hides_too_much(flag, must_stay_on, configs, proof)),
    )
    if avalanche:
        return replace(verdict, status=model.AVALANCHE)
    if failing or verdict.expired or verdict.slack_failures or verdict.fails_on_new:
        return replace(verdict, status=model.OVER)
    return replace(verdict, status=model.INCOMPLETE) if reasons and not allow_incomplete else verdict


def _judged_flag(flag: str, proof: Proof, causes: Causes) -> FlagResult:
    budget = proof.budget
    result = measure(flag, proof.sites.get(flag, []), budget.flags.get(flag, Allowance()), proof.target)
    if not result.overruns:
        return result
    cause = causes.of(flag, result.suspects)
    is_excused = cause == NEW_FLAG and budget.avalanche.lets_new_flags_pass
    return replace(result, cause=cause, fails=not is_excused)


def _is_bug_over_budget(result: FlagResult) -> bool:
    return bool(result.overruns) and is_likely_bug(result.flag)


def _hides_too_much(flag: str, must_stay_on: set[str], configs: Sequence[Budget], proof: Proof) -> bool:
    """Whether -Wno-flag would also hide one of `must_stay_on`, or sites that a config has a budget for."""
    catalogue = proof.catalogue
    if not must_stay_on.isdisjoint(catalogue.members(flag)):
        return True
    return any(hidden_debt(flag, config, proof.snapshot.compiler, catalogue) for config in configs)


def _require_known(target: str, snapshot: Snapshot, budget: Budget, catalogue: Catalogue) -> None:
    """In a log that shows no commands, a mistyped target would look like one with no warnings."""
    budgeted = (name for allowance in budget.flags.values() for name in allowance.targets or ())
    known = {*catalogue.targets, *snapshot.targets_seen, *budgeted}
    if target not in known and not snapshot.targets:
        shown = f" The log shows {listing(sorted(snapshot.targets_seen))}." if snapshot.targets_seen else ""
        raise WarnbudgetError(
            f"--target {target}: neither the log nor any known compiler has it."
            f"{did_you_mean(target, snapshot.targets_seen or known)}{shown}"
        )


def _is_avalanche(failing: Sequence[FlagResult], policy: Avalanche) -> bool:
    not_code = [result for result in failing if result.cause != CODE]
    return (
        sum(result.excess for result in not_code) >= policy.sites
        or sum(result.occurrences for result in not_code if not result.budget) >= policy.occurrences
        or any(result.cause == NEW_FLAG and result.broke_the_build for result in not_code)
    )
