"""Resolving a budget that two branches changed."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget import document
from warnbudget.budget.merging import MergedFile, merge_files
from warnbudget.commands.suppress import suppress
from warnbudget.model.shipped import catalogue
from warnbudget.project.budget_file import required_budget_path
from warnbudget.project.surroundings import GeneratedFile
from warnbudget.support import files
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.vcs import conflicts
from warnbudget.vcs.diff import differing_lines


@dataclass(frozen=True)
class Resolution:
    path: Path
    # Why the file is still in conflict. None when it is not.
    obstacle: str | None = None
    # False when there was nothing to resolve.
    had_conflict: bool = True

    @property
    def resolved(self) -> bool:
        return self.obstacle is None


def merge_budgets(base: PathLike, ours: PathLike, theirs: PathLike) -> Resolution:
    """Merge into `ours`, as a git merge driver does. `base` is empty where both sides created the file."""
    paths = [Path(base), Path(ours), Path(theirs)]
    versions = [document.read_bytes(path) for path in paths]
    return _saved(paths[1], versions[1], _merged(versions, paths))


def resolve_conflict(budget: PathLike | None = None) -> Resolution:
    """Merge the versions that git holds of a budget in conflict, into that file. The index is left alone."""
    path = required_budget_path(budget)
    data, name = document.read_bytes(path), shlex.quote(str(path))
    has_markers = conflicts.MARKER.search(data) is not None
    staged = conflicts.from_index(path)
    if staged and None in staged[1:]:
        return Resolution(path, "One side deleted the file, and the other changed it.")
    # git leaves our version with no markers in a file that it takes for binary, such as one in UTF-16.
    if not has_markers and not (staged and staged[1] == data):
        document.parse(data, path, catalogue())
        return Resolution(path, had_conflict=False)
    versions = staged or conflicts.from_markers(data)
    again = (
        f"`git checkout --merge {name}` brings back git's own conflict, which `warnbudget merge` resolves."
    )
    if versions is None:
        return Resolution(
            path, f"Neither git nor the markers show the version that both sides started from. {again}"
        )
    contents = [version or b"" for version in versions]
    result = _merged(contents, [Path(f"{path} ({side})") for side in ("base", "ours", "theirs")])
    known = {line for content in (*contents, result.data) for line in content.splitlines()}
    if not known.issuperset(conflicts.MARKER.sub(b"", data).splitlines()):
        return Resolution(
            path, f"It was edited after the conflict arose, and merging would lose that. {again}"
        )
    return _saved(path, data, result)


def has_fallen_behind(generated: GeneratedFile, budget: Path) -> bool:
    """git merges a generated file by lines, which leaves a conflict, or not what the budget gives."""
    if not os.path.isfile(generated.path):
        return False
    current = suppress(budget=budget, format=generated.syntax, demote_budgeted=generated.demotes_budgeted)
    return current.drift(generated.path) is not None


def _merged(versions: list[bytes], names: list[Path]) -> MergedFile:
    base = document.parse(versions[0], names[0], catalogue()) if versions[0] else None
    ours, theirs = (document.parse(versions[side], names[side], catalogue()) for side in (1, 2))
    return merge_files(base, ours, theirs, catalogue(), differing_lines)


def _saved(path: Path, old: bytes, result: MergedFile) -> Resolution:
    if result.data != old:
        files.write_whole(path, result.data, replacing=old)
    obstacle = f"Both sides changed {listing(result.undecided, most=10)}, in ways that cannot be joined."
    return Resolution(path, obstacle if result.undecided else None)
