"""A source that the build generates is the same file, whatever the build folder is called."""

from dataclasses import replace
from pathlib import Path

from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import UnitResult
from warnbudget.project.lanes.build_lane import BuildLane


def in_the_configs_folder(snapshot: Snapshot, lane: BuildLane) -> Snapshot:
    """With `build-ci/version.cpp` named `build/version.cpp`, if the config's folder is `build`."""
    if not (lane.config and lane.config.build) or lane.config.build == ".":
        return snapshot
    wanted, folder = lane.config.build, Path(lane.build.home)
    found = lane.project.roots.resolve(lane.build.home)
    if found == wanted or folder == lane.project.root:
        return snapshot
    if lane.database.is_among_sources and not (folder / "CMakeCache.txt").exists():
        return snapshot

    def moved(path: str) -> str:
        return wanted + path[len(found) :] if path.startswith(f"{found}/") else path

    def moved_site(site: Site) -> Site:
        return replace(site, path=site.path and moved(site.path), unit=site.unit and moved(site.unit))

    sites = {site.key: moved_site(site) for site in snapshot.sites}

    def moved_result(result: UnitResult) -> UnitResult:
        unit = result.unit._replace(source=result.unit.source and moved(result.unit.source))
        printed = result.printed and tuple(
            record._replace(site=sites[record.site].key) for record in result.printed if record.site in sites
        )
        return result._replace(unit=unit, printed=printed)

    return replace(
        snapshot,
        sites=tuple(sorted(sites.values(), key=lambda site: site.key)),
        results=tuple(map(moved_result, snapshot.results)),
    )
