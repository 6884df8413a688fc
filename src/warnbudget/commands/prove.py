"""Does a change do anything but remove warnings?"""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.compile.code.demangle import demangled
from warnbudget.compile.command.staleness import configure_inputs
from warnbudget.experiment import merge_base
from warnbudget.experiment.coverage.unproved import Unproved, unproved_files, unproved_units
from warnbudget.experiment.coverage.unproved_lines import unproved_lines
from warnbudget.experiment.difference import CodeStatus, Difference, distinct_sites, is_whole
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane
from warnbudget.experiment.patch import apply_patch
from warnbudget.experiment.source_change import ChangedFile, SourceChange
from warnbudget.model.site import Site
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import OpenLanes, open_lanes
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import open_project
from warnbudget.source.file import is_c_family
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.files import is_generated
from warnbudget.support.paths import PathLike, Roots
from warnbudget.support.words import listing
from warnbudget.vcs import changes

SAME, DIFFERS, UNPROVED = "same", "differs", "unproved"


@dataclass(frozen=True)
class ChangedCode:
    """A function or a variable whose code differs in one unit of one lane."""

    config: str
    unit: str
    # As in the source, such as `tile::area(int) const`.
    name: str
    # The GPU targets (and "host") that it differs on. Empty for a unit that is not for a GPU.
    targets: tuple[str, ...]
    # Where a function is. None for a variable.
    path: str | None
    line: int | None
    # The first lines of a diff of its code.
    diff: tuple[str, ...]


@dataclass(frozen=True)
class BrokenUnit:
    """A unit that compiles without the change and not with it."""

    config: str
    unit: str
    error: str


@dataclass(frozen=True)
class ChangeProof:
    # The changed files, from the root.
    files: tuple[str, ...]
    unproved: tuple[Unproved, ...]
    remarks: tuple[str, ...]
    # The names of the lanes, their GPU targets, and how many compile commands the change reaches on all.
    lanes: tuple[str, ...] = ()
    gpu_targets: tuple[str, ...] = ()
    units: int = 0
    changed: tuple[ChangedCode, ...] = ()
    broken: tuple[BrokenUnit, ...] = ()
    # At their places after the change.
    new_sites: tuple[Site, ...] = ()
    # At their places before it.
    fixed_sites: tuple[Site, ...] = ()

    @property
    def status(self) -> str:
        """`same`, `differs` or `unproved`."""
        if self.changed or self.broken or self.new_sites:
            return DIFFERS
        return UNPROVED if self.unproved else SAME


def prove(
    *builds: Build | PathLike,
    since: str | None = None,
    patch: PathLike | bytes | None = None,
    configs: Iterable[str] = (),
    compilers: Iterable[str] = (),
    all_lanes: bool = False,
    budget: PathLike | None = None,
) -> ChangeProof:
    """What `warnbudget prove` does. With no build, it takes the budget's lanes. It writes nothing.

    `patch` is a file, or the bytes of one. `compilers` are those of `--with`.
    """
    project, named = open_project(budget, map(Build.of, builds)), list(configs)
    change = _change_to_prove(project, since, patch, builds)
    with contextlib.ExitStack() as stack:
        try:
            opening = open_lanes(project, builds, named, list(compilers), all_lanes, lambda _: not named)
            opened = stack.enter_context(opening)
        except IncompleteError as error:
            # A changed build file makes the database out of date, and the answer is then already known.
            if not (build_files := [file for file in change.files if file.is_build_file]):
                raise
            unproved = tuple(unproved_files(build_files, (), project.roots))
            return ChangeProof(
                _names(change.files, project.roots), unproved, (f"nothing was compiled: {error}",)
            )
        lanes = [lane for lane in opened.lanes if not named or lane in opened.chosen or not lane.is_own]
        lanes = [replace(lane, compares_code=True) for lane in lanes]
        if project.budget is None:
            lanes = [replace(lane, config=None) for lane in lanes]  # Or each would be called "default".
        proof = _compare(project, opened, lanes, change)
        if changed := sorted(map(project.roots.resolve, opened.session.changed_files())):
            raise IncompleteError(f"{listing(changed)} changed while warnbudget ran. Run it again.")
        return proof


def _change_to_prove(
    project: Project, since: str | None, patch: PathLike | bytes | None, builds: Sequence[Build | PathLike]
) -> SourceChange:
    if patch is None:
        folders = [Path(build.home) for build in map(Build.of, builds) if build.path]
        folders += [project.root / config.build for config in project.configs if config.build]
        found = changes.since(since or "HEAD", project.roots)
        return merge_base.source_change(found, project.roots, [folder.resolve() for folder in folders])
    if since is not None:
        raise WarnbudgetError("give --since or --patch, not both. A patch is compared with the work tree.")
    name, data = ("-", patch) if isinstance(patch, bytes) else (os.fspath(patch), Path(patch).read_bytes())
    return apply_patch(data, name, project.root)


def _compare(project: Project, opened: OpenLanes, lanes: Sequence[Lane], change: SourceChange) -> ChangeProof:
    roots, session = project.roots, opened.session
    old, new = change.sides({os.path.realpath(entry.file) for lane in lanes for entry in lane.entries})
    experiment = Experiment(session, lanes, old)
    session.title = "Finding the units that the change reaches"
    units = experiment.reached_by(new) if change.files else []
    session.title = "Comparing the code"
    differences = experiment.compare(new, units)

    read = frozenset[str]().union(
        *(side.reads for found in differences for side in (found.before, found.after))
    )
    sources: list[ChangedFile] = []
    others: list[ChangedFile] = []
    for file in change.files:
        if file.old_path in read or file.new_path in read:
            sources.append(file)
        elif not _is_a_product(file, project, opened):
            (sources if is_c_family(file.new_path) else others).append(file)
    broken = tuple(_broken_units(differences))
    # A unit that no longer compiles would make all of its lines look unproved.
    lines = () if broken else unproved_lines(experiment, new, differences, sources)
    unproved = {*lines, *unproved_files(others, _build_inputs(opened), roots), *unproved_units(differences)}
    whole = [found for found in differences if is_whole(found.before) and found.compiled]
    targets = {target for found in whole for target in found.after.without_sites.targets} - {"host"}
    return ChangeProof(
        files=_names([*sources, *others], roots),
        unproved=tuple(sorted(unproved, key=lambda item: (item.path, item.line or 0, item.because))),
        remarks=(*opened.remarks, *_remarks(differences)),
        lanes=tuple(dict.fromkeys(lane.name for lane in lanes)),
        gpu_targets=tuple(sorted(targets)),
        units=len(whole),
        changed=tuple(_changed_code(differences, roots)),
        broken=broken,
        new_sites=distinct_sites(site for found in whole for site in found.new_sites),
        fixed_sites=distinct_sites(site for found in whole for site in found.fixed_sites),
    )


def _is_a_product(file: ChangedFile, project: Project, opened: OpenLanes) -> bool:
    """What the build or warnbudget itself wrote. The budget and its generated files only concern warnings."""
    path = Path(file.new_path)
    if any(path.is_relative_to(folder) for folder in opened.build_folders):
        return not any(path == build.database.path.resolve() for build in opened.builds)
    is_budget = project.budget_path is not None and path == project.budget_path.resolve()
    return is_budget or (path.is_file() and is_generated(path))


def _build_inputs(opened: OpenLanes) -> set[str]:
    inputs: set[str] = set()
    for database in (build.database for build in opened.builds):
        files = {str(database.path), *(path for entry in database.entries for path in entry.response_files)}
        inputs.update(configure_inputs(database.home), map(os.path.realpath, files))
    return inputs


def _changed_code(differences: Sequence[Difference], roots: Roots) -> Iterator[ChangedCode]:
    names = demangled(symbol.symbol for found in differences for symbol in found.changed_symbols)
    for found in differences:
        # A constructor has several symbols of one name.
        for name, symbol in {names[symbol.symbol]: symbol for symbol in found.changed_symbols}.items():
            place = symbol.new_place or symbol.old_place
            path, line = (roots.resolve(place.path), place.first_line) if place else (None, None)
            config, unit = _config_of(found.unit.lane), found.unit.name
            yield ChangedCode(config, unit, name, symbol.targets, path, line, tuple(symbol.diff()))


def _broken_units(differences: Sequence[Difference]) -> Iterator[BrokenUnit]:
    for found in differences:
        if is_whole(found.before) and not found.compiled:
            output = found.after.snapshot
            error = next(iter([*output.errors, *output.problems]), "it does not compile")
            yield BrokenUnit(_config_of(found.unit.lane), found.unit.name, str(error))


def _remarks(differences: Sequence[Difference]) -> Iterator[str]:
    if moved := {found.unit.name for found in differences if found.code is CodeStatus.LINES_MOVED}:
        yield (
            "lines have moved, so the line numbers in the code (from assert or __LINE__) differ in "
            f"{listing(sorted(moved), 3)}. With the old numbers, the code is the same"
        )
    for lane in dict.fromkeys(found.unit.lane for found in differences):
        own = [found for found in differences if found.unit.lane is lane]
        failing = [found.unit.name for found in own if not is_whole(found.before)]
        if failing and not lane.is_own:
            yield f"{lane.name} was not tried on {listing(failing, 3)}, which it cannot compile"
        built = {target for found in own for target in found.before.without_sites.targets} - {"host"}
        if built and lane.config and (missing := set(lane.config.gpu_targets or ()) - built):
            yield f"{lane.name} was not tried on {listing(sorted(missing))}, which its build folder lacks"


def _config_of(lane: Lane) -> str:
    return lane.config.config if lane.config else lane.name


def _names(files: Iterable[ChangedFile], roots: Roots) -> tuple[str, ...]:
    return tuple(sorted(roots.resolve(file.new_path) for file in files))
