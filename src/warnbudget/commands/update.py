"""warnbudget update: lower a budget to today's counts, and raise what the user accepts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from warnbudget.budget.user_values import real_reason
from warnbudget.model.flags import parse_flag
from warnbudget.project.budget_update import Update
from warnbudget.project.lanes import choosing
from warnbudget.project.lanes.updating import LaneUpdater
from warnbudget.project.suppressing.generated_files import has_stale_unlisted_file, save_budget
from warnbudget.project.warnings.inputs import Input, Source, open_project
from warnbudget.project.warnings.moved_sources import MovedSources
from warnbudget.project.warnings.reading import (
    read_lanes,
)
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.verdict.ratchet import Acceptance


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
    after = project.require_budget().configs
    for name in drop_configs:
        after = after.without(name)
    remarks: list[str] = []
    renames: dict[str, str] = {}
    if not (drop_configs and all(Input.of(source).is_empty for source in sources)):
        remaining = replace(project, configs=after)
        inputs, moved = choosing.choose_lanes(remaining, sources, configs), MovedSources(remaining)
        with read_lanes(remaining, inputs) as lanes:
            updater = LaneUpdater(remaining, moved, wanted, remember)
            after, remarks, renames = updater.update(lanes), updater.remarks, moved.renames
        absent = choosing.absent_lanes(remaining, updater.used, configs, not inputs[0].from_budget)
        if all_lanes:
            choosing.require_all(absent)
        if absent and inputs[0].from_budget:
            remarks.append(choosing.describe_absent(absent))
    saved = save_budget(project, after, renames, dry_run=dry_run)
    is_stale = not dry_run and after != project.configs and has_stale_unlisted_file(project, after)
    generated = () if dry_run else saved.generated
    return replace(saved, remarks=tuple(remarks), generated=generated, is_file_behind=is_stale)


def _require_a_reason(wanted: Acceptance) -> None:
    raises = bool(wanted.flags or wanted.everything or wanted.new)
    if wanted.expires and not raises:
        raise WarnbudgetError("--expires goes with --accept, --accept-all or --accept-new.")
    if wanted.reason:
        real_reason(wanted.reason)
    if raises and not wanted.reason:
        raise WarnbudgetError("--accept, --accept-all and --accept-new need --reason TEXT.")
