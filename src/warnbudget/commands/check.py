"""warnbudget check: judge each lane's warnings against its config."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.choosing import AbsentLane
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import Input, Source, open_project
from warnbudget.project.warnings.moved_sources import MovedSources, count_deleted_sources
from warnbudget.project.warnings.reading import (
    LaneWarnings,
    about_lane,
    configs_of,
    folder_remarks,
    read_lanes,
)
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.verdict import judge as gate
from warnbudget.verdict.model import CODE, INCOMPLETE, OVER, SEVERITY, Verdict
from warnbudget.verdict.proof import Proof

if TYPE_CHECKING:
    from warnbudget.project.warnings.new_sites import NewSites
    from warnbudget.vcs.changes import Changes
    from warnbudget.verdict.budget_diff.change import BudgetChange

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CheckOptions:
    """The options that decide a verdict. A suggested `check` repeats them."""

    strict: bool = False
    allow_incomplete: bool = False
    target: str | None = None
    since: str | None = None
    baseline: Sequence[PathLike | Snapshot] = ()
    fail_on_new: bool = False
    fail_on_raise: bool = False
    all_lanes: bool = False


@dataclass(frozen=True)
class LaneCheck:
    given: Input
    verdict: Verdict
    # The new sites, if --since, --baseline or the snapshot tells them.
    novelty: "NewSites | None" = None
    # For a build folder that is over budget: the sites that the uncommitted change added.
    uncommitted: tuple[Site, ...] = ()


@dataclass(frozen=True)
class Check:
    lanes: tuple[LaneCheck, ...]
    path: Path
    configs: BudgetConfigs
    today: date
    # The git ref that new sites were found from, when there was no baseline.
    since: str | None
    changes: "Changes | None"
    remarks: tuple[str, ...]
    project: Project
    options: CheckOptions
    # The lanes that were not judged.
    absent: tuple[AbsentLane, ...] = ()
    # The files of `generate` that are not what the budget gives.
    drifted: tuple[str, ...] = ()
    # With --since: how the budget differs from the one at the merge base.
    loosened: "tuple[BudgetChange, ...]" = ()
    lowered: "tuple[BudgetChange, ...]" = ()

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {lane.verdict.budget.config: lane.verdict for lane in self.lanes}

    @property
    def status(self) -> str:
        """The worst status of any lane, or of the budget itself."""
        statuses = [lane.verdict.status for lane in self.lanes]
        if self.drifted or (self.loosened and self.options.fail_on_raise):
            statuses.append(OVER)
        if self.absent and self.options.all_lanes:
            statuses.append(INCOMPLETE)
        return max(statuses, key=SEVERITY.index)


def judge(
    snapshot: Snapshot,
    budget: Budget,
    *,
    today: date | None = None,
    strict: bool = False,
    allow_incomplete: bool = False,
) -> Verdict:
    """One snapshot against one config, with no file read and no git. `today` is the day for expiry."""
    day = today or date.today()
    return gate.judge(snapshot, budget, catalogue(), day, strict=strict, allow_incomplete=allow_incomplete)


def check(
    *sources: Source,
    budget: PathLike | None = None,
    strict: bool = False,
    allow_incomplete: bool = False,
    target: str | None = None,
    since: str | None = None,
    baseline: Sequence[PathLike | Snapshot] = (),
    fail_on_new: bool = False,
    today: date | None = None,
    configs: Sequence[str] = (),
    all_lanes: bool = False,
    fail_on_raise: bool = False,
) -> Check:
    """Judge one lane for each source. With no source, judge each lane whose build folder is here."""
    options = CheckOptions(
        strict, allow_incomplete, target, since, baseline, fail_on_new, fail_on_raise, all_lanes
    )
    if fail_on_raise and not since:
        raise WarnbudgetError("--fail-on-raise needs --since REF, to find the budget to compare with.")
    project, day = open_project(budget, sources), today or date.today()
    path = project.require_budget().path
    inputs = choosing.choose_lanes(project, sources, configs)
    # These come first so that a mistake in them shows before the build is read, which can take hours.
    _require_a_comparison(options, inputs)
    changes = None if since is None else _changes(project, since)
    old = _read_baseline(baseline, inputs[0])
    remarks, moved, checked = list(_on_the_baseline(old)), MovedSources(project), []
    with read_lanes(project, inputs) as lanes:
        if old and len(lanes) > 1:
            raise WarnbudgetError("--baseline is of one lane, so it cannot go with several.")
        for lane, config in zip(lanes, configs_of(project, lanes), strict=True):
            current = moved.applied_to(config, lane.snapshot)
            with about_lane(lane.given, len(lanes) > 1):
                checked.append(_check_lane(project, lane, current, options, day, old, changes, remarks))
        remarks += folder_remarks(lanes)
    judged = [lane.verdict.budget.config for lane in checked]
    wants_every_lane = all_lanes or len(checked) > 1 or inputs[0].from_budget
    absent = (
        choosing.absent_lanes(project, judged, configs, not inputs[0].from_budget) if wants_every_lane else []
    )
    result = Check(
        lanes=tuple(checked),
        path=path,
        configs=project.configs,
        today=day,
        since=None if baseline else since,
        changes=changes,
        remarks=tuple(remarks),
        project=project,
        options=options,
        absent=tuple(absent),
        drifted=_drifted(project),
    )
    return _with_budget_changes(result, changes) if changes else result


def _check_lane(
    project: Project,
    lane: LaneWarnings,
    config: Budget,
    options: CheckOptions,
    today: date,
    baseline: Snapshot | None,
    changes: "Changes | None",
    remarks: list[str],
) -> LaneCheck:
    found = None
    if baseline or changes or lane.snapshot.new_sites:
        from warnbudget.project.warnings.new_sites import find_new_sites

        found = find_new_sites(project, lane, config, baseline, changes)
        remarks += [*_on_the_baseline(found.merge_base), *(() if options.fail_on_new else found.problems)]
    elif options.fail_on_new:
        raise WarnbudgetError(_NOTHING_TO_COMPARE)
    verdict = gate.judge(
        lane.snapshot,
        config,
        catalogue(),
        today,
        strict=options.strict,
        allow_incomplete=options.allow_incomplete,
        target=options.target,
        new_sites=found.new if found else None,
        fail_on_new=options.fail_on_new,
        problems=found.problems if found and options.fail_on_new else (),
        other_configs=project.configs,
    )
    _log_decisions(verdict)
    if lane.build and not found and any(result.cause == CODE for result in verdict.over):
        from warnbudget.project.warnings.new_sites import added_by_uncommitted_change

        return LaneCheck(lane.given, verdict, None, added_by_uncommitted_change(project, lane, config))
    return LaneCheck(lane.given, verdict, found)


_NOTHING_TO_COMPARE = "--fail-on-new needs --baseline OLD or --since REF."


def _require_a_comparison(options: CheckOptions, inputs: Sequence[Input]) -> None:
    """Only a snapshot from `survey --since` knows its new sites without either option."""
    may_be_snapshots = all(given.logs and not given.has_folder and "-" not in given.names for given in inputs)
    if options.fail_on_new and not (options.baseline or options.since or may_be_snapshots):
        raise WarnbudgetError(_NOTHING_TO_COMPARE)


def _with_budget_changes(result: Check, changes: "Changes") -> Check:
    """Compare the budget with the one at the merge base. A budget that the change adds loosens nothing."""
    from warnbudget.verdict.budget_diff.loosened import loosened, lowered

    current = result.project.require_budget()
    try:
        if not current.path.resolve().is_relative_to(changes.top):
            raise WarnbudgetError(f"{current.path} is outside the git checkout")
        content = changes.content_at_base(Path(os.path.abspath(current.path)))
        if content is None or content == current.data:
            return result
        old = document.parse(content, current.path).configs
    except WarnbudgetError as error:
        message = f"the budget cannot be compared with the one at the merge base: {error}"
        if result.options.fail_on_raise:
            raise IncompleteError(message) from error
        return replace(result, remarks=(*result.remarks, message))
    deleted_sources = partial(count_deleted_sources, result.project, changes.base)
    return replace(
        result,
        loosened=loosened(old, current.configs, catalogue(), changes.renames, deleted_sources),
        lowered=lowered(old, current.configs, changes.renames),
    )


def _drifted(project: Project) -> tuple[str, ...]:
    if not project.configs.shared.generate:
        return ()
    from warnbudget.project.suppressing.generated_files import drifted

    return drifted(project)


def _changes(project: Project, since: str) -> "Changes":
    from warnbudget.vcs import changes

    return changes.since(since, project.roots)


def _read_baseline(logs: Sequence[PathLike | Snapshot], like: Input) -> Snapshot | None:
    return replace(like, logs=logs, build=None, compiler=None, tee=None).read() if logs else None


def _on_the_baseline(old: Snapshot | None) -> Iterator[str]:
    for problem in Proof(old, Budget(), catalogue()).problems[:1] if old else ():
        yield f"the baseline is incomplete, so an old site may be called new: {problem}"


def _log_decisions(verdict: Verdict) -> None:
    counted = sum(len(result.sites) for result in verdict.flags)
    _log.debug("the config is %s", verdict.budget.config)
    _log.debug("%d of %d sites count, after `ignore` and --target", counted, len(verdict.snapshot.sites))
    _log.debug(
        "there is %s sign of a compiler other than the budget's", "a" if verdict.another_compiler else "no"
    )
    for result in verdict.flags:
        outcome = f"over by {result.excess}, cause {result.cause}" if result.overruns else "within budget"
        _log.debug("%s: %d sites, budget %d: %s", result.flag, len(result.sites), result.budget, outcome)
    policy = verdict.budget.avalanche
    limits = f"{policy.sites} sites or {policy.occurrences} lines"
    _log.debug("status %s; an avalanche is %s not caused by code", verdict.status, limits)
