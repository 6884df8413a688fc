"""The files that the budget lists under `generate`. They are written whenever the budget is."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import GeneratedEntry
from warnbudget.budget.user_values import generated_path
from warnbudget.project.budget_update import Update
from warnbudget.project.project import Project
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.files import FileUpdate
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.formats import drift, options
from warnbudget.suppressions.formats.table import FORMATS
from warnbudget.suppressions.plan import Plan, make_plan

_MOST_BYTES = 64 << 20


def save_budget(
    project: Project,
    configs: BudgetConfigs,
    renames: edit.Renames | None = None,
    also: Iterable[FileUpdate] = (),
    changed_inputs: Callable[[], Iterable[str]] = tuple,
    dry_run: bool = False,
) -> Update:
    """Write the budget, its generated files and `also`, all or none.

    `changed_inputs` is that of `files.write_all`. With `dry_run`, everything is checked and nothing written.
    """
    budget = project.require_budget()
    has_changed = configs != budget.configs
    data = edit.edited(budget, configs, renames) if has_changed else budget.data
    generated = list(generated_updates(project, configs))
    if not dry_run:
        files.write_all([FileUpdate(budget.path, data, budget.data), *generated, *also], changed_inputs)
    paths = tuple(Path(project.as_typed(update.path)) for update in generated)
    return Update(budget.path, budget.configs, configs, generated=paths, renames=renames or {})


def generated_updates(project: Project, configs: BudgetConfigs) -> Iterator[FileUpdate]:
    """The new content of each file of `generate` that is out of date for these configs."""
    for entry in configs.shared.generate:
        path, output_format = _place_of(entry, project), FORMATS[entry.format]
        data, new = read_generated(path), rendered(entry, configs)
        old = drift.as_text(data or b"")
        if _is_hand_written(old):
            raise WarnbudgetError(
                f"the budget lists {entry.path} under `generate`, but warnbudget did not write that file. "
                "Nothing was written. Give the entry another path, or delete the file."
            )
        # A file that differs only in comments is left alone, unless this change alters its text.
        is_affected = entry not in project.configs.shared.generate or new != rendered(entry, project.configs)
        if data is None or (
            old != new and (is_affected or not drift.has_same_effect(old, new, output_format))
        ):
            yield FileUpdate(path, new.encode(), data)


def drifted(project: Project) -> tuple[str, ...]:
    """The paths of `generate` whose file is missing, or gives other suppressions than the budget does."""
    return tuple(
        entry.path
        for entry in project.configs.shared.generate
        if (data := read_generated(_place_of(entry, project))) is None
        or not drift.has_same_effect(
            drift.as_text(data), rendered(entry, project.configs), FORMATS[entry.format]
        )
    )


def has_stale_unlisted_file(project: Project, configs: BudgetConfigs) -> bool:
    """Whether `suppress` once wrote a file that `generate` does not list, and these configs outdate it."""
    file = project.generated_file()
    path = project.from_root(file.path)
    if file.is_remembered or path is None or not project.exists(path):
        return False
    entry = GeneratedEntry(path, file.format, file.demotes_budgeted)
    return path in drifted(replace(project, configs=remembering(configs, entry)))


def remembering(configs: BudgetConfigs, entry: GeneratedEntry) -> BudgetConfigs:
    """The budget with this entry under `generate`, in place of any for the same path."""
    by_path = {listed.path: listed for listed in (*configs.shared.generate, entry)}
    return configs.with_config(replace(next(iter(configs)), generate=tuple(by_path.values())))


def entry_for(
    project: Project, configs: BudgetConfigs, file: PathLike, format: str, plan: Plan, text: str
) -> GeneratedEntry:
    """The entry for `suppress -o FILE --remember`. Later commands must be able to make `text` from it."""
    path = project.from_root(file)
    if path is None:
        raise WarnbudgetError(
            f"--remember needs a file inside the project's root, {project.root}, and not {file}."
        )
    entry = GeneratedEntry(generated_path(path), format, plan.demotes_budgeted)
    if rendered(entry, configs) == text:
        return entry
    if plan.configs.shared.suppress != configs.shared.suppress:
        raise WarnbudgetError(
            "--remember makes the file from the budget, which lacks this proposal. Add --save --reason TEXT."
        )
    raise WarnbudgetError(
        "the budget cannot record --compiler, --config or --language for a generated file. Leave them out, "
        "or use --format cmake, meson or make, which suit every compiler."
    )


def refuse_hand_written(file: PathLike, is_for_one_compiler: bool) -> None:
    """For `suppress -o FILE`. People write such files by hand under any name, so only the content counts."""
    text = drift.as_text(read_generated(Path(file)) or b"")
    # A list for one compiler has nothing that marks it as ours.
    if _is_hand_written(text) and not (is_for_one_compiler and options.is_list(text)):
        raise WarnbudgetError(
            f"{file} is a file that warnbudget did not write. Name another file, or delete this one first."
        )


def remarks_if_ignored(file: PathLike) -> list[str]:
    """Many projects ignore *.cmake. Without the file, everyone else's build fails at the include()."""
    from warnbudget.vcs import git

    if not git.is_ignored(Path(file).resolve()):
        return []
    return [
        f"git ignores {file}, and every checkout needs it. Add it with `git add -f {shlex.quote(str(file))}`"
    ]


def rendered(entry: GeneratedEntry, configs: BudgetConfigs) -> str:
    return FORMATS[entry.format].render(make_plan(configs, entry.demote_budgeted)).text


def read_generated(path: Path) -> bytes | None:
    return files.read_bytes(path, _MOST_BYTES, "a generated file") if path.is_file() else None


def _is_hand_written(text: str) -> bool:
    return bool(text.strip()) and not any(drift.is_ours(text, format) for format in FORMATS.values())


def _place_of(entry: GeneratedEntry, project: Project) -> Path:
    """The budget comes with the checkout, so it must not be able to make us write anywhere else."""
    path = project.root / entry.path
    real = path.resolve()
    if not real.is_relative_to(project.root):
        problem = f"it leads to {real}, outside the project's root {project.root}"
    elif ".git" in real.relative_to(project.root).parts:
        problem = "it is in git's own folder"
    elif real.exists() and not real.is_file():
        problem = "it is not a regular file"
    else:
        return path
    raise WarnbudgetError(
        f"the budget lists {entry.path} under `generate`, but {problem}. Give it another path."
    )
