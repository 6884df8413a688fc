"""What the syntaxes share that ask the build's own compiler which flags it knows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from warnbudget.budget.model import DEMOTE, SILENCE
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats.syntax import TrialCompiler
from warnbudget.suppressions.plan import Plan, Step

FAMILIES = ("clang", "gcc")
# Makes a compiler fail on an option that it would only warn about.
STRICT = {"clang": "-Werror=unknown-warning-option", "gcc": "-Werror"}


def steps_for(plan: Plan, family: str, mapped: Collection[str] = ()) -> list[Step]:
    """An entry with paths is demoted everywhere, unless it is `mapped`: silenced by a mapping file."""
    steps = plan.steps(family)
    handled = {*mapped, *(step.flag for step in steps if step.action == DEMOTE)}
    scoped = [
        Step(flag, DEMOTE, f"{plan.comment(flag)}; no compiler can demote by path")
        for flag in plan.scoped
        if flag not in handled and not (family == "gcc" and gcc.is_foreign(flag, plan.catalogue))
    ]
    return [*steps, *scoped]


def all_steps(plan: Plan, mapped: Collection[str] = ()) -> Iterator[tuple[Step, list[str]]]:
    """Each step, with the families that it is for."""
    by_family = {family: steps_for(plan, family, mapped) for family in FAMILIES}
    steps = dict.fromkeys(step for each in by_family.values() for step in each)
    for step in sorted(steps, key=lambda step: step.flag in plan.scoped and not step.restores):
        yield step, [family for family in FAMILIES if step in by_family[family]]


def question(step: Step, family: str) -> str:
    """An option that only a compiler with this flag takes. gcc takes any -Wno-x, so that would not do."""
    return replace(step, action=DEMOTE).options(family)[0]


def arguments(plan: Plan, trial: TrialCompiler, mapped: Collection[str] = ()) -> list[str]:
    """The options that probing finds for this compiler."""
    family, known = trial.compiler.family, plan.known_to(trial.compiler) or frozenset()

    def is_taken(step: Step) -> bool:
        language = gcc.only_language(step.flag, plan.catalogue) if family == "gcc" else None
        return step.flag in known and (language in (None, trial.language) or step.action != SILENCE)

    return [
        option
        for step in filter(is_taken, steps_for(plan, family, mapped))
        for option in step.options(family)
    ]


def about_paths(plan: Plan) -> tuple[str, ...]:
    remark = (
        f"{listing(plan.scoped)}: this format cannot limit a suppression to some paths, so it is "
        "-Wno-error=x for the whole project. --format cmake and --format mappings can"
    )
    return (remark,) if plan.scoped else ()


def filled(template: str, **values: str) -> str:
    """A template of this folder, with each @NAME@ replaced. A value is never searched for names."""
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], text)
