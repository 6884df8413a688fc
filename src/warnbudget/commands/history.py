"""warnbudget history: the budget in each commit that changed it."""

from functools import partial
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.budget.reading.quick import RevisionReader
from warnbudget.model.shipped import catalogue
from warnbudget.project.history import History, Point, Totals
from warnbudget.project.project import Project
from warnbudget.project.root import require_budget_path
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.vcs import git
from warnbudget.vcs.revisions import Revision, count_deleted_sources_between, renames_between, revisions
from warnbudget.verdict.budget_diff.events import events_between


def read_history(budget: PathLike | None = None, config: str | None = None) -> History:
    """The budget in each commit of the main line that changed it, or with `config` only that config."""
    path = require_budget_path(budget)
    project = Project.without_budget(path.resolve())
    reader, points, skipped = RevisionReader(), [], []
    previous: tuple[Revision, BudgetConfigs] | None = None
    for revision in revisions(path.resolve()):
        try:
            configs = _read(reader, revision)
        except WarnbudgetError as error:
            skipped.append((revision.commit, str(error).splitlines()[0]))
            continue
        older, old_configs = previous or (revision, configs)
        commits = project.root, older.commit, revision.commit
        find_renames = partial(renames_between, *commits)
        count_deleted_sources = partial(count_deleted_sources_between, *commits)
        events = tuple(
            event
            for event in events_between(
                old_configs, configs, catalogue(), find_renames, count_deleted_sources
            )
            if not config or event.config in (None, config)
        )
        totals = {entry.config: _totals(entry) for entry in configs if config in (None, entry.config)}
        if totals or any(event.config for event in events):
            points.append(
                Point(revision.commit, revision.date, revision.time, revision.subject, totals, events)
            )
        previous = revision, configs
    if previous is None:
        raise WarnbudgetError(f"{path} has no readable revision in git. Commit it first.")
    if not points:
        previous[1].choose(config)  # The budget never had this config. This raises, and lists the choices.
    return History(tuple(points), tuple(skipped), git.is_shallow(project.root), path, project.repository)


def _read(reader: RevisionReader, revision: Revision) -> BudgetConfigs:
    if revision.content is None:
        raise WarnbudgetError("it deletes the file")
    return reader.read(revision.content, Path(revision.path))


def _totals(budget: Budget) -> Totals:
    totals = {flag: allowance.total for flag, allowance in budget.flags.items()}
    return Totals(budget.compiler.name if budget.compiler else None, totals)
