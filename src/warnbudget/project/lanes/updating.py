"""Giving each lane's config today's counts, and recording what they were taken on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.model.shipped import catalogue
from warnbudget.project.lanes.recording import codegen_patterns_of, gpu_targets_of, with_build
from warnbudget.project.project import Project
from warnbudget.project.warnings.moved_sources import MovedSources
from warnbudget.project.warnings.reading import (
    LaneWarnings,
    about_lane,
    configs_of,
    folder_remarks,
)
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import listing
from warnbudget.suppressions.uncounted import IN_IGNORED_PATHS, only_in_ignored_paths, with_demoted
from warnbudget.verdict import ratchet
from warnbudget.verdict.judge import judge
from warnbudget.verdict.model import Verdict
from warnbudget.verdict.ratchet import Acceptance


class LaneUpdater:
    def __init__(self, project: Project, moved: MovedSources, wanted: Acceptance, remember: bool) -> None:
        self._project, self._moved, self._wanted, self._remember = project, moved, wanted, remember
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
        return self._with_ignored_sites_demoted(after, lanes)

    def _with_ignored_sites_demoted(
        self, after: BudgetConfigs, lanes: Sequence[LaneWarnings]
    ) -> BudgetConfigs:
        """A flag that is down to 0 leaves the generated file, so its ignored sites would fail -Werror."""
        ignored = only_in_ignored_paths(after, (lane.snapshot for lane in lanes))
        paid_off = sorted(ignored.intersection(self._project.configs.debt).difference(after.shared.suppress))
        if not (paid_off and self._project.generated_file().demotes_budgeted):
            return after
        self.remarks.append(
            f"{listing(paid_off)}: down to 0 but still printed in ignored paths, so a `demote` entry keeps "
            "-Werror from failing there"
        )
        return with_demoted(after, dict.fromkeys(paid_off, IN_IGNORED_PATHS))

    def _judge(self, lane: LaneWarnings, config: Budget) -> Verdict:
        config = self._moved.applied_to(config, lane.snapshot)
        if self._wanted.targets and config.gpu_targets:
            config = replace(config, gpu_targets=gpu_targets_of(lane.snapshot))
        return judge(lane.snapshot, config, catalogue(), date.today())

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
        old = verdict.budget
        new, remarks = ratchet.updated(verdict, accept)
        if self._remember:
            new = _with_folder_recorded(new, lane)
        elif new.compiler != old.compiler and verdict.another_compiler:
            new = with_new_compiler(new, lane)
        elif lane.build and not old.build:
            remarks += _advice_to_remember(new, lane, len(configs) > 1)
        # A survey's snapshot does not say which of its sources generated code.
        is_saved_survey = lane.snapshot.lists_every_unit and not lane.build
        if _back_end_numbers(new) != _back_end_numbers(old) and not is_saved_survey:
            new = replace(new, codegen_for=codegen_patterns_of(lane))
        if new.gpu_targets and new.flags != old.flags:
            # These numbers hold for every target of this build, so a later build needs them all.
            new = replace(new, gpu_targets=tuple(sorted({*new.gpu_targets, *gpu_targets_of(lane.snapshot)})))
        if not (old.compiler and new.compiler) or new.compiler.name == old.compiler.name:
            return new, remarks
        if accept.new and configs.version > 1 and not old.compiler.is_vague:
            # The old config stays for those who still use the old compiler, and the new one is added.
            flags = {flag: allowance for flag, allowance in new.flags.items() if allowance.total}
            name = configs.name_for(new.compiler, after=old)
            # A log says nothing of a folder, and the old lane's folder has the old compiler.
            new = new if lane.build else replace(new, build=None, executable=None, env={})
            return replace(new, config=name, flags=flags), remarks
        return new, [*remarks, *_advice_to_keep_old_compiler(old, new)]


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


def _with_folder_recorded(config: Budget, lane: LaneWarnings) -> Budget:
    if lane.build is None:
        raise WarnbudgetError("--remember records a build folder, so it needs -p BUILD.")
    recorded = with_build(config, lane)
    if recorded.build is None:
        root = lane.build.project.root
        raise WarnbudgetError(f"--remember: {lane.build.build.path} is outside the project's root, {root}.")
    return replace(recorded, gpu_targets=config.gpu_targets or recorded.gpu_targets)


def _advice_to_remember(config: Budget, lane: LaneWarnings, has_several: bool) -> Iterator[str]:
    if lane.build and with_build(config, lane).build:
        yield (
            f"add --remember to record {lane.build.build.path} as the `build` of "
            f"{config.config if has_several else 'the budget'}. check, update and fix then need no -p"
        )


def _advice_to_keep_old_compiler(old: Budget, new: Budget) -> Iterator[str]:
    silent = [flag for flag, allowance in old.flags.items() if allowance.total and not new.flags[flag].total]
    if silent and old.compiler and new.compiler:
        yield (
            f"{new.compiler.name} no longer prints {listing(silent)}. If you still build with "
            f"{old.compiler.name}, undo this and run `warnbudget init --config {new.compiler.name}`"
        )
