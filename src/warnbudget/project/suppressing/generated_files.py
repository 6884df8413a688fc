"""The files that the budget lists under `generate`. They are written whenever the budget is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import GeneratedEntry
from warnbudget.budget.user_values import generated_path
from warnbudget.model.shipped import catalogue
from warnbudget.project.project import Project
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.files import FileUpdate
from warnbudget.support.paths import PathLike
from warnbudget.suppressions.formats import drift
from warnbudget.suppressions.formats.table import SYNTAXES
from warnbudget.suppressions.plan import Plan, make_plan

_MOST_BYTES = 64 << 20
# For each format, the build files that can use it, with the line that does so.
_USED_BY = {
    "cmake": {"CMakeLists.txt": "include({})"},
    "meson": {"meson.build": "subdir('{}')"},
    "make": {"Makefile.am": "include $(top_srcdir)/{}", "Makefile": "include {}"},
}


def save_budget(
    project: Project,
    configs: BudgetConfigs,
    renames: edit.Renames | None = None,
    also: Iterable[FileUpdate] = (),
    changed_inputs: Callable[[], Iterable[str]] = tuple,
    dry_run: bool = False,
) -> tuple[Path, ...]:
    """Write the budget, its generated files and `also`, all or none. Returns the paths that changed.

    `changed_inputs` is that of `files.write_all`. With `dry_run`, everything is checked and nothing written.
    """
    budget = project.require_budget()
    has_changed = configs != budget.configs
    data = edit.edited(budget, configs, catalogue(), renames) if has_changed else budget.data
    updates = [FileUpdate(budget.path, data, budget.data), *generated_updates(project, configs), *also]
    if not dry_run:
        files.write_all(updates, changed_inputs)
    return tuple(update.path for update in updates if update.new != update.old)


def generated_updates(project: Project, configs: BudgetConfigs) -> Iterator[FileUpdate]:
    """The new content of each file of `generate` that is out of date for these configs."""
    for entry in configs.shared.generate:
        path, syntax = _place_of(entry, project), SYNTAXES[entry.format]
        data, new = read_generated(path), rendered(entry, configs)
        old = drift.as_text(data or b"")
        if old.strip() and not any(drift.is_ours(old, other) for other in SYNTAXES.values()):
            raise WarnbudgetError(
                f"the budget lists {entry.path} under `generate`, but warnbudget did not write that file. "
                "Nothing was written. Give the entry another path, or delete the file."
            )
        # A file with the right effect and an old comment is rewritten only if this change concerns it.
        is_affected = entry not in project.configs.shared.generate or new != rendered(entry, project.configs)
        if data is None or (old != new and (is_affected or not drift.has_same_effect(old, new, syntax))):
            yield FileUpdate(path, new.encode(), data)


def drifted(project: Project) -> tuple[str, ...]:
    """The paths of `generate` whose file is missing, or gives other suppressions than the budget does."""
    return tuple(
        entry.path
        for entry in project.configs.shared.generate
        if (data := read_generated(_place_of(entry, project))) is None
        or not drift.has_same_effect(
            drift.as_text(data), rendered(entry, project.configs), SYNTAXES[entry.format]
        )
    )


def remembering(configs: BudgetConfigs, entry: GeneratedEntry) -> BudgetConfigs:
    """The budget with this entry under `generate`, in place of any for the same path."""
    by_path = {listed.path: listed for listed in (*configs.shared.generate, entry)}
    return configs.with_config(replace(next(iter(configs)), generate=tuple(by_path.values())))


def entry_for(
    project: Project, configs: BudgetConfigs, file: PathLike, format: str, plan: Plan, text: str
) -> GeneratedEntry:
    """The entry for `suppress -o FILE --remember`.

    Later commands must be able to make `text` from it alone.
    """
    path = project.from_root(file)
    if path is None:
        raise WarnbudgetError(
            f"--remember needs a file inside the project's root, {project.root}, and not {file}."
        )
    entry = GeneratedEntry(generated_path(path), format, plan.demotes_budgeted)
    if rendered(entry, configs) == text:
        return entry
    if plan.lanes.shared.suppress != configs.shared.suppress:
        raise WarnbudgetError(
            "--remember makes the file from the budget, which lacks this proposal. Add --save --reason TEXT."
        )
    raise WarnbudgetError(
        "the budget cannot record --compiler, --config or --language for a generated file. Leave them out, "
        "or use --format cmake, meson or make, which suit every compiler."
    )


def line_to_add(project: Project, file: PathLike, format: str) -> str | None:
    """The line that makes the build use this file. None if the build has it, or if there is no such line."""
    inside = project.from_root(file)
    if inside is None or format not in _USED_BY:
        return None
    path = project.root / inside
    folders = [folder for folder in reversed(path.parents) if folder.is_relative_to(project.root)]
    candidates = [(folder / name, line) for folder in folders for name, line in _USED_BY[format].items()]
    existing = (
        (build_file, line) for build_file, line in candidates if build_file.is_file() and build_file != path
    )
    build_file, line = next(existing, (None, ""))
    if build_file is None:
        return None
    used = (path.parent if format == "meson" else path).relative_to(build_file.parent)
    is_there = used.name.encode() in (read_generated(build_file) or b"")
    return None if is_there else line.format(used.as_posix())


def rendered(entry: GeneratedEntry, configs: BudgetConfigs) -> str:
    return SYNTAXES[entry.format].render(make_plan(configs, catalogue(), entry.demote_budgeted)).text


def read_generated(path: Path) -> bytes | None:
    return files.read_bytes(path, _MOST_BYTES, "a generated file") if path.is_file() else None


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
