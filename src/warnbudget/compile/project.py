"""The former form of two methods of `Trials`."""

from collections.abc import Sequence

from warnbudget.compile.command import Recipe
from warnbudget.compile.database import Entry
from warnbudget.compile.probe import ask
from warnbudget.compile.trials import Trials
from warnbudget.model.compiler import Compiler

survey_project = Trials.survey


def main_compiler(entries: Sequence[Entry], recipe: Recipe) -> Compiler:
    return ask(recipe.compiler or max(entries, key=lambda entry: entry.file[-2:] != ".c").compiler)
