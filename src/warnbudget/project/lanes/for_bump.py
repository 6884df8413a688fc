"""Which lanes a bump moves, and the compilers that each one moves from and to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import is_hipcc
from warnbudget.model.compiler import Compiler
from warnbudget.project.lanes.build_lane import BuildLane, is_newer, open_build
from warnbudget.project.lanes.choosing import (
    AbsentLane,
    absent_lanes,
    configs_naming,
    describe_absent,
    input_for,
)
from warnbudget.project.lanes.installed_compilers import find_installed
from warnbudget.project.warnings.inputs import Input
from warnbudget.support.errors import WarnbudgetError


@dataclass(frozen=True)
class Move:
    config: Budget
    new: BuildLane
    # The same build on the config's compiler. None if that compiler is no longer on this machine.
    old: BuildLane | None


def choose_moves(
    executable: str | None, here: Sequence[BuildLane], configs: Sequence[str], add: bool
) -> tuple[list[Move], list[AbsentLane]]:
    """The lanes to move, and those that should move too but are not here. `configs` are those of --config."""
    if executable:
        were_named = bool(configs) or not here[0].given.from_budget
        moves, wanted = _moves_to(executable, here, were_named)
        absent = absent_besides(here, wanted) if wanted else []
        if absent and not moves:
            raise WarnbudgetError(f"{describe_absent(absent)}. No other lane has a compiler to move.")
    else:
        moves, absent = _moves_in_place(here), absent_besides(here, configs)
    for move in moves:
        if move.new.is_another_kind and not add:
            raise WarnbudgetError(
                f"{move.new.build.path} is built with other options than {move.config.build}, so its counts "
                "cannot replace that folder's. --add gives it a lane of its own."
            )
    return moves, absent


def absent_besides(here: Sequence[BuildLane], wanted: Sequence[str]) -> list[AbsentLane]:
    """The configs of `wanted`, or of the whole budget, that none of these lanes is for."""
    return absent_lanes(here[0].project, [lane.config.config for lane in here if lane.config], wanted)


def _moves_to(executable: str, lanes: Sequence[BuildLane], were_named: bool) -> tuple[list[Move], list[str]]:
    """The lanes that have the newest older release of this compiler, and the configs of that release.

    If the user named the lanes, each of them moves.
    """
    moves = [_move(lane, _with_executable(lane, executable)) for lane in lanes]
    target, configs = moves[0].new.compiler, lanes[0].project.configs
    related = [
        config
        for config in configs
        if config.compiler is None or target.is_same_or_newer_than(config.compiler)
    ]
    for move in moves if were_named else ():
        if move.config not in related:
            raise WarnbudgetError(_not_a_bump(target, [move.config]))
    if not related:
        raise WarnbudgetError(_not_a_bump(target, list(configs)))
    done = [move for move in moves if move.config in related and not _is_another_compiler(move)]
    open_moves = [move for move in moves if move.config in related and move not in done]
    if were_named:
        return open_moves, [move.config.config for move in open_moves]
    # A lane that is built like one that already has the new compiler keeps its old compiler on purpose.
    kept = [move for move in open_moves if any(move.new.kind == other.new.kind for other in done)]
    # A new hipcc is for the lanes that use hipcc, and a new clang is for the others, if there are any.
    if any(move.new.uses_hipcc == is_hipcc(executable) for move in open_moves):
        kept += [move for move in open_moves if move.new.uses_hipcc != is_hipcc(executable)]
    staying = [move.config for move in (*done, *kept)]
    here = [move.config for move in moves]
    older = [
        config
        for config in related
        if config not in staying and (config in here or is_newer(target, config.compiler))
    ]
    newest = max(map(_release, older), default=0)
    wanted = [config for config in older if _release(config) == newest]
    return [move for move in moves if move.config in wanted], [config.config for config in wanted]


def _moves_in_place(lanes: Sequence[BuildLane]) -> list[Move]:
    """The lanes whose folders now have another compiler than their configs, as after a ROCm upgrade."""
    moves = []
    for lane in lanes:
        config = _config_of(lane)
        is_only_lane_of_folder = len(configs_naming(lane.project, lane.build.database_file)) <= 1
        has_outgrown = is_only_lane_of_folder and is_newer(lane.folder_compiler, config.compiler)
        move = _move(lane, lane.with_compiler(None) if has_outgrown else lane)
        if _is_another_compiler(move) and not is_newer(config.compiler, move.new.compiler):
            moves.append(move)
    return moves


def folder_with_old_compiler(move: Move, moved: Budget) -> str | None:
    """The config's folder as the user would type it, if it must still be configured for the new compiler."""
    project, own = move.new.project, move.new
    if project.build_folder(moved) is None:
        return None
    if not own.is_own_folder and move.config.build:
        own = open_build(project, own.session, input_for(project, move.config, Input(project=project)))
    is_behind = moved.executable is not None or is_newer(moved.compiler, own.folder_compiler)
    return str(own.build.path) if is_behind else None


def as_added_lane(move: Move, moved: Budget, configs: BudgetConfigs) -> Budget:
    """For --add: the moved config under a name of its own, so that the old config can stay."""
    old, compiler = move.config, move.new.compiler
    for other in configs:
        is_same_lane = moved.build and other.build == moved.build and other.config != old.config
        if is_same_lane and other.compiler and not other.compiler.differs_from(compiler):
            raise WarnbudgetError(
                f"--add: the budget already has the config {other.config} for {compiler.name} in "
                f"{other.build}. Leave --add out to move it."
            )
    shares_folder = moved.build is not None and moved.build == old.build
    if shares_folder and moved.executable is None:
        raise WarnbudgetError(
            f"--add: {old.build} is already configured for {compiler.name}, so {old.config} would be left "
            "without a build. Configure a second folder for the new compiler, and name it with -p."
        )
    flags = {flag: allowance for flag, allowance in moved.flags.items() if allowance.total}
    return replace(moved, config=configs.name_for(compiler, old, shares_folder), flags=flags)


def _with_executable(lane: BuildLane, executable: str) -> BuildLane:
    return replace(lane.with_compiler(executable), given=replace(lane.given, compiler=executable))


def _move(lane: BuildLane, new: BuildLane) -> Move:
    config = _config_of(lane)
    return Move(config, new, _on_the_old_compiler(lane, new, config))


def _on_the_old_compiler(lane: BuildLane, new: BuildLane, config: Budget) -> BuildLane | None:
    """The lane on the config's compiler: its `executable`, the folder's own, or one on PATH."""
    if config.compiler is None:
        return None
    candidates = [lane, lane.with_compiler(None)] if lane.folder_compiler else [lane]
    for candidate in candidates:
        is_the_new_one = (candidate.compiler, candidate.compiler_version) == (
            new.compiler,
            new.compiler_version,
        )
        if candidate.compiler.name == config.compiler.name and not is_the_new_one:
            return candidate
    if config.compiler.name == new.compiler.name:
        return None
    installed = find_installed(config.compiler, lane.session.compiler, lane.uses_hipcc)
    return lane.with_compiler(installed) if installed else None


def _is_another_compiler(move: Move) -> bool:
    old, version = move.config.compiler, move.config.compiler_version
    if old is None or old.is_vague or old.differs_from(move.new.compiler):
        return True
    return version is not None and version != move.new.compiler_version


def _config_of(lane: BuildLane) -> Budget:
    if lane.config is None:
        choices = lane.project.configs.choices
        raise WarnbudgetError(f"no config is clearly for {lane.build.path}. Pass --config NAME. {choices}")
    return lane.config


def _not_a_bump(target: Compiler, configs: Sequence[Budget]) -> str:
    found = ", ".join(f"{config.config} has {config.compiler.name}" for config in configs if config.compiler)
    return (
        f"{target.name} is not a newer release of a lane's compiler: {found}. To give it a lane of its own, "
        "run `warnbudget init -p BUILD --compiler EXE --config NAME`."
    )


def _release(config: Budget) -> int:
    return (config.compiler.version or 0) if config.compiler else 0
