"""warnbudget bump: move lanes to a new compiler, with nothing hidden and every lane still building."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget, GeneratedEntry
from warnbudget.budget.user_values import real_reason
from warnbudget.commands.check import judge
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import UNFLAGGED, parse_flag
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.build_lane import open_build, open_session
from warnbudget.project.lanes.for_bump import (
    Move,
    absent_besides,
    as_added_lane,
    choose_moves,
    folder_with_old_compiler,
)
from warnbudget.project.lanes.recording import with_build
from warnbudget.project.project import Project
from warnbudget.project.suppressing.find_generated import GeneratedFile
from warnbudget.project.suppressing.generated_files import remarks_if_ignored, remembering, save_budget
from warnbudget.project.warnings.from_build import warnings_now
from warnbudget.project.warnings.inputs import Input, open_project
from warnbudget.project.warnings.moved_sources import MovedSources
from warnbudget.project.warnings.new_sites import added_by_uncommitted_change
from warnbudget.project.warnings.reading import LaneWarnings, about_lane
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, names_a_file
from warnbudget.support.words import count, listing
from warnbudget.suppressions.bumping import with_silenced
from warnbudget.suppressions.uncounted import IN_IGNORED_PATHS, only_in_ignored_paths, with_demoted
from warnbudget.verdict import ratchet
from warnbudget.verdict.bump_changes import BumpedFlag, bumped_flags, left_to_old_compiler
from warnbudget.verdict.model import FlagResult, Verdict


@dataclass(frozen=True)
class BumpedLane:
    # With --add, the name of the config that was added.
    config: str
    old_compiler: Compiler | None
    compiler: Compiler
    old_version: str | None
    version: str | None
    flags: tuple[BumpedFlag, ...]
    # The flags that are over budget with the old compiler too. The code caused these, so nothing is written.
    caused_by_code: tuple[FlagResult, ...]
    given: Input
    # The lane's build folder, if it is still configured for the old compiler.
    folder_to_reconfigure: str | None
    # The config's `executable`, which warnbudget runs until that folder is reconfigured.
    executable: str | None


@dataclass(frozen=True)
class Bump:
    lanes: tuple[BumpedLane, ...]
    reason: str
    before: BudgetConfigs
    after: BudgetConfigs
    # The files that were written, or that a dry run would write.
    files: tuple[Path, ...] = ()
    written: bool = False
    # The file that lets the budget's warnings through -Werror, if the build needs one.
    generated: GeneratedFile | None = None
    remarks: tuple[str, ...] = ()

    @property
    def refused(self) -> bool:
        return any(lane.caused_by_code for lane in self.lanes)


@dataclass(frozen=True)
class _Surveyed:
    """A lane that has been compiled with the new compiler."""

    move: Move
    warnings: LaneWarnings
    # The new compiler's warnings against the old config.
    verdict: Verdict
    # The old compiler's warnings, if it is still here and compiles the project.
    old: Snapshot | None
    caused_by_code: tuple[FlagResult, ...]


def bump(
    compiler: str | None = None,
    *,
    reason: str,
    budget: PathLike | None = None,
    expires: date | None = None,
    configs: Sequence[str] = (),
    add: bool = False,
    silence: Sequence[str] = (),
    dry_run: bool = False,
    builds: Sequence[Build | PathLike] = (),
    all_lanes: bool = False,
) -> Bump:
    """Move lanes to `compiler`, or without one to the compilers that their folders now have.

    `builds` are those of -p. A `Build(None, jobs=8)` carries options for the budget's own folders.
    """
    reason = real_reason(reason)
    sources = [Build.of(build) for build in builds]
    if add and not (compiler or any(build.path for build in sources)):
        raise WarnbudgetError("--add needs EXE, or -p with a second build folder that has the new compiler.")
    project = open_project(budget, sources)
    project.require_budget()
    inputs, moved_sources = choosing.choose_lanes(project, sources, configs), MovedSources(project)
    assert inputs[0].build is not None
    with open_session(project, inputs[0].build) as session:
        here = [open_build(project, session, given) for given in inputs]
        if all_lanes:
            choosing.require_all(absent_besides(here, configs))
        moves, absent = choose_moves(compiler, here, configs, add)
        surveyed = []
        for move in moves:
            with about_lane(move.new.given, len(moves) > 1):
                surveyed.append(_survey(project, move, moved_sources))
        remarks = [f"{choosing.describe_absent(absent)}. Run this bump again there"] if absent else []
        result = _planned(project, surveyed, ratchet.Acceptance(reason=reason, expires=expires), add, silence)
        result = replace(result, remarks=(*remarks, *result.remarks))
        if result.refused or not moves:
            return replace(result, after=project.configs, generated=None)
        saved = save_budget(
            project,
            result.after,
            moved_sources.renames,
            changed_inputs=session.changed_files,
            dry_run=dry_run,
        )
    files = (saved.path, *saved.generated) if saved.changed else saved.generated
    ignored = remarks_if_ignored(result.generated.path) if result.generated and not dry_run else []
    return replace(result, files=files, written=not dry_run, remarks=(*result.remarks, *ignored))


def _survey(project: Project, move: Move, moved_sources: MovedSources) -> _Surveyed:
    snapshot, lane = warnings_now(move.new)
    config = moved_sources.applied_to(move.config, snapshot)
    verdict, warnings = judge(snapshot, config), LaneWarnings(lane.given, snapshot, lane)
    assert verdict.proof is not None
    ratchet.require_complete([*verdict.proof.of_the_input, *_lacks_targets(verdict)])
    old = warnings_now(move.old)[0] if move.old else None
    if old and old.complete:
        # A folder that is configured for the new compiler has options that the old one complains of.
        in_sources = replace(old, sites=tuple(site for site in old.sites if names_a_file(site.path)))
        return _Surveyed(move, warnings, verdict, old, tuple(judge(in_sources, config).over))
    # Without the old compiler, only git can show that the code caused a rise.
    known = catalogue().flags_of(config.compiler) or config.flags
    added = {site.label for site in added_by_uncommitted_change(project, warnings, config)}
    by_code = (result for result in verdict.over if result.flag in added and result.flag in known)
    return _Surveyed(move, warnings, verdict, None, tuple(by_code))


def _lacks_targets(verdict: Verdict) -> Iterator[Problem]:
    if verdict.proof and (missing := verdict.proof.missing_gpu_targets):
        yield Problem(
            f"the build has no {listing(missing, last='or')}, which the config's numbers are also for"
        )


def _planned(
    project: Project,
    surveyed: Sequence[_Surveyed],
    why: ratchet.Acceptance,
    add: bool,
    silence: Sequence[str],
) -> Bump:
    """The budget after the bump. Nothing is written here."""
    assert why.reason is not None
    after, names, remarks = project.configs, [], list[str]()
    for lane in surveyed:
        config = _with_new_counts(lane, why)
        if add:
            config = as_added_lane(lane.move, config, after)
        else:
            # `bump -p` on a second folder moves the numbers, and the lane keeps its own folder.
            config = replace(config, build=lane.move.config.build or config.build)
        after = after.with_config(config)
        names.append(config.config)
        remarks += _remarks(lane)
    snapshots = {name: lane.verdict.snapshot for name, lane in zip(names, surveyed, strict=True)}
    if silence and surveyed:
        after, said = with_silenced(after, list(map(parse_flag, silence)), snapshots, why.reason, why.expires)
        remarks += said
    generated = None
    if surveyed and (silence or any(map(_can_fail_on_a_warning, surveyed))):
        after = _with_uncounted_demoted(after, surveyed, why, add)
        generated = project.generated_file(next(iter(snapshots.values())).results[0].unit.source)
        after = remembering(
            after,
            GeneratedEntry(
                project.from_root(generated.path) or generated.path, generated.format, demote_budgeted=True
            ),
        )
    lanes = [
        BumpedLane(
            config=name,
            old_compiler=lane.move.config.compiler,
            compiler=lane.move.new.compiler,
            old_version=lane.move.config.compiler_version,
            version=lane.verdict.snapshot.compiler_version,
            flags=tuple(bumped_flags(lane.verdict, after.configs[name], lane.old, catalogue())),
            caused_by_code=lane.caused_by_code,
            given=lane.move.new.given,
            folder_to_reconfigure=None if add else folder_with_old_compiler(lane.move, after.configs[name]),
            executable=after.configs[name].executable,
        )
        for name, lane in zip(names, surveyed, strict=True)
    ]
    remarks = list(dict.fromkeys(remarks))
    return Bump(tuple(lanes), why.reason, project.configs, after, generated=generated, remarks=tuple(remarks))


def _with_new_counts(lane: _Surveyed, why: ratchet.Acceptance) -> Budget:
    assert lane.verdict.proof is not None
    config, _ = ratchet.updated(lane.verdict, replace(why, everything=True, new=True))
    return with_build(replace(config, compiler=lane.move.new.compiler), lane.warnings)


def _with_uncounted_demoted(
    configs: BudgetConfigs, surveyed: Sequence[_Surveyed], why: ratchet.Acceptance, add: bool
) -> BudgetConfigs:
    ignored = only_in_ignored_paths(configs, (lane.verdict.snapshot for lane in surveyed))
    reasons = dict.fromkeys(ignored, f"{why.reason}: {IN_IGNORED_PATHS}")
    # With --add, the old compiler keeps its own lanes, whose numbers cover what it prints.
    for lane in [] if add else surveyed:
        old = lane.move.config.compiler
        for flag in left_to_old_compiler(lane.verdict, lane.old):
            reasons[flag] = f"{why.reason}: {old.name if old else 'the old compiler'} still prints it"
    return with_demoted(configs, reasons, why.expires)


def _can_fail_on_a_warning(lane: _Surveyed) -> bool:
    """True under -Werror. Without it, a few units are compiled, since some warnings are errors by default."""
    snapshot, build = lane.verdict.snapshot, lane.move.new
    if snapshot.has_werror:
        return True
    units = {result.sites[0].unit for result in lane.verdict.over}
    entries = [entry for entry in build.database.entries if build.session.name_of(entry) in units]
    return build.session.run(entries, replace(build.overrides, keep_fatal=True)).failed


def _remarks(lane: _Surveyed) -> Iterator[str]:
    config = lane.move.config
    yield from lane.verdict.snapshot.remarks
    if lane.old is None and config.compiler:
        why = "could not compile the project" if lane.move.old else "is no longer installed"
        yield (
            f"the old compiler, {config.compiler.name}, {why}. So if a committed change added warnings, "
            "they are put down to the new compiler"
        )
    for result in lane.verdict.over:
        if result.flag == UNFLAGGED:
            yield (
                f"{count(result.excess, 'new warning')} on {config.config} without a flag cannot be let "
                f"through -Werror. Fix by hand, starting at {result.sites[0].location}"
            )
