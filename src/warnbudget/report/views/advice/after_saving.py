"""What to suggest after `init`, `update` or `merge` has written the budget."""

from collections.abc import Iterator

from warnbudget.project.budget_update import Update
from warnbudget.report.views.invocation import Invocation, Step


def after_init(result: Update, invocation: Invocation) -> Iterator[Step]:
    if result.fails_werror:
        purpose = f"Let these warnings through -Werror{invocation.hook}"
        yield Step(purpose, invocation.generate(demotes=True, remember=True))


def after_update(invocation: Invocation) -> Step:
    """For when the update has left a generated file behind."""
    purpose = f"Write {invocation.generated.path} again, now and after each change"
    return Step(purpose, invocation.generate(remember=True))


def after_merge(invocation: Invocation) -> Step:
    """For when the merge has left a generated file behind."""
    purpose = f"{invocation.generated.path} is made from the budget. Write it again, and add it too"
    return Step(purpose, invocation.generate())
