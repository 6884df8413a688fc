"""What changed between two builds, and why."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import is_flag
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, group_by_flag
from warnbudget.support.words import count
from warnbudget.verdict.causes import Causes
from warnbudget.verdict.compare.gone_sites import GoneSites
from warnbudget.verdict.compare.matching import match
from warnbudget.verdict.model import CODE, NEW_FLAG
from warnbudget.verdict.proof import Proof


@dataclass(frozen=True)
class FlagChange:
    flag: str
    old: int
    new: int
    # With new sites: new-flag, widened, code or unknown. Without: regrouped, dropped, narrowed, code or None.
    cause: str | None
    # For a new flag, the new group that it is in with other new flags, such as -Wlifetime-safety-all.
    group: str | None = None
    # How many of its sites are new, are gone, and are in both builds.
    added: int = 0
    fixed: int = 0
    unchanged: int = 0


@dataclass(frozen=True)
class Audit:
    old: Snapshot
    new: Snapshot
    # The new build's sites, without those that the budget ignores.
    sites: tuple[Site, ...]
    flags: tuple[FlagChange, ...]
    new_sites: tuple[Site, ...]
    fixed_sites: tuple[Site, ...]
    regrouped: tuple[tuple[Site, Site], ...]
    # Budgeted or suppressed flags that the new compiler does not know.
    obsolete: tuple[str, ...]
    # Old sites that the new build lacks, perhaps only because it did not compile their files.
    unjudged_sites: tuple[Site, ...] = ()
    incomplete_because: tuple[Problem, ...] = ()

    @property
    def complete(self) -> bool:
        return not self.incomplete_because


def compare(
    old: Snapshot,
    new: Snapshot,
    budget: Budget,
    catalogue: Catalogue,
    budgeted: Collection[str] = (),
    exists: Callable[[str], bool] = lambda path: False,
) -> Audit:
    """`budget` has the keys that all configs share, and `budgeted` has the flags that they list."""
    old_proof, new_proof = Proof(old, budget, catalogue), Proof(new, budget, catalogue)
    before, after = old_proof.sites, new_proof.sites
    new_sites = budget.counted(new.sites)
    is_gone = GoneSites(old, new_proof, exists).is_gone
    matching = match(budget.counted(old.sites), new_sites, is_gone)
    fixed = tuple(filter(is_gone, matching.gone))
    unjudged = tuple(filterfalse(is_gone, matching.gone))
    old_compilers_flags, new_compilers_flags = (
        catalogue.flags_of(old.compiler),
        catalogue.flags_of(new.compiler),
    )
    dropped = (
        set(filter(is_flag, before.keys() - after.keys() - new_compilers_flags))
        if new_compilers_flags
        else set()
    )
    if (
        old_compilers_flags
    ):  # A gcc flag that the old compiler did not know either is from a second compiler in the build.
        dropped -= catalogue.gcc_flags - old_compilers_flags
    as_budget = Budget(old.compiler, flags=dict.fromkeys(before, Allowance()))
    is_another_family = old.compiler is None and any(
        was.differs_from(now) for was in old.compilers[:1] for now in new.compilers[:1]
    )
    blame = Causes(after, new, as_budget, catalogue, compiler_changed=bool(dropped) or is_another_family)
    # A flag can have several causes. Each step below overrides the ones before it.
    causes = {site.label: "regrouped" for pair in matching.regrouped for site in pair}
    if blame.another_compiler or (old.compiler and new.compiler):
        causes |= {site.label: "narrowed" if blame.another_compiler else CODE for site in fixed}
    added = group_by_flag(matching.new)
    causes |= {flag: blame.of(flag, sites) for flag, sites in added.items()}
    new_flags = {flag for flag, sites in after.items() if blame.of(flag, sites) == NEW_FLAG}
    causes |= dict.fromkeys(new_flags, NEW_FLAG) | dict.fromkeys(dropped, "dropped")
    groups = _groups(new_flags, old_compilers_flags or frozenset(), catalogue)
    fixed_by_flag = Counter(site.label for site in fixed)
    kept_by_flag = Counter(site.label for _, site in matching.kept)
    changes = (
        FlagChange(
            flag,
            len(before.get(flag, ())),
            len(after.get(flag, ())),
            causes.get(flag),
            groups.get(flag),
            len(added.get(flag, ())),
            fixed_by_flag[flag],
            kept_by_flag[flag],
        )
        for flag in sorted(before | after)
    )
    listed = set(filter(is_flag, (*budgeted, *budget.suppress))) - after.keys()
    obsolete = tuple(sorted(listed - new_compilers_flags)) if new_compilers_flags else ()
    problems = tuple(_problems(old_proof, new_proof, unjudged))
    return Audit(
        old,
        new,
        tuple(new_sites),
        tuple(changes),
        matching.new,
        fixed,
        matching.regrouped,
        obsolete,
        unjudged,
        problems,
    )


def _problems(old: Proof, new: Proof, unjudged: Sequence[Site]) -> Iterator[Problem]:
    for age, proof in (("old", old), ("new", new)):
        for problem in proof.problems:
            yield Problem(f"in the {age} build, {problem}", problem.kind, problem.unit)
    if not new.problems and (unseen := [site for site in unjudged if not new.why_hidden(site.label)]):
        why = "their files were not compiled again, or not with the flag on"
        yield Problem(
            f"{count(len(unseen), 'old site')} may or may not be fixed: {why}", ProblemKind.TOO_FEW_UNITS
        )


def _groups(added: set[str], old_compilers_flags: frozenset[str], catalogue: Catalogue) -> dict[str, str]:
    """For each new flag, the new group with the most new flags in it, such as -Wlifetime-safety-all."""
    groups = {}
    for flag in added:
        members = {
            group: {group, *catalogue.descendants(group)}
            for group in {flag, *catalogue.ancestors(flag)} - old_compilers_flags
        }
        best = min(members, key=lambda group: (-len(members[group] & added), len(members[group]), group))
        if len(members[best] & added) > 1:
            groups[flag] = best
    return groups
