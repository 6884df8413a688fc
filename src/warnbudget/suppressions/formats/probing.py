"""What CMake, meson and make files share: each asks the build's own compiler which flags it knows."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from warnbudget.budget.model import DEMOTE
from warnbudget.model import flags
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats.interface import BuildCompiler
from warnbudget.suppressions.plan import Plan, PlanStep, accepted_flags

FAMILIES = ("clang", "gcc")
# With this option, a compiler fails on an unknown flag instead of warning about it.
STRICT = {"clang": "-Werror=unknown-warning-option", "gcc": "-Werror"}
# Raise the number when a template changes. A file from another template is compared by its steps alone.
TEMPLATE_LINE = "# Template 2"
# clang accepts the options between these two even where it has no use for them, as on an assembler file.
_QUIET_START, _QUIET_END = "--start-no-unused-arguments", "--end-no-unused-arguments"
_FIRST_CLANG_WITH_QUIET = 14


def all_steps(plan: Plan, mapped: Collection[str] = ()) -> Iterator[tuple[PlanStep, list[str]]]:
    """Each step, with the compiler families that it is for. `mapped` flags are in a mapping file instead."""
    by_family = {family: _steps_for(plan, family, mapped) for family in FAMILIES}
    steps = dict.fromkeys(step for own in by_family.values() for step in own)
    for step in sorted(steps, key=lambda step: step.flag in plan.scoped and not step.restores):
        yield step, [family for family in FAMILIES if step in by_family[family]]


def probe_option(step: PlanStep, family: str) -> str:
    """An option that a compiler accepts only if it has the flag. gcc accepts -Wno-x for any x."""
    return replace(step, action=DEMOTE).options(family)[0]


def accepted(steps: Iterable[tuple[str, list[str]]], build: BuildCompiler) -> list[str]:
    """The options that a generated file's probes let through. Each step is its families and its options."""
    family = build.compiler.family
    known = accepted_flags(build.compiler) or frozenset()

    def is_accepted(option: str) -> bool:
        flag = flags.canonical(option)
        is_for_one_language = family == "gcc" and not option.startswith("-Wno-error=")
        only = gcc.only_language(flag) if is_for_one_language else None
        return flag in known and only in (None, build.language)

    return [
        option
        for families, options in steps
        if family in families and all(map(is_accepted, options))
        for option in options
    ]


def repeated_after_xclang(options: list[str], build: BuildCompiler) -> list[str]:
    """The options as the meson and make files pass them, so that a later -Wall does not undo them.

    clang applies what follows -Xclang after everything else. gcc never lets a group undo a single flag.
    """
    compiler = build.compiler
    if not options or compiler.family != "clang" or (compiler.version or 0) < _FIRST_CLANG_WITH_QUIET:
        return options
    return [*options, _QUIET_START, *(word for option in options for word in ("-Xclang", option)), _QUIET_END]


def about_paths(plan: Plan) -> tuple[str, ...]:
    remark = (
        f"{listing(plan.scoped)}: this format cannot limit a suppression to some paths, so it is "
        "-Wno-error=x for the whole project. --format cmake and --format mappings can"
    )
    return (remark,) if plan.scoped else ()


def fill_template(template: str, headline: str, steps: list[str], **values: str) -> str:
    """A template of this folder with each @NAME@ replaced. @ID@ is a digest of the steps without comments."""
    code = "\n".join(line for line in steps if not line.lstrip().startswith("#"))
    values |= {
        "id": hashlib.sha256(code.encode()).hexdigest()[:8],
        "steps": "".join(f"{line}\n" for line in steps),
    }
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    # One pass, so that a reason which holds @STEPS@ stays as it is.
    body = re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], text)
    return f"# {headline}\n{TEMPLATE_LINE}\n{body}"


def _steps_for(plan: Plan, family: str, mapped: Collection[str]) -> list[PlanStep]:
    """An entry with paths is demoted for the whole project, unless a mapping file silences it."""
    steps = plan.steps(family)
    handled = {*mapped, *(step.flag for step in steps if step.action == DEMOTE)}
    scoped = [
        PlanStep(flag, DEMOTE, f"{plan.comment(flag)}; no compiler can demote by path")
        for flag in plan.scoped
        if flag not in handled and not (family == "gcc" and gcc.is_for_another_language(flag))
    ]
    return [*steps, *scoped]
