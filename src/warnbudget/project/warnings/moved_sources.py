"""Bringing a config up to date with the sources that were renamed or deleted since its numbers were taken."""

import os
from collections import Counter
from dataclasses import replace

from warnbudget.budget import document
from warnbudget.budget.model import Budget
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.project import Project
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_source
from warnbudget.support.patterns import exact_name


def find_renames(project: Project) -> dict[str, str]:
    """The new name of each file that has a number of its own in the budget, and that git shows was moved."""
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


def without_deleted_units(project: Project, config: Budget, snapshot: Snapshot) -> Budget:
    """The config with fewer `units`, if the units that a build folder lacks are those of deleted sources.

    A source that is still there and left the build may come back, so that needs --accept-units.
    """
    if not (snapshot.lists_every_unit and config.units and 0 < len(snapshot.units) < config.units):
        return config
    sources = Counter(result.unit.source for result in snapshot.results)
    try:
        is_explained = _git_shows_deletions(project, config, sources)
    except WarnbudgetError:  # The project is not in git.
        is_explained = config.build is not None and _builds_every_source(project, sources)
    return replace(config, units=len(snapshot.units)) if is_explained else config


def _git_shows_deletions(project: Project, config: Budget, sources: Counter[str | None]) -> bool:
    from warnbudget.vcs import changes, git

    budget = project.require_budget().path.resolve()
    top = git.top_of(project.root)
    last_change = (
        git.run_or_raise(top, "rev-list", "-1", "HEAD", "--", git.literal_pathspec(budget)).decode().strip()
    )
    before = changes.since(last_change or "HEAD", project.roots).before
    units = config.units or 0
    # An earlier `update` that is not committed yet may have used up some of these deletions.
    if committed := before.get(budget):
        then = document.parse(committed, budget).configs.configs.get(config.config, config)
        units = max(units, then.units or 0)
    deleted = sum(is_source(str(path)) and not path.exists() for path in before)
    added = sum(sources[project.roots.resolve(str(path))] for path, old in before.items() if old is None)
    # A library that is built both static and shared has two units for each source.
    units_of_a_source = min(sources.values())
    return units + added - deleted * units_of_a_source <= sources.total()


def _builds_every_source(project: Project, sources: Counter[str | None]) -> bool:
    for folder, folders, files in os.walk(project.root):
        # Build tools keep their own test programs in these.
        folders[:] = [
            name for name in folders if name not in ("CMakeFiles", "meson-private") and name[0] != "."
        ]
        names = (project.roots.resolve(os.path.join(folder, file)) for file in files if is_source(file))
        if not all(name in sources for name in names):
            return False
    return True
