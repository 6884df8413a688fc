"""Bringing a config up to date with the sources that were renamed or deleted since its numbers were taken.

A budget records how many units a build has, and not which. So a deleted file does not explain a missing unit
by itself: the file may never have been built, while another source left the build unnoticed. To tell the two
apart, the cache remembers which sources each build folder had.
"""

import json
import os
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from warnbudget.budget.model import Budget
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_source
from warnbudget.support.patterns import exact_name

if TYPE_CHECKING:
    from warnbudget.project.lanes.build_lane import BuildLane
    from warnbudget.vcs.changes import Changes

# CMake and meson keep their own test programs in these folders.
_BUILD_TOOL_FOLDERS = frozenset(["CMakeFiles", "meson-private"])


class MovedSources:
    def __init__(self, project: Project) -> None:
        self._project = project
        # The new name of each file that has a number of its own in the budget, and that git shows was moved.
        self.renames = _find_renames(project)

    def applied_to(self, config: Budget, snapshot: Snapshot, lane: "BuildLane | None") -> Budget:
        """The config with the new names in `paths`, and without the `units` of deleted sources.

        A source that is still there and left the build may come back, so that needs --accept-units.
        """
        config, units = config.with_renamed_files(self.renames), len(snapshot.units)
        if not (snapshot.lists_every_unit and config.units and 0 < units < config.units):
            return config
        now, changes = _units_by_source(snapshot), _since_budget_changed(self._project)
        if before := lane and _remembered_sources(lane, config.units):
            is_explained = all(self._is_gone(source, now, changes) for source in before - now)
        else:
            is_explained = changes is not None and _builds_all_but_the_deleted(now, config.units, changes)
        return replace(config, units=units) if is_explained else config

    def _is_gone(self, source: str, now: Counter[str], changes: "Changes | None") -> bool:
        """Whether the source was deleted, or is built under a new name. Outside git, `changes` is None."""
        if changes is None:
            return not self._project.exists(source)
        return source in changes.deleted or changes.renames.get(source) in now


def remember_sources(lane: "BuildLane", snapshot: Snapshot) -> None:
    """Record which sources the build folder has whenever it has this many units."""
    sources, units = _units_by_source(snapshot), len(snapshot.units)
    if snapshot.complete and sources != _remembered_sources(lane, units):
        lane.session.cache.remember(_cache_key(lane, units), json.dumps(sources))


def count_deleted_sources(project: Project, commit: str) -> int:
    """How many sources were deleted since the budget that this commit has was written."""
    changes = _since_budget_changed(project, commit)
    return sum(map(is_source, changes.deleted)) if changes else 0


def _remembered_sources(lane: "BuildLane", units: int) -> Counter[str]:
    return Counter(json.loads(lane.session.cache.answer(_cache_key(lane, units)) or "{}"))


def _cache_key(lane: "BuildLane", units: int) -> bytes:
    return os.fsencode(f"the sources of {lane.build.home} with {units} units")


def _units_by_source(snapshot: Snapshot) -> Counter[str]:
    return Counter(result.unit.source or result.unit.name for result in snapshot.results)


def _builds_all_but_the_deleted(now: Counter[str], units_before: int, changes: "Changes") -> bool:
    """For when nothing is remembered. If every source in the checkout is built, none has left the build."""
    unbuilt = (path for path in changes.files if is_source(path) and path not in now)
    if any(_BUILD_TOOL_FOLDERS.isdisjoint(path.split("/")) for path in unbuilt):
        return False
    added = sum(now[path] for path in changes.added)
    # A library that is built both static and shared has two units for each source.
    deleted = sum(map(is_source, changes.deleted)) * min(now.values())
    return units_before + added - deleted == now.total()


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
