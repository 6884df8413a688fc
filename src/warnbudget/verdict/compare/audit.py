"""What changed between two builds, and why."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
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
from warnbudget.verdict.compare.matching import Matching, match
from warnbudget.verdict.model import CODE, DROPPED, NARROWED, NEW_FLAG, REGROUPED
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
    budgeted: Collection[str],
    exists: Callable[[str], bool],
) -> Audit:
    """`budget` has the keys that all configs share, and `budgeted` has the flags that they list."""
    old_proof, new_proof = Proof(old, budget, catalogue), Proof(new, budget, catalogue)
    sites = tuple(budget.counted(new.sites))
    is_gone = GoneSites(old, new_proof, exists).is_gone
    matching = match(budget.counted(old.sites), sites, is_gone)
    fixed = tuple(filter(is_gone, matching.gone))
    unjudged = tuple(filterfalse(is_gone, matching.gone))
    return Audit(
        old=old,
        new=new,
        sites=sites,
        flags=tuple(_flag_changes(old_proof, new_proof, matching, fixed)),
        new_sites=matching.new,
        fixed_sites=fixed,
        regrouped=matching.regrouped,
        obsolete=tuple(sorted(_unknown_to(new_proof, [*budgeted, *budget.suppress]))),
        unjudged_sites=unjudged,
        incomplete_because=tuple(_problems(old_proof, new_proof, unjudged)),
    )


def _flag_changes(old: Proof, new: Proof, matching: Matching, fixed: Sequence[Site]) -> Iterator[FlagChange]:
    added = group_by_flag(matching.new)
    causes = _causes(old, new, matching, fixed)
    new_flags = {flag for flag, cause in causes.items() if cause == NEW_FLAG}
    groups = _groups(new_flags, old.catalogue.flags_of(old.snapshot.compiler) or frozenset(), old.catalogue)
    fixed_by_flag = Counter(site.label for site in fixed)
    kept_by_flag = Counter(site.label for _, site in matching.kept)
    for flag in sorted(old.sites | new.sites):
        yield FlagChange(
            flag,
            old=len(old.sites.get(flag, ())),
            new=len(new.sites.get(flag, ())),
            cause=causes.get(flag),
            group=groups.get(flag),
            added=len(added.get(flag, ())),
            fixed=fixed_by_flag[flag],
            unchanged=kept_by_flag[flag],
        )


def _causes(old: Proof, new: Proof, matching: Matching, fixed: Sequence[Site]) -> dict[str, str]:
    catalogue, old_compiler = old.catalogue, old.snapshot.compiler
    dropped = _unknown_to(new, old.sites)
    if known_before := catalogue.flags_of(old_compiler):
        # A gcc flag that the old compiler did not know either is from a second compiler in the build.
        dropped -= catalogue.gcc_flags - known_before
    is_another_family = old_compiler is None and any(
        was.differs_from(now) for was in old.snapshot.compilers[:1] for now in new.snapshot.compilers[:1]
    )
    as_budget = Budget(old_compiler, flags=dict.fromkeys(old.sites, Allowance()))
    blame = Causes(new.sites, new.snapshot, as_budget, catalogue, bool(dropped) or is_another_family)
    # A flag can have several causes. Each step below overrides the ones before it.
    causes = {site.label: REGROUPED for pair in matching.regrouped for site in pair}
    if blame.another_compiler or (old_compiler and new.snapshot.compiler):
        causes |= {site.label: NARROWED if blame.another_compiler else CODE for site in fixed}
    causes |= {flag: blame.of(flag, sites) for flag, sites in group_by_flag(matching.new).items()}
    causes |= {flag: NEW_FLAG for flag, sites in new.sites.items() if blame.of(flag, sites) == NEW_FLAG}
    return causes | dict.fromkeys(dropped, DROPPED)


def _unknown_to(build: Proof, flags: Iterable[str]) -> set[str]:
    """The flags that this build does not print and its compiler lacks. Empty if its flags are not known."""
    known = build.catalogue.flags_of(build.snapshot.compiler)
    return set(filter(is_flag, flags)).difference(build.sites, known) if known else set()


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
