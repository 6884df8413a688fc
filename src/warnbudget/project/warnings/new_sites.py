"""Which sites are new: against another build, or by the lines that git shows changed."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from warnbudget.budget.model import Budget
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input
from warnbudget.project.warnings.reading import LaneWarnings
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_absolute, names_a_file, normalize
from warnbudget.support.words import count
from warnbudget.vcs.changes import Changes, since
from warnbudget.verdict.compare.gone_sites import GoneSites
from warnbudget.verdict.compare.matching import match
from warnbudget.verdict.compare.reformatting import without_reformatted
from warnbudget.verdict.proof import Proof

_MOST_GUESSES = 3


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
    return replace(_on_changed_lines(changes, proof, lane.given), since=changes.base)


def added_by_uncommitted_change(project: Project, lane: LaneWarnings, config: Budget) -> tuple[Site, ...]:
    """For a build folder. It is only a hint, so it is empty where git cannot say."""
    try:
        changes = since("HEAD", project.root, project.roots)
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


def _on_changed_lines(changes: Changes, proof: Proof, given: Input) -> NewSites:
    new = tuple(filter(changes.touch, proof.snapshot.sites))
    unplaced = _unplaced(proof, changes, given)
    if not unplaced:
        return NewSites(new, False)
    path, changed = min(unplaced.items())
    placed = next(
        (guess for guess in _guesses(path, changed, given) if _places_all(guess, proof, changes)), None
    )
    cure = "Pass --build-dir with the folder that the build ran in, or --root with the checkout's place there"
    if placed:
        cure = f"--root {placed.roots[-1]}" if is_absolute(path) else f"--build-dir {placed.build_dir}"
        cure += " places them"
    sentence = f"--since cannot find {count(len(unplaced), 'path')} in the repository, such as {path}. {cure}"
    return NewSites(new, False, problems=(Problem(sentence, ProblemKind.UNPLACED),), placed=placed)


def _unplaced(proof: Proof, changes: Changes, given: Input) -> dict[str, list[str]]:
    """The paths that are no file of the checkout, each with the changed files that it could be."""
    by_name: dict[str, list[str]] = {}
    for changed in changes.lines:
        by_name.setdefault(posixpath.basename(changed), []).append(changed)
    unplaced = {}
    for path in {site.path for sites in proof.sites.values() for site in sites if names_a_file(site.path)}:
        if path and (alike := by_name.get(posixpath.basename(path))) and not changes.holds(path):
            is_outside = is_absolute(path) or path.startswith("../")
            may_be_a_copy = is_outside and any(path.endswith(f"/{name}") for name in alike)
            if may_be_a_copy or not given.exists(path):  # One that exists is generated, or a system header.
                unplaced[path] = alike
    return unplaced


def _guesses(path: str, changed: list[str], given: Input) -> Iterator[Input]:
    """Ways of reading the log that would make the path one of the changed files."""
    tail = path.replace("../", "")
    if is_absolute(path):
        for name in (name for name in changed if path.endswith(f"/{name}")):
            roots = [*(given.roots or [given.top]), path.removesuffix(f"/{name}")]
            yield replace(given, roots=roots, project=None)
        return
    for name in [name for name in changed if f"/{name}".endswith(f"/{tail}")][:_MOST_GUESSES]:
        folder = os.path.join(given.top, name.removesuffix(tail))
        for _ in range(path.count("../")):
            folder = os.path.join(folder, _likeliest_build_in(folder))
        yield replace(given, build_dir=normalize(os.path.relpath(folder)))


def _likeliest_build_in(folder: str) -> str:
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    marks = ("CMakeCache.txt", "build.ninja", "config.status")
    built = (name for name in names for mark in marks if os.path.exists(os.path.join(folder, name, mark)))
    return next(built, "build")


def _places_all(guess: Input, proof: Proof, changes: Changes) -> bool:
    """A log that names its own directories ignores --build-dir, so it is read again to be sure."""
    if not all(map(os.path.isfile, guess.names)):
        return False
    snapshot = replace(guess, tee=None, say=lambda remark: None).read()
    return not _unplaced(replace(proof, snapshot=snapshot), changes, guess)
