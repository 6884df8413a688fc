"""Writing a first budget, or one more config of a budget."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import document, edit, emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.document import Document
from warnbudget.budget.model import DEFAULT_CONFIG, Budget
from warnbudget.commands.update import Update
from warnbudget.model.flags import is_flag
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import Snapshot
from warnbudget.project.budget_file import new_budget_path, open_budget
from warnbudget.project.inputs import Input, Source
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike, is_absolute
from warnbudget.verdict.ratchet import first_budget


def init(
    source: Source,
    budget: PathLike | None = None,
    *,
    per_file: bool = False,
    per_target: bool = False,
    ignore: Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
) -> Update:
    """Take the counts as the budget. An input with a `config` is added to a budget that exists."""
    given, path = Input.of(source), new_budget_path(budget)
    current = _to_extend(path, given.config, ignore, force) if os.path.lexists(path) and not dry_run else None
    shared = current.lanes.shared if current else Budget(ignore=tuple(ignore))
    before = current.lanes if current else None
    snapshot = given.read(before or BudgetConfigs.of(shared))
    made = first_budget(
        snapshot, replace(shared, config=given.config or DEFAULT_CONFIG), catalogue(), per_file, per_target
    )
    if current:
        # Even the family alone lets a later input find its config.
        made = replace(made, compiler=snapshot.main_compiler)
    lanes = current.lanes.having(made) if current else BudgetConfigs.of(made)
    if current:
        edit.save(current, lanes, catalogue())
    else:
        text = emit.new_file(lanes).encode()
        document.parse(text, path, catalogue())  # Never write what `check` would refuse.
        if not dry_run:
            files.write_whole(path, text, creating=not force)
    remarks = (*snapshot.remarks, *_advice(made, snapshot, per_file), *_on_choosing(before, lanes))
    return Update(path, before, lanes, remarks)


def _to_extend(path: Path, config: str | None, ignore: Sequence[str], force: bool) -> Document | None:
    """The budget that gets the config, or None if the whole file is to be written."""
    if config is None:
        if not (force or files.is_stream(path)):
            raise WarnbudgetError(
                f"{path} exists. `warnbudget update` lowers it, --config NAME adds a lane to it, "
                "and --force replaces it."
            )
        if force and len(lanes := _lanes_if_readable(path)) > 1:
            raise WarnbudgetError(f"--force would drop every lane. Pass --config NAME. {lanes.choices}")
        return None
    current = open_budget(path)
    if config in current.lanes.configs and not force:
        raise WarnbudgetError(
            f"{path} has the config {config}. `warnbudget update` lowers it, and --force replaces it. "
            f"{current.lanes.choices}"
        )
    if set(ignore) - set(current.lanes.shared.ignore):
        raise WarnbudgetError(f"--ignore would change every config of {path}. Add it to `ignore:` there.")
    return current


def _lanes_if_readable(path: Path) -> BudgetConfigs:
    try:
        return open_budget(path).lanes if path.is_file() else BudgetConfigs({})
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
    if snapshot.syntax_only:
        yield "the survey was syntax-only, so back-end warnings are not counted; --codegen counts them"
    if any(map(snapshot.makes_fatal, filter(is_flag, budget.flags))):
        yield "these warnings fail a build under its -Werror; `suppress --demote-budgeted` lets them through"
    if per_file and any(is_absolute(site.path or "") for site in budget.counted(snapshot.sites)):
        yield "some paths are absolute and will not match in another checkout; pass --root"


def _on_choosing(before: BudgetConfigs | None, lanes: BudgetConfigs) -> Iterator[str]:
    unclear = [each.config for each in lanes if lanes.fitting(each.compiler) != [each]]
    if len(lanes) > 1 and unclear:
        yield f"the compiler alone does not choose {' or '.join(unclear)}, so pass --config NAME there"
    elif before and len(before) == 1 < len(lanes):
        yield f"a log that does not show its compiler now needs --config {before.choose().config}"
