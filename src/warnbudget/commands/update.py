"""Lowering a budget to today's counts, and raising what the user accepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.commands.check import judge
from warnbudget.model.flags import typed
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_file import open_budget
from warnbudget.project.inputs import Input, Source
from warnbudget.project.lanes import about_lane, lane_inputs, renames
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.verdict import ratchet
from warnbudget.verdict.ratchet import Acceptance


@dataclass(frozen=True)
class Update:
    """A budget file before and after a job. `before` is None for a new file."""

    path: Path
    before: BudgetConfigs | None
    after: BudgetConfigs
    remarks: tuple[str, ...] = ()

    @property
    def changed(self) -> bool:
        return self.after != self.before


def update(
    *sources: Source,
    budget: PathLike | None = None,
    accept: Sequence[str] = (),
    accept_all: bool = False,
    accept_new: bool = False,
    accept_units: bool = False,
    accept_off: Sequence[str] = (),
    lower: bool = True,
    reason: str | None = None,
    expires: date | None = None,
    drop_configs: Sequence[str] = (),
    dry_run: bool = False,
) -> Update:
    """Update one lane for each source. If any of them proves too little, nothing is written."""
    raises = bool(accept or accept_all or accept_new)
    if expires and not raises:
        raise WarnbudgetError("--expires goes with --accept, --accept-all or --accept-new.")
    if raises and not reason:
        raise WarnbudgetError("--accept, --accept-all and --accept-new need --reason TEXT.")
    current = open_budget(budget)
    lanes = current.lanes
    for name in drop_configs:
        lanes = lanes.without(name)
    remarks: list[str] = []
    inputs = lane_inputs(sources, lanes)
    moved = renames(lanes, inputs[0], current.path) if inputs else {}
    wanted = Acceptance(
        tuple(map(typed, accept)),
        accept_all,
        accept_new,
        accept_units,
        tuple(map(typed, accept_off)),
        lower,
        reason,
        expires,
    )
    unmatched = set(wanted.flags)
    for given in inputs:
        snapshot = given.read(lanes)
        here = replace(wanted, compiler=bool(given.compiler))
        if len(inputs) > 1:  # A flag need not warn on every lane.
            here = replace(here, flags=tuple(snapshot.by_flag().keys() & wanted.flags))
        unmatched -= set(here.flags)
        with about_lane(given, len(inputs) > 1):
            lane, said = _updated(given, snapshot, lanes, moved, here)
        lanes = lanes.having(lane)
        remarks += [f"{lane.config}: " * (len(sources) > 1) + each for each in (*snapshot.remarks, *said)]
    if unmatched:
        raise WarnbudgetError(f"--accept {min(unmatched)}: it is in no lane's input.")
    if dry_run:
        edit.edited(current, lanes, catalogue(), moved)
    else:
        edit.save(current, lanes, catalogue(), moved)
    return Update(current.path, current.lanes, lanes, tuple(remarks))


def _updated(
    given: Input, snapshot: Snapshot, lanes: BudgetConfigs, moved: dict[str, str], accept: Acceptance
) -> tuple[Budget, list[str]]:
    compiler = snapshot.compiler
    adds_lanes = accept.new and compiler is not None and lanes.version > 1
    if compiler and adds_lanes and not given.config and not lanes.fitting(compiler):
        shared = replace(lanes.shared, config=lanes.name_for(compiler))
        first = ratchet.first_budget(snapshot, shared, catalogue(), per_file=False, per_target=False)
        flags = {flag: _with_reason(each, accept) for flag, each in first.flags.items()}
        return replace(first, flags=flags), []
    old = ratchet.renamed(lanes.choose(given.config, snapshot.main_compiler), moved)
    verdict = judge(snapshot, old)
    assert verdict.proof is not None
    new, remarks = ratchet.updated(verdict, verdict.proof, accept)
    if not (old.compiler and new.compiler) or new.compiler.name == old.compiler.name:
        return new, remarks
    if adds_lanes and not old.compiler.is_vague:
        flags = {flag: allowance for flag, allowance in new.flags.items() if allowance.total}
        return replace(new, config=lanes.name_for(new.compiler, after=old), flags=flags), remarks
    return new, [*remarks, *_on_moving(old, new)]


def _with_reason(allowance: Allowance, accept: Acceptance) -> Allowance:
    return replace(allowance, reason=accept.reason, expires=accept.expires)


def _on_moving(old: Budget, new: Budget) -> Iterator[str]:
    silent = [flag for flag, each in old.flags.items() if each.total and not new.flags[flag].total]
    if silent and old.compiler and new.compiler:
        yield (
            f"{new.compiler.name} no longer prints {listing(silent)}. If you still build with "
            f"{old.compiler.name}, undo this and run `warnbudget init --config {new.compiler.name}`"
        )
