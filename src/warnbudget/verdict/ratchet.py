"""New numbers for a config: a first budget, or the present one lowered, and raised where the user accepts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler, most_specific
from warnbudget.model.problem import ProblemKind
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.patterns import exactly
from warnbudget.support.words import did_you_mean, listing
from warnbudget.verdict.measure import sites_per_target
from warnbudget.verdict.model import Verdict
from warnbudget.verdict.proof import FULL_BUILD_PERCENT, Proof


@dataclass(frozen=True)
class Acceptance:
    """The --accept options of `update`."""

    flags: tuple[str, ...] = ()
    # Raise every flag that is over.
    everything: bool = False
    # Raise the flags that a new compiler put over, and record that compiler.
    new: bool = False
    # Sources left the build on purpose.
    units: bool = False
    # These flags were turned off on purpose.
    off: tuple[str, ...] = ()
    # False to only raise numbers.
    lowering: bool = True
    reason: str | None = None
    expires: date | None = None
    # The user named the log's compiler, so a budget that names none should record it.
    compiler: bool = False
    # GPU targets were dropped on purpose.
    targets: bool = False


def first_budget(
    snapshot: Snapshot, shared: Budget, catalogue: Catalogue, per_file: bool, per_target: bool
) -> Budget:
    """`shared` has the config's name and the keys that all configs share."""
    proof = Proof(snapshot, shared, catalogue)
    require_complete(proof.problems)
    if per_target and not snapshot.targets_seen:
        raise WarnbudgetError("--per-target needs a GPU build, and the input shows no target such as gfx90a.")
    empty = Allowance(paths={} if per_file else None, targets={} if per_target else None)
    flags = {
        flag: replace(_raised(empty, sites), off_in=proof.units_with_flag_off(flag))
        for flag, sites in proof.sites.items()
    }
    budget = with_units(replace(shared, compiler=snapshot.compiler, flags=flags), snapshot)
    require_complete(Proof(snapshot, budget, catalogue).problems)
    return budget


def updated(verdict: Verdict, accept: Acceptance) -> tuple[Budget, list[str]]:
    """The new budget, and remarks on what was left as it is."""
    snapshot, budget, proof = verdict.snapshot, verdict.budget, verdict.proof
    assert proof is not None
    _require_comparable(verdict, proof, accept)
    accepted = {
        *accept.flags,
        *(verdict.blamed_on_compiler if accept.new else ()),
        *(result.flag for result in verdict.over if accept.everything),
    }
    allowances = dict(budget.flags)
    remarks: list[str] = []
    for result in verdict.flags:
        flag = result.flag
        allowance = old = _allowance_of(flag, budget)
        if accept.lowering or flag in accept.off:
            allowance = _lowered(flag, allowance, proof, flag in accept.off, remarks)
        if flag in accepted:
            allowance = _raised(allowance, result.sites)
            allowance = replace(allowance, reason=accept.reason, expires=accept.expires or allowance.expires)
        if allowance != old and (flag in accept.off or flag not in proof.turned_off):
            allowances[flag] = replace(allowance, off_in=_off_in(flag, allowance, proof))
        elif flag in accepted:
            allowances[flag] = allowance
    if still_over := [result.flag for result in verdict.over if result.flag not in accepted]:
        remarks.append(
            f"still over budget: {listing(still_over)}. Only --accept FLAG --reason TEXT raises one"
        )
    if not (snapshot.sites or snapshot.lists_every_unit) and allowances != budget.flags:
        remarks.append(
            "the log has no warning at all. If that is a surprise, see that it holds stderr (2>&1)"
        )
    compiler = budget.compiler
    if accept.new:
        compiler, advice = accepted_compiler(verdict)
        remarks += advice
    elif (compiler or accept.compiler) and not _is_plain_release(snapshot.compiler, compiler):
        compiler = _more_specific(compiler, snapshot.compiler)
    budget = replace(budget, compiler=compiler, bumped_from=None, flags=allowances)
    return (with_units(budget, snapshot) if accept.lowering else budget), remarks


def accepted_compiler(verdict: Verdict) -> tuple[Compiler | None, list[str]]:
    """The compiler to record when a bump is accepted, and a remark if the log does not show which it is."""
    old = verdict.budget.compiler
    new = _more_specific(old, verdict.snapshot.compiler)
    if old and new == old and verdict.another_compiler and not verdict.budget.bumped_from:
        return old, [
            f"`compiler:` is still {old.name}, because the log does not show which compiler took its "
            "place. Pass --compiler with its name or its executable"
        ]
    return new, []


def raised_allowance(flag: str, proof: Proof) -> Allowance:
    """The flag's allowance, raised just enough for its sites."""
    require_complete(proof.problems)
    allowance = _raised(_allowance_of(flag, proof.budget), proof.sites.get(flag, []))
    return replace(allowance, off_in=_off_in(flag, allowance, proof))


def _allowance_of(flag: str, budget: Budget) -> Allowance:
    return budget.flags.get(flag, Allowance(targets={} if budget.is_per_target else None))


def _raised(allowance: Allowance, sites: Sequence[Site]) -> Allowance:
    if allowance.targets is not None:
        allowance = replace(allowance, targets=_at_least(allowance.targets, sites_per_target(sites)))
    if allowance.paths is None:
        return replace(allowance, max=max(allowance.max, len(sites)))
    needed = Counter(allowance.pattern_for(site) or exactly(site.path) for site in sites)
    return replace(allowance, paths=_at_least(allowance.paths, needed))


def require_complete(reasons: Sequence[str]) -> None:
    if reasons:
        listed = "".join(f"\n  - {reason}" for reason in reasons)
        raise IncompleteError(f"nothing was written, because the counts are incomplete:{listed}")


def _lowered(
    flag: str, allowance: Allowance, proof: Proof, on_purpose: bool, remarks: list[str]
) -> Allowance:
    sites = proof.sites.get(flag, [])
    why = proof.why_hidden(flag)
    if unseen := [
        target
        for target, limit in (allowance.targets or {}).items()
        if limit and not proof.has_target(target)
    ]:
        why = why or f"the log does not show that {listing(unseen)} was compiled"
    if why and not on_purpose:
        if allowance.slack(sites) or unseen:
            option = "--accept-targets" if proof.missing_gpu_targets else f"--accept-off {flag}"
            can_accept = unseen or flag in proof.turned_off
            cure = f". If that is on purpose, pass {option}" if can_accept else ""
            remarks.append(f"{flag} stays at {allowance.total:,}, because {why}{cure}")
        return allowance
    if allowance.targets is not None:
        allowance = replace(allowance, targets=_at_most(allowance.targets, sites_per_target(sites)))
    if allowance.paths is None:
        return replace(allowance, max=min(allowance.max, len(sites)))
    return replace(allowance, paths=_at_most(allowance.paths, allowance.sites_per_pattern(sites)))


def _at_least(limits: Mapping[str, int], counts: Mapping[str, int]) -> dict[str, int]:
    return {**limits, **{name: max(limits.get(name, 0), counts[name]) for name in sorted(counts)}}


def _at_most(limits: Mapping[str, int], counts: Counter[str] | Counter[str | None]) -> dict[str, int]:
    return {name: min(limit, counts[name]) for name, limit in limits.items()}


def _off_in(flag: str, allowance: Allowance, proof: Proof) -> int:
    """The new `off_in`. Only an input that shows its commands can change it, and a budget of 0 needs none."""
    if not allowance.total:
        return 0
    return allowance.off_in if proof.snapshot.warning_options is None else proof.units_with_flag_off(flag)


def with_units(budget: Budget, snapshot: Snapshot) -> Budget:
    has_libtool = any(result.unit.libtool_names for result in snapshot.results)
    return replace(budget, units=len(snapshot.units) or None, units_exact=budget.units_exact or has_libtool)


def _more_specific(old: Compiler | None, new: Compiler | None) -> Compiler | None:
    """The new compiler, unless the old one describes it better, as `clang-22` does `clang`."""
    return old if new is None or (old and most_specific([old, new]) == (old,)) else new


def _is_plain_release(new: Compiler | None, old: Compiler | None) -> bool:
    """Whether the new compiler has the old one's name and the catalogue's flags, so it adds nothing."""
    return bool(new and old and new == Compiler(old.name, base=old.name))


def _require_comparable(verdict: Verdict, proof: Proof, accept: Acceptance) -> None:
    snapshot, budget = verdict.snapshot, verdict.budget
    require_complete(
        [
            problem
            for problem in proof.problems
            if problem.kind not in (ProblemKind.TURNED_OFF, ProblemKind.TOO_FEW_UNITS)
        ]
    )
    if not accept.units and (partial := proof.too_few_units(100 if accept.lowering else FULL_BUILD_PERCENT)):
        require_complete([f"{partial}. If files left the build on purpose, pass --accept-units"])
    if verdict.another_compiler and not accept.new and budget.compiler:
        others = [compiler.name for compiler in snapshot.compilers if compiler.differs_from(budget.compiler)]
        other = (
            listing(name for name in others if name != budget.compiler.name) or "a compiler with other flags"
        )
        raise WarnbudgetError(
            f"the budget is for {budget.compiler.name}, and the input is from {other}. To keep both, run "
            "`warnbudget init --config NAME` on it. For a bump, pass --accept-new --reason TEXT."
        )
    present = [result.flag for result in verdict.flags]
    for option, flags, where in (("--accept", accept.flags, "log"), ("--accept-off", accept.off, "budget")):
        if flag := min(set(flags) - set(present), default=None):
            raise WarnbudgetError(f"{option} {flag}: it is not in the {where}.{did_you_mean(flag, present)}")
