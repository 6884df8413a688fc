"""Which sites are new: against another build, or by the lines that git shows changed."""

from dataclasses import dataclass, field, replace

from warnbudget.budget.model import Budget
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input
from warnbudget.project.warnings.reading import LaneWarnings
from warnbudget.project.warnings.unplaced_paths import unplaced_paths
from warnbudget.support.errors import WarnbudgetError
from warnbudget.vcs.changes import Changes, since
from warnbudget.verdict.compare.gone_sites import GoneSites
from warnbudget.verdict.compare.matching import match
from warnbudget.verdict.compare.reformatting import without_reformatted
from warnbudget.verdict.proof import Proof


@dataclass(frozen=True)
class NewSites:
    new: tuple[Site, ...]
    # True if two builds were compared. Otherwise `new` has only suspects: the sites on changed lines.
    is_exact: bool
    fixed: tuple[Site, ...] = ()
    problems: tuple[Problem, ...] = ()
    # The same input with the --root or --build-dir that makes its paths those of the repository.
    placed: Input | None = None
    # The commit that they are new since. None if they are new against --baseline.
    since: str | None = None
    # The warnings at that commit, if they were compiled.
    merge_base: Snapshot | None = field(default=None, repr=False)


def find_new_sites(
    project: Project, lane: LaneWarnings, config: Budget, baseline: Snapshot | None, changes: Changes | None
) -> NewSites:
    """The most exact answer that the input allows. It needs a baseline, changes, or a snapshot that knows."""
    proof, recorded = Proof(lane.snapshot, config, catalogue()), lane.snapshot.new_sites
    if baseline:
        return _against(project, baseline, proof, changes)
    if changes and (before := lane.before(changes)):
        return replace(_against(project, before, proof, changes), since=changes.base, merge_base=before)
    if recorded and (changes is None or changes.base == recorded.merge_base):
        new = tuple(site for site in lane.snapshot.sites if site.key in recorded.keys)
        return NewSites(new, True, since=recorded.merge_base)
    assert changes is not None
    suspects = tuple(filter(changes.touch, lane.snapshot.sites))
    problems, placed = unplaced_paths(changes, proof, lane.given)
    return NewSites(suspects, False, problems=problems, placed=placed, since=changes.base)


def added_by_uncommitted_change(project: Project, lane: LaneWarnings, config: Budget) -> tuple[Site, ...]:
    """For a build folder. It is only a hint, so it is empty where git cannot say."""
    try:
        changes = since("HEAD", project.roots)
        before = lane.before(changes, "At the last commit") if changes.before else None
    except WarnbudgetError:
        return ()
    if before is None or not before.complete:
        return ()
    found = _against(project, before, Proof(lane.snapshot, config, catalogue()), changes)
    return tuple(config.counted(found.new))


def _against(project: Project, old: Snapshot, proof: Proof, changes: Changes | None) -> NewSites:
    """`changes`, if given, lead from the sources of the old build to today's."""
    is_gone = GoneSites(old, proof, project.exists).is_gone
    matching = match(old.sites, proof.snapshot.sites, is_gone)
    new, gone = matching.new, matching.gone
    if changes and new and gone:
        paths = {project.roots.resolve(str(path)): path for path in changes.before}
        before = {name: changes.before[path] for name, path in paths.items()}
        after = {
            name: path.read_bytes()
            for name, path in paths.items()
            if name in changes.lines and path.is_file()
        }
        new, gone = without_reformatted(new, after, gone, before)
    return NewSites(new, True, tuple(proof.budget.counted(filter(is_gone, gone))))
