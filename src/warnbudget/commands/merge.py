"""warnbudget merge: resolve a budget that two branches changed."""

import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.merging.files import MergedFile, Version, merge_files
from warnbudget.project.project import Project
from warnbudget.project.root import find_roots, require_budget_path
from warnbudget.project.suppressing.generated_files import generated_updates, has_stale_unlisted_file
from warnbudget.support import files
from warnbudget.support.files import FileUpdate
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.vcs import conflicts


@dataclass(frozen=True)
class Resolution:
    path: Path
    # Why the file is still in conflict. None when it is not.
    obstacle: str | None = None
    # False when there was nothing to resolve.
    had_conflict: bool = True
    # The files of `generate` that were written again, as the user would type them.
    regenerated: tuple[str, ...] = ()
    # The project with the merged budget. None for a merge driver, and while a conflict remains.
    project: Project | None = field(default=None, compare=False)
    # Whether `suppress` once wrote a file that is now out of date, and that `generate` does not list.
    has_stale_file: bool = False
    # Whether the user still has to `git add` the result.
    needs_staging: bool = True

    @property
    def resolved(self) -> bool:
        return self.obstacle is None


def merge_budgets(base: PathLike, ours: PathLike, theirs: PathLike) -> Resolution:
    """Merge into `ours`, as a git merge driver does. `base` is empty where both sides created the file."""
    old, our_version, their_version = (
        Version(path, document.read_bytes(path)) for path in map(Path, (base, ours, theirs))
    )
    return _saved(our_version.name, our_version.data, merge_files(old, our_version, their_version))


def resolve_conflict(budget: PathLike | None = None) -> Resolution:
    """Merge git's versions of a budget that is in conflict, and write the files of `generate` again.

    Nothing is staged.
    """
    path = require_budget_path(budget)
    data, staged = document.read_bytes(path), conflicts.from_index(path)
    if staged and None in (staged.ours, staged.theirs):
        return Resolution(path, "One side deleted the file, and the other changed it.")
    if not conflicts.has_markers(data) and not (staged and staged.ours == data):
        # git merged the budget itself, but perhaps not the files that are generated from it.
        resolution = _saved_with_generated_files(path, data, data)
        return replace(resolution, had_conflict=False, needs_staging=bool(staged or resolution.regenerated))
    start_over = (
        f"`git checkout --merge {shlex.quote(str(path))}` brings back git's own conflict, "
        "which `warnbudget merge` resolves."
    )
    versions = staged or conflicts.from_markers(data)
    if versions is None or (not staged and versions.base is None):
        return Resolution(
            path, f"Neither git nor the markers show the version that both sides started from. {start_over}"
        )
    sides = (
        Version(Path(f"{path} ({side})"), content or b"") for side, content in versions._asdict().items()
    )
    result = merge_files(*sides)
    if staged and result.data != data and not conflicts.is_as_git_left_it(path, data, staged):
        return Resolution(
            path, f"It was edited after the conflict arose, and merging would lose that. {start_over}"
        )
    if result.undecided:
        return _saved(path, data, result)
    return _saved_with_generated_files(path, data, result.data)


def _saved_with_generated_files(path: Path, old: bytes, new: bytes) -> Resolution:
    """git merges a generated file line by line, and the result may not match the merged budget."""
    merged = document.parse(new, path)
    builds = [config.build for config in merged.configs if config.build]
    project = Project(find_roots((), path, builds), merged, merged.configs)
    updates = list(generated_updates(project, project.configs))
    files.write_all([FileUpdate(path, new, old), *updates])
    regenerated = tuple(project.as_typed(update.path) for update in updates)
    is_stale = has_stale_unlisted_file(project, project.configs)
    return Resolution(path, regenerated=regenerated, project=project, has_stale_file=is_stale)


def _saved(path: Path, old: bytes, result: MergedFile) -> Resolution:
    files.write_all([FileUpdate(path, result.data, old)])
    obstacle = f"Both sides changed {listing(result.undecided, most=10)}, in ways that cannot be joined."
    return Resolution(path, obstacle if result.undecided else None)
