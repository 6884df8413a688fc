"""Which unit each job compiles, and whether the output below a job's line really is from that job.

ninja, serial make and `make -O` print a job's output straight after its line. `make -j` mixes the output of
its jobs, and does not say so. The only sign is a warning in b.c that stands below the command for a.c.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from warnbudget.logs.build.jobs import BuildJob, ResolvedCommand
from warnbudget.model.unit import stable_name
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import stem_of

_CMAKE_OBJECT = lazy_regex(r"CMakeFiles/[^/]+\.dir/(?:__/)*(.+\.\w+)\.o(?:bj)?$")
# meson puts the folders in front of an object's name with `_`, and automake the target with `-`.
_NAME_PARTS = lazy_regex(r"[-_]")


@dataclass(slots=True, eq=False)
class UnitJobs:
    """Every job of one unit: its status line, its command, and libtool's further commands."""

    jobs: list[BuildJob] = field(default_factory=list)
    announced: str | None = None
    commands: tuple[ResolvedCommand, ...] = ()
    # False once the log turns out not to show what it printed.
    is_attributed: bool = True

    @property
    def is_ninja_step(self) -> bool:
        return self.jobs[0].step is not None

    @property
    def stems(self) -> set[str]:
        """The names that its source may have, without folder and suffix."""
        if self.commands:
            return {stem_of(source) for command in self.commands for source in command.sources}
        stem = stem_of(self.announced or "")
        return {stem, *(stem[part.end() :] for part in _NAME_PARTS.finditer(stem))}

    def may_compile(self, path: str) -> bool:
        if self.commands:
            return any(_ends_alike(path, source) for command in self.commands for source in command.sources)
        if cmake := _CMAKE_OBJECT.search(self.announced or ""):
            return _ends_alike(path, cmake[1])
        return stem_of(path) in self.stems


def units_of(jobs: Sequence[BuildJob]) -> list[UnitJobs]:
    """The units, in the order that they first appear."""
    owners = _unit_of_each_job(jobs)
    units = list(dict.fromkeys(filter(None, owners)))
    for unit in _units_with_unclear_output(jobs, owners, units):
        unit.is_attributed = False
    return units


def _unit_of_each_job(jobs: Sequence[BuildJob]) -> list[UnitJobs | None]:
    """The unit of each job, or None for a job that compiles nothing."""
    announced: dict[str, UnitJobs] = {}
    commanded: dict[tuple[str, ...], UnitJobs] = {}
    # The units whose status line was seen and whose command has not been yet, by the stem of their name.
    waiting: dict[str, list[UnitJobs]] = {}
    is_verbose = any(job.command for job in jobs)
    owners: list[UnitJobs | None] = []
    for job in jobs:
        unit: UnitJobs | None = None
        if job.announced and (unit := announced.get(job.announced)) is None:
            unit = announced[job.announced] = UnitJobs([], job.announced)
            if is_verbose:
                waiting.setdefault(stem_of(job.announced), []).append(unit)
        if command := job.command:
            # Two build folders in one log may each have a CMake target of one name.
            key = tuple(name if "CMakeFiles/" in name else stable_name(name) for name in command.names)
            unit = commanded[key] = (
                unit or commanded.get(key) or _unit_that_announced(command, waiting) or UnitJobs()
            )
            if command not in unit.commands:
                unit.commands += (command,)
        if unit:
            unit.jobs.append(job)
        owners.append(unit)
    return owners


def _unit_that_announced(command: ResolvedCommand, waiting: dict[str, list[UnitJobs]]) -> UnitJobs | None:
    """Find the command's status line. Under `make -j`, other lines come between the two."""
    for stem in map(stem_of, (*command.names, *command.sources)):
        alike = waiting.get(stem, [])
        for unit in reversed(alike):
            name = stable_name(unit.announced or "")
            spellings = (*command.names, *command.sources, command.output or "")
            if any(_ends_alike(name, stable_name(spelling)) for spelling in spellings) or (
                command.names == command.sources and unit.may_compile(command.sources[0])
            ):
                alike.remove(unit)
                return unit
    return None


def _units_with_unclear_output(
    jobs: Sequence[BuildJob], owners: Sequence[UnitJobs | None], units: Sequence[UnitJobs]
) -> Iterable[UnitJobs]:
    """The units for which the log does not show which warnings they printed."""
    unclear = {unit for job, unit in zip(jobs, owners, strict=True) if unit and job.miscounted}
    if all(unit.is_ninja_step for unit in units) and _is_one_run(jobs):
        return unclear
    by_stem: dict[str, list[UnitJobs]] = {}
    for unit in units:
        for stem in unit.stems:
            by_stem.setdefault(stem, []).append(unit)
    # Under `make -j`, any job that has started and printed nothing may be the one that is printing.
    silent: set[UnitJobs] = set()
    for job, owner in zip(jobs, owners, strict=True):
        if not (job.passes or job.miscounted):
            if owner and not owner.is_ninja_step and job is owner.jobs[0]:
                silent.add(owner)
            continue
        # For each source that the job's warnings come from, the units that may compile it.
        named = [
            {unit for unit in by_stem.get(stem_of(path), ()) if unit.may_compile(path)}
            for path in job.warned_sources
        ]
        named = list(filter(None, named))
        if job.step is not None or (owner and owner.is_ninja_step):
            if owner and named and not any(owner in candidates for candidates in named):
                return units  # Even ninja's output is mixed, so nothing in this log can be attributed.
        elif (job.miscounted and owner) or any(owner not in candidates for candidates in named):
            # This output is from another job, so it is `make -j` without -O.
            return unclear.union(unit for unit in units if not unit.is_ninja_step)
        else:
            silent -= {owner}
            suspects = silent.intersection(set().union(*named)) if named else silent
            unclear |= suspects
            if suspects and owner:
                unclear.add(owner)
            silent = silent - suspects
    return unclear


def _is_one_run(jobs: Sequence[BuildJob]) -> bool:
    """False if two runs of ninja may write to the log at once, which can split a status from its output."""
    steps = [job.step for job in jobs if job.step is not None]
    return steps == sorted(steps)


def _ends_alike(one: str, other: str) -> bool:
    """Whether the two can be one file, spelled from different folders."""
    one, other = (f"/{path.rpartition('../')[2]}".replace("//", "/") for path in (one, other))
    return one.endswith(other) or other.endswith(one)
