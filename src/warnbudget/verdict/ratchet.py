"""The budget that a snapshot calls for: a first one, or the present one lowered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler, most_exact
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, group_by_flag
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.patterns import exactly
from warnbudget.support.words import did_you_mean, listing
from warnbudget.verdict import visibility
from warnbudget.verdict.model import Verdict


@dataclass(frozen=True)
class Acceptance:
    """What the user agrees to, beyond lowering."""

    flags: tuple[str, ...] = ()
    new: bool = False
    units: bool = False
    reason: str | None = None
    expires: date | None = None
    # The user named the log's compiler, so a budget that names none should record it.
    compiler: bool = False


def first_budget(snapshot: Snapshot, per_file: bool, ignore: tuple[str, ...]) -> Budget:
    require_complete(visibility.blindness(snapshot))
    budget = Budget(snapshot.compiler, units=len(snapshot.units) or None, ignore=ignore)
    empty = Allowance(paths={} if per_file else None)
    groups = group_by_flag(budget.counted(snapshot.sites))
    return replace(budget, flags={flag: raised(empty, sites) for flag, sites in groups.items()})


def updated(verdict: Verdict, catalogue: Catalogue, accept: Acceptance) -> tuple[Budget, list[str]]:
    """The new budget, and remarks on what was left as it is."""
    snapshot, budget = verdict.snapshot, verdict.budget
    _require_comparable(verdict, accept)
    unseen = visibility.unseen_flags(snapshot, budget, catalogue)
    accepted = {*accept.flags, *(verdict.blamed_on_compiler if accept.new else ())}
    allowances = dict(budget.flags)
    remarks = []
    for result in verdict.flags:
        flag, allowance = result.flag, budget.flags.get(result.flag, Allowance())
        if flag not in unseen:
            allowance = _lowered(allowance, result.sites)
        elif len(result.sites) < result.budget:
            remarks.append(f"{flag} stays at {result.budget:,}, because {unseen[flag]}")
        if flag in accepted:
            allowance = raised(allowance, result.sites)
            allowance = replace(allowance, reason=accept.reason, expires=accept.expires or allowance.expires)
        if flag in accepted or flag in allowances:
            allowances[flag] = allowance
    if still_over := [each.flag for each in verdict.over if each.flag not in accepted]:
        remarks.append(
            f"still over budget: {listing(still_over)}. Only --accept FLAG --reason TEXT raises one"
        )
    if not snapshot.sites and allowances != budget.flags:
        remarks.append(
            "the log has no warning at all. If that is a surprise, see that it holds stderr (2>&1)"
        )
    compiler = budget.compiler
    if accept.new:
        compiler, advice = moved_compiler(verdict)
        remarks += advice
    elif compiler or accept.compiler:
        compiler = _refined(compiler, snapshot.compiler)
    units = len(snapshot.units) or None
    return replace(budget, compiler=compiler, bumped_from=None, units=units, flags=allowances), remarks


def moved_compiler(verdict: Verdict) -> tuple[Compiler | None, list[str]]:
    """The compiler that the budget names once the log's is accepted, and advice if that is not known."""
    old = verdict.budget.compiler
    new = _refined(old, verdict.snapshot.compiler)
    if old and new == old and verdict.another_compiler and not verdict.budget.bumped_from:
        return old, [
            f"`compiler:` is still {old.name}, because the log does not show which compiler took its "
            "place. Pass --compiler with its name or its executable"
        ]
    silent = [each.flag for each in verdict.flags if each.slack and not each.sites]
    if old and new and silent and new.differs_from(old):
        return new, [
            f"{new.name} no longer prints {listing(silent)}. If you still build with {old.name} and "
            "-Werror, list them under `suppress:` with `mode: demote`, as --demote-budgeted drops a flag at 0"
        ]
    return new, []


def raised(allowance: Allowance, sites: Sequence[Site]) -> Allowance:
    if allowance.paths is None:
        return replace(allowance, max=max(allowance.max, len(sites)))
    needed = Counter(allowance.pattern_for(site) or exactly(site.path) for site in sites)
    limits = {pattern: max(allowance.limit(pattern), charged) for pattern, charged in needed.items()}
    return replace(allowance, paths={**allowance.paths, **limits})


def require_complete(reasons: Sequence[str]) -> None:
    if reasons:
        raise IncompleteError(
            "\n".join(["nothing was written, because the counts are incomplete:", *reasons])
        )


def _lowered(allowance: Allowance, sites: Sequence[Site]) -> Allowance:
    if allowance.paths is None:
        return replace(allowance, max=min(allowance.max, len(sites)))
    charges = allowance.charges(sites)
    return replace(
        allowance, paths={each: min(limit, charges[each]) for each, limit in allowance.paths.items()}
    )


def _refined(old: Compiler | None, new: Compiler | None) -> Compiler | None:
    """The new compiler, unless it is only a vaguer account of the old one."""
    return old if new is None or (old and most_exact([old, new]) == (old,)) else new


def _require_comparable(verdict: Verdict, accept: Acceptance) -> None:
    snapshot, budget = verdict.snapshot, verdict.budget
    require_complete(visibility.blindness(snapshot))
    if not accept.units and (partial := visibility.too_few_units(snapshot, budget, percent=100)):
        require_complete([f"{partial}. If files were removed from the project, pass --accept-units"])
    if verdict.another_compiler and not accept.new and budget.compiler:
        others = [each.name for each in snapshot.compilers if each.differs_from(budget.compiler)]
        other = (
            listing(name for name in others if name != budget.compiler.name) or "a compiler with other flags"
        )
        raise WarnbudgetError(
            f"the budget is for {budget.compiler.name}, and the log is from {other}. To move the "
            "budget to it, pass --accept-new --reason TEXT."
        )
    present = [each.flag for each in verdict.flags]
    for flag in accept.flags:
        if flag not in present:
            raise WarnbudgetError(f"--accept {flag}: it is not in the log.{did_you_mean(flag, present)}")
