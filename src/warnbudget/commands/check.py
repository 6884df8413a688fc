"""The gate, for one lane or several."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_file import open_budget
from warnbudget.project.inputs import Input, Source
from warnbudget.project.lanes import about_lane, lane_inputs, renames
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.verdict import judge as gate
from warnbudget.verdict.model import SEVERITY, Verdict
from warnbudget.verdict.proof import vouch
from warnbudget.verdict.ratchet import renamed

if TYPE_CHECKING:
    from warnbudget.project.new_sites import NewSites
    from warnbudget.vcs.changes import Changes

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LaneCheck:
    given: Input
    verdict: Verdict
    novelty: "NewSites | None" = None


@dataclass(frozen=True)
class Check:
    lanes: tuple[LaneCheck, ...]
    path: Path
    configs: BudgetConfigs
    today: date
    # The git ref that new sites were found from, when there was no baseline.
    since: str | None = None
    changes: "Changes | None" = None
    remarks: tuple[str, ...] = ()

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {lane.verdict.budget.config: lane.verdict for lane in self.lanes}

    @property
    def status(self) -> str:
        """The worst of the lanes."""
        return max((lane.verdict.status for lane in self.lanes), key=SEVERITY.index)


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
) -> Check:
    """Judge one lane for each source."""
    if fail_on_new and not (baseline or since):
        raise WarnbudgetError("--fail-on-new needs --baseline OLD or --since REF.")
    if baseline and len(sources) > 1:
        raise WarnbudgetError("--baseline is of one lane, so it cannot go with several.")
    current, day = open_budget(budget), today or date.today()
    inputs = lane_inputs(sources, current.lanes)
    if not inputs:
        raise WarnbudgetError("no log was given.")
    # These come first so that a mistake in them shows before the build is read, which can take hours.
    changes = None if since is None else _changes(since, inputs[0])
    old = replace(inputs[0], logs=baseline, build=None, compiler=None, tee=None).read() if baseline else None
    remarks = list(_on_the_baseline(old))
    moved = renames(current.lanes, inputs[0], current.path)
    checked = []
    for given in inputs:
        with about_lane(given, len(inputs) > 1):
            snapshot, before = given.read_since(None if baseline else changes, current.lanes)
            lane = renamed(current.lanes.choose(given.config, snapshot.main_compiler), moved)
            novelty = _novelty(snapshot, old or before, None if old else changes, lane, given)
            problems = novelty.problems if novelty else ()
            verdict = gate.judge(
                snapshot,
                lane,
                catalogue(),
                day,
                strict=strict,
                allow_incomplete=allow_incomplete,
                target=target,
                new_sites=novelty.new if novelty else None,
                fail_on_new=fail_on_new,
                problems=problems if fail_on_new else (),
            )
        remarks += [*_on_the_baseline(before), *(() if fail_on_new else problems)]
        checked.append(LaneCheck(given, verdict, novelty))
        _explain(verdict)
    left_out = current.lanes.configs.keys() - {given.config for given in inputs}
    if len(inputs) > 1 and left_out:
        remarks.append(f"not judged, as no input was given: {listing(sorted(left_out))}")
    return Check(
        tuple(checked), current.path, current.lanes, day, None if baseline else since, changes, tuple(remarks)
    )


def _changes(since: str, given: Input) -> "Changes":
    from warnbudget.vcs import changes

    return changes.since(since, Path.cwd(), given.known_roots)


def _novelty(
    snapshot: Snapshot, old: Snapshot | None, changes: "Changes | None", budget: Budget, given: Input
) -> "NewSites | None":
    if old or changes:
        from warnbudget.project import new_sites as novelty

        proof = vouch(snapshot, budget, catalogue())
        if old:
            return novelty.against(old, proof, given, changes)
        if changes:
            return novelty.on_changed_lines(changes, proof, given)
    return None


def _on_the_baseline(old: Snapshot | None) -> Iterator[str]:
    for problem in vouch(old, Budget(), catalogue()).problems[:1] if old else ():
        yield f"the baseline is incomplete, so an old site may be called new: {problem}"


def _explain(verdict: Verdict) -> None:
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
