"""warnbudget init: write a first budget, or add lanes to one."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import document, emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEFAULT_CONFIG, Budget
from warnbudget.model.flags import is_flag
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_update import Update
from warnbudget.project.lanes.recording import with_build
from warnbudget.project.project import Project
from warnbudget.project.root import find_roots, new_budget_path
from warnbudget.project.suppressing.generated_files import save_budget
from warnbudget.project.warnings.inputs import Input, Source
from warnbudget.project.warnings.reading import LaneWarnings, about_lane, read_lanes
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, is_absolute
from warnbudget.verdict.ratchet import first_budget


def init(
    source: "Source | Sequence[Source]",
    budget: PathLike | None = None,
    *,
    per_file: bool = False,
    per_target: bool = False,
    ignore: Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
) -> Update:
    """Take today's counts as the budget. A list of sources gives a lane for each.

    An input with a `config` is added to a budget that exists.
    """
    sources = [source] if isinstance(source, str) or not isinstance(source, Sequence) else source
    inputs = _named([Input.of(one) for one in sources])
    path, roots = new_budget_path(budget), inputs[0].roots
    if os.path.lexists(path) and not dry_run and _extends(path, inputs, force):
        project = Project.open(path, roots)
        _require_room(project, inputs, ignore, force)
    else:
        project = Project(find_roots(roots, path), None, BudgetConfigs.of(Budget(ignore=tuple(ignore))))
    before = project.budget.configs if project.budget else None
    after, remarks = before or BudgetConfigs({}), []
    with read_lanes(project, [replace(given, project=project) for given in inputs]) as lanes:
        for lane in lanes:
            with about_lane(lane.given, len(lanes) > 1):
                config = _first_config(project, lane, per_file, per_target, is_alone=len(lanes) == 1)
            after = after.with_config(config)
            remarks += [*lane.snapshot.remarks, *_advice(config, lane.snapshot, per_file)]
    fails_werror = not any(entry.demote_budgeted for entry in after.shared.generate) and any(
        lane.snapshot.makes_fatal(flag) for lane in lanes for flag in filter(is_flag, after.debt)
    )
    if fails_werror:
        remarks.append(
            "these warnings fail a build under its -Werror; `suppress --demote-budgeted` lets them through"
        )
    made = tuple(lane.given.config or DEFAULT_CONFIG for lane in lanes)
    if project.budget:
        save_budget(project, after)
    else:
        text = emit.new_file(after).encode()
        document.parse(text, path)  # Never write what `check` would refuse.
        if not dry_run:
            _write_new_budget(path, text, force)
    return Update(
        path,
        before,
        after,
        (*dict.fromkeys(remarks), *_on_choosing(before, after)),
        made=made,
        fails_werror=fails_werror,
    )


def _write_new_budget(path: Path, text: bytes, force: bool) -> None:
    if force or files.is_stream(path):
        files.write_whole(path, text)
    else:  # This refuses a budget that someone made while the build was read.
        files.write_all([files.FileUpdate(path, text, old=None)])


def _named(inputs: list[Input]) -> list[Input]:
    """Of several build folders, one that has no config is named after itself: `build/debug` is `debug`."""
    if not inputs or any(given.is_empty for given in inputs):
        raise WarnbudgetError("no log and no build folder was given.")
    if len(inputs) == 1:
        return inputs
    named = [given if given.config else replace(given, config=_name_of_folder(given)) for given in inputs]
    if len({given.config for given in named} - {None}) < len(named):
        raise WarnbudgetError(
            "each of several lanes needs a name of its own. Give each as --lane NAME=INPUT."
        )
    return named


def _name_of_folder(given: Input) -> str | None:
    if given.build is None:
        return None
    name = re.sub(r"^_?build[-_.]", "", Path(given.build.home).name)
    return re.sub(r"[^A-Za-z0-9_.+-]+", "-", name).lstrip("_.+-")[:64] or None


def _first_config(
    project: Project, lane: LaneWarnings, per_file: bool, per_target: bool, is_alone: bool
) -> Budget:
    name = lane.given.config or DEFAULT_CONFIG
    shared = replace(project.configs.shared, config=name)
    config = first_budget(lane.snapshot, shared, catalogue(), per_file, per_target)
    if project.budget or not is_alone:
        # Even the family alone lets a later input find its config.
        config = replace(config, compiler=lane.snapshot.main_compiler)
    if replaced := project.configs.configs.get(name):
        config = replace(config, build=replaced.build, executable=replaced.executable, env=replaced.env)
    return with_build(config, lane)


def _extends(path: Path, inputs: Sequence[Input], force: bool) -> bool:
    """Whether the inputs are added to the budget that exists. Otherwise the whole file is replaced."""
    if inputs[0].config is not None:
        return True
    if not (force or files.is_stream(path)):
        raise WarnbudgetError(
            f"{path} exists. `warnbudget update` lowers it, --config NAME adds a lane to it, "
            "and --force replaces it."
        )
    if force and len(configs := _configs_if_readable(path)) > 1:
        raise WarnbudgetError(f"--force would drop every lane. Pass --config NAME. {configs.choices}")
    return False


def _require_room(project: Project, inputs: Sequence[Input], ignore: Sequence[str], force: bool) -> None:
    path, configs = project.budget_path, project.configs
    for given in inputs:
        if given.config in configs.configs and not force:
            raise WarnbudgetError(
                f"{path} has the config {given.config}. `warnbudget update` lowers it, and --force replaces "
                f"it. {configs.choices}"
            )
    if set(ignore) - set(configs.shared.ignore):
        raise WarnbudgetError(f"--ignore would change every config of {path}. Add it to `ignore:` there.")


def _configs_if_readable(path: Path) -> BudgetConfigs:
    try:
        return document.load(path).configs if path.is_file() else BudgetConfigs({})
    except WarnbudgetError:
        return BudgetConfigs({})


def _advice(budget: Budget, snapshot: Snapshot, per_file: bool) -> Iterator[str]:
    if catalogue().flags_of(budget.compiler) is None:
        named = snapshot.compiler
        lack = f"the flags of {named.name} are not catalogued" if named else "the log names no compiler"
        yield (
            f"{lack}. The budget gates all the same; with --compiler EXE it could also tell a new "
            "compiler's flags from new warnings in your code"
        )
    if budget.units is None:
        yield "the log does not show which files were compiled, so a partial build will not be noticed"
    if snapshot.syntax_only and not budget.codegen_for:
        yield "back-end warnings such as -Wpass-failed are not counted without --codegen"
    if per_file and any(is_absolute(site.path or "") for site in budget.counted(snapshot.sites)):
        yield "some paths are absolute and will not match in another checkout; pass --root"


def _on_choosing(before: BudgetConfigs | None, after: BudgetConfigs) -> Iterator[str]:
    unclear = [
        config.config for config in after if not config.build and after.fitting(config.compiler) != [config]
    ]
    if len(after) > 1 and unclear:
        yield f"the compiler alone does not choose {' or '.join(unclear)}, so pass --config NAME there"
    elif before and len(before) == 1 < len(after):
        yield f"a log that does not show its compiler now needs --config {before.choose().config}"
