"""Bringing a config up to date with the sources that were renamed or deleted since its numbers were taken.

A budget records how many units a build has, and not which. So a deleted file does not explain a missing unit
by itself: the file may never have been built, while another source left the build unnoticed.
"""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from warnbudget.budget import document
from warnbudget.budget.model import Budget
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_source
from warnbudget.support.patterns import exact_name

if TYPE_CHECKING:
    from warnbudget.vcs.changes import Changes

# CMake and meson keep their own test programs in these folders.
_BUILD_TOOL_FOLDERS = frozenset(["CMakeFiles", "meson-private"])


class MovedSources:
    def __init__(self, project: Project) -> None:
        self._project = project
        # The new name of each file that has a number of its own in the budget, and that git shows was moved.
        self.renames = _find_renames(project)

    def applied_to(self, config: Budget, snapshot: Snapshot) -> Budget:
        """The config with the new names in `paths`, and without the `units` of deleted sources.

        A source that is still there and left the build may come back, so that needs --accept-units.
        """
        config, units = config.with_renamed_files(self.renames), len(snapshot.units)
        if not (snapshot.lists_every_unit and config.units and 0 < units < config.units):
            return config
        built = Counter(result.unit.source or result.unit.name for result in snapshot.results)
        if changes := self._changes:
            is_explained = _deletions_explain(self._project, config, built, changes)
        else:
            is_explained = config.build is not None and _are_all_built(_files_on_disk(self._project), built)
        return replace(config, units=units) if is_explained else config

    @cached_property
    def _changes(self) -> "Changes | None":
        """A deleted source is usually missing from every lane, and git needs asking only once."""
        return _since_budget_changed(self._project)


def count_deleted_sources(project: Project, commit: str) -> int:
    """How many sources were deleted since the budget that this commit has was written."""
    changes = _since_budget_changed(project, commit)
    return sum(map(is_source, changes.deleted)) if changes else 0


def _deletions_explain(project: Project, config: Budget, built: Counter[str], changes: "Changes") -> bool:
    from warnbudget.project.warnings.source_lists import SourceLists

    deleted = list(filter(is_source, changes.deleted))
    # If every source that is left is built, none can have left the build. Otherwise we need evidence.
    if deleted and not _are_all_built(changes.files, built):
        lists = SourceLists(project, changes, built)
        deleted = [] if lists.dropped_a_source_that_exists() else list(filter(lists.was_built, deleted))
    added = sum(built[path] for path in changes.added)
    # A source is compiled twice if its library is built both static and shared.
    units_of_a_source = min(built.values())
    return _units_before(project, config, changes) + added - len(deleted) * units_of_a_source <= built.total()


def _units_before(project: Project, config: Budget, changes: "Changes") -> int:
    """An earlier `update` that is not committed yet may have used up some of the deletions."""
    path = project.require_budget().path.resolve()
    committed = config
    if content := changes.before.get(path):
        with contextlib.suppress(WarnbudgetError):
            committed = document.parse(content, path).configs.choose(config.config)
    return max(config.units or 0, committed.units or 0)


def _are_all_built(files: Iterable[str], built: Counter[str]) -> bool:
    sources = (path for path in files if is_source(path) and _BUILD_TOOL_FOLDERS.isdisjoint(path.split("/")))
    return all(path in built for path in sources)


def _files_on_disk(project: Project) -> Iterator[str]:
    for folder, folders, files in os.walk(project.root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (project.roots.resolve(os.path.join(folder, file)) for file in files)


def _since_budget_changed(project: Project, up_to: str = "HEAD") -> "Changes | None":
    """None if the project is not in git."""
    from warnbudget.vcs import changes, git

    try:
        commit = git.last_change_of(project.require_budget().path, git.top_of(project.root), up_to)
        return changes.since(commit, project.roots)
    except WarnbudgetError:
        return None


def _find_renames(project: Project) -> dict[str, str]:
    patterns = {
        pattern
        for config in project.configs
        for allowance in config.flags.values()
        for pattern, limit in (allowance.paths or {}).items()
        if limit
    }
    missing = {project.root / name for name in map(exact_name, patterns) if name and not project.exists(name)}
    if not missing:
        return {}
    from warnbudget.vcs.changes import renames_since_last_change

    return renames_since_last_change(project.require_budget().path.absolute(), project.roots, missing)
