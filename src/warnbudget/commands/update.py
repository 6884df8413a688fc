"""warnbudget update: lower a budget to today's counts, and raise what the user accepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget, GeneratedEntry
from warnbudget.budget.user_values import real_reason
from warnbudget.commands.check import judge
from warnbudget.model.flags import parse_flag
from warnbudget.model.shipped import catalogue
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.recording import codegen_patterns_of, gpu_targets_of, with_build
from warnbudget.project.project import Project
from warnbudget.project.suppressing.generated_files import drifted, remembering, save_budget
from warnbudget.project.warnings.inputs import Input, Source, open_project
from warnbudget.project.warnings.moved_sources import find_renames, without_deleted_units
from warnbudget.project.warnings.reading import (
    LaneWarnings,
    about_lane,
    configs_of,
    folder_remarks,
    read_lanes,
)
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import listing
from warnbudget.verdict import ratchet
from warnbudget.verdict.model import Verdict
from warnbudget.verdict.ratchet import Acceptance


@dataclass(frozen=True)
class Update:
    """A budget file before and after a command. `before` is None for a new file."""

    path: Path
    before: BudgetConfigs | None
    after: BudgetConfigs
    remarks: tuple[str, ...] = ()
    # The files of `generate` that were written again.
    generated: tuple[Path, ...] = ()
    # The configs that `init` wrote.
    made: tuple[str, ...] = ()
    # For `init`: a budgeted warning fails the build under -Werror, and no generated file lets it through.
    fails_werror: bool = False
    # For `update`: the project has a generated file that `generate` does not list, and it is now out of date.
    is_file_behind: bool = False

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
    configs: Sequence[str] = (),
    all_lanes: bool = False,
    accept_targets: bool = False,
    remember: bool = False,
) -> Update:
    """Update one lane for each source, or with no source each lane whose build folder is here.

    If any lane proves too little, nothing is written.
    """
    wanted = Acceptance(
        flags=tuple(map(parse_flag, accept)),
        everything=accept_all,
        new=accept_new,
        units=accept_units,
        off=tuple(map(parse_flag, accept_off)),
        lowering=lower,
        reason=reason,
        expires=expires,
        targets=accept_targets,
    )
    _require_a_reason(wanted)
    project = open_project(budget, sources)
    current, after = project.require_budget(), project.configs
    for name in drop_configs:
        after = after.without(name)
    remarks: list[str] = []
    renames: dict[str, str] = {}
    if not (drop_configs and all(Input.of(source).is_empty for source in sources)):
        remaining = replace(project, configs=after)
        inputs, renames = choosing.choose_lanes(remaining, sources, configs), find_renames(remaining)
        with read_lanes(remaining, inputs) as lanes:
            updater = _Updater(remaining, renames, wanted, remember)
            after, remarks = updater.update(lanes), updater.remarks
        absent = choosing.absent_lanes(remaining, updater.used, configs, not inputs[0].from_budget)
        if all_lanes:
            choosing.require_all(absent)
        if absent and inputs[0].from_budget:
            remarks.append(choosing.describe_absent(absent))
    written = save_budget(project, after, renames, dry_run=dry_run)
    generated = tuple(
        Path(project.as_typed(path)) for path in written if path != current.path and not dry_run
    )
    is_behind = not dry_run and after != project.configs and _has_forgotten_file(project, after)
    return Update(current.path, current.configs, after, tuple(remarks), generated, is_file_behind=is_behind)


def _has_forgotten_file(project: Project, after: BudgetConfigs) -> bool:
    file = project.generated_file()
    path = project.from_root(file.path)
    if file.is_remembered or path is None or not project.exists(path):
        return False
    entry = GeneratedEntry(path, file.format, file.demotes_budgeted)
    return path in drifted(replace(project, configs=remembering(after, entry)))


class _Updater:
    def __init__(self, project: Project, renames: dict[str, str], wanted: Acceptance, remember: bool) -> None:
        self._project, self._renames, self._wanted, self._remember = project, renames, wanted, remember
        self.remarks: list[str] = []
        # The names of the configs that had an input.
        self.used: list[str] = []

    def update(self, lanes: Sequence[LaneWarnings]) -> BudgetConfigs:
        after = self._project.configs
        for lane in filter(self._needs_a_new_config, lanes):
            after = after.with_config(self._first_config(lane, after))
        known = [lane for lane in lanes if not self._needs_a_new_config(lane)]
        configs = configs_of(self._project, known)
        self.used = [config.config for config in configs]
        verdicts = [self._judge(lane, config) for lane, config in zip(known, configs, strict=True)]
        for lane, verdict, flags in zip(known, verdicts, _to_accept(self._wanted, verdicts), strict=True):
            accept = replace(self._wanted, flags=flags, compiler=bool(lane.given.compiler))
            if lane.build and lane.build.is_another_kind and not self._remember:
                accept = replace(accept, lowering=False)
            with about_lane(lane.given, len(lanes) > 1):
                config, said = self._updated_config(lane, verdict, accept, after)
            after = after.with_config(config)
            prefix = f"{config.config}: " if len(lanes) > 1 else ""
            self.remarks += [prefix + remark for remark in (*lane.snapshot.remarks, *said)]
        self.remarks += () if self._remember else folder_remarks(lanes)
        return after

    def _judge(self, lane: LaneWarnings, config: Budget) -> Verdict:
        config = without_deleted_units(self._project, ratchet.renamed(config, self._renames), lane.snapshot)
        if self._wanted.targets and config.gpu_targets:
            config = replace(config, gpu_targets=gpu_targets_of(lane.snapshot))
        return judge(lane.snapshot, config)

    def _needs_a_new_config(self, lane: LaneWarnings) -> bool:
        """With --accept-new, a compiler that no config fits gets a config of its own."""
        configs, compiler = self._project.configs, lane.snapshot.compiler
        is_unknown = compiler is not None and not lane.given.config and not configs.fitting(compiler)
        return self._wanted.new and configs.version > 1 and is_unknown

    def _first_config(self, lane: LaneWarnings, configs: BudgetConfigs) -> Budget:
        assert lane.snapshot.compiler is not None
        shared = replace(configs.shared, config=configs.name_for(lane.snapshot.compiler))
        first = ratchet.first_budget(lane.snapshot, shared, catalogue(), per_file=False, per_target=False)
        flags = {
            flag: replace(allowance, reason=self._wanted.reason, expires=self._wanted.expires)
            for flag, allowance in first.flags.items()
        }
        self.remarks += lane.snapshot.remarks
        first = replace(first, flags=flags)
        return with_build(first, lane) if any(config.build for config in configs) else first

    def _updated_config(
        self, lane: LaneWarnings, verdict: Verdict, accept: Acceptance, configs: BudgetConfigs
    ) -> tuple[Budget, list[str]]:
        assert verdict.proof is not None
        old = verdict.budget
        new, remarks = ratchet.updated(verdict, verdict.proof, accept)
        if self._remember:
            new = _remembering(new, lane)
        elif new.compiler != old.compiler and verdict.another_compiler:
            new = with_new_compiler(new, lane)
        elif lane.build and not old.build:
            remarks += _on_remembering(new, lane, len(configs) > 1)
        if _back_end_numbers(new) != _back_end_numbers(old) and (
            lane.build or not lane.snapshot.lists_every_unit
        ):
            new = replace(new, codegen_for=codegen_patterns_of(lane))
        if new.gpu_targets and new.flags != old.flags:
            # These numbers hold for every target of this build, so a later build needs them all.
            new = replace(new, gpu_targets=tuple(sorted({*new.gpu_targets, *gpu_targets_of(lane.snapshot)})))
        if not (old.compiler and new.compiler) or new.compiler.name == old.compiler.name:
            return new, remarks
        if accept.new and configs.version > 1 and not old.compiler.is_vague:
            flags = {flag: allowance for flag, allowance in new.flags.items() if allowance.total}
            name = configs.name_for(new.compiler, after=old)
            # A log says nothing of a folder, and the old lane's folder has the old compiler.
            new = new if lane.build else replace(new, build=None, executable=None, env={})
            return replace(new, config=name, flags=flags), remarks
        return new, [*remarks, *_on_moving(old, new)]


def with_new_compiler(config: Budget, lane: LaneWarnings) -> Budget:
    """The config after it moved to the lane's compiler. One that names no folder gets no new key."""
    if config.build and lane.build:
        return replace(with_build(config, lane), gpu_targets=config.gpu_targets)
    version = lane.snapshot.compiler_version if config.compiler_version else None
    return replace(config, compiler_version=version, executable=None)


def _back_end_numbers(config: Budget) -> dict[str, int]:
    return {
        flag: allowance.total for flag, allowance in config.flags.items() if catalogue().needs_codegen(flag)
    }


def _require_a_reason(wanted: Acceptance) -> None:
    raises = bool(wanted.flags or wanted.everything or wanted.new)
    if wanted.expires and not raises:
        raise WarnbudgetError("--expires goes with --accept, --accept-all or --accept-new.")
    if wanted.reason:
        real_reason(wanted.reason)
    if raises and not wanted.reason:
        raise WarnbudgetError("--accept, --accept-all and --accept-new need --reason TEXT.")


def _to_accept(wanted: Acceptance, verdicts: Sequence[Verdict]) -> list[tuple[str, ...]]:
    """For each lane, the flags of --accept that apply to it."""
    if len(verdicts) == 1:
        return [wanted.flags]
    accepted: list[list[str]] = [[] for _ in verdicts]
    for flag in wanted.flags:
        over = [any(result.flag == flag for result in verdict.over) for verdict in verdicts]
        # If no lane is over, the user wants a new reason or date on each lane that has the flag.
        applies = over if any(over) else [flag in verdict.snapshot.by_flag() for verdict in verdicts]
        if not any(applies):
            raise WarnbudgetError(f"--accept {flag}: it is in no lane's input.")
        for flags, is_for_this_lane in zip(accepted, applies, strict=True):
            if is_for_this_lane:
                flags.append(flag)
    return list(map(tuple, accepted))


def _remembering(config: Budget, lane: LaneWarnings) -> Budget:
    if lane.build is None:
        raise WarnbudgetError("--remember records a build folder, so it needs -p BUILD.")
    recorded = with_build(config, lane)
    if recorded.build is None:
        root = lane.build.project.root
        raise WarnbudgetError(f"--remember: {lane.build.build.path} is outside the project's root, {root}.")
    return replace(recorded, gpu_targets=config.gpu_targets or recorded.gpu_targets)


def _on_remembering(config: Budget, lane: LaneWarnings, has_several: bool) -> Iterator[str]:
    if lane.build and with_build(config, lane).build:
        yield (
            f"add --remember to record {lane.build.build.path} as the `build` of "
            f"{config.config if has_several else 'the budget'}. check, update and fix then need no -p"
        )


def _on_moving(old: Budget, new: Budget) -> Iterator[str]:
    silent = [flag for flag, allowance in old.flags.items() if allowance.total and not new.flags[flag].total]
    if silent and old.compiler and new.compiler:
        yield (
            f"{new.compiler.name} no longer prints {listing(silent)}. If you still build with "
            f"{old.compiler.name}, undo this and run `warnbudget init --config {new.compiler.name}`"
        )
