"""Suppressions as compiler options: one line of flags, or a response file."""

from collections.abc import Iterator
from dataclasses import replace

from warnbudget.budget.model import DEMOTE, SILENCE, WARN
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.shipped import catalogue
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.entries import silenced_everywhere
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan, PlanStep, accepted_flags

TOLERATE_UNKNOWN = "-Wno-unknown-warning-option"
_PROBING_FORMATS = "--format cmake, meson and make"


def options_of(plan: Plan) -> tuple[list[str], tuple[str, ...]]:
    """The options, and remarks on what they leave out and which compilers would reject them."""
    known = _flags_of(plan.only_for, plan)
    if plan.only_for and known is not None:
        options, remarks = _for_one_compiler(plan, plan.only_for, known)
    else:
        options, remarks = _for_any_compiler(plan)
    if known is None or (plan.only_for and plan.only_for.family == "gcc"):
        remarks += _about_languages(plan)
    return options, (*plan.left_out_for_scope("a compiler option"), *remarks)


def _flags_of(compiler: Compiler | None, plan: Plan) -> frozenset[str] | None:
    """The flags that a compiler has, or None when that is not known."""
    known = accepted_flags(compiler)
    if known is not None or compiler is None or compiler.family != "gcc":
        return known
    # We know this gcc by its name alone. It has at least the flags that its configs have numbers for.
    own = (config for config in plan.configs if config.compiler and config.compiler.name == compiler.name)
    known = catalogue().gcc_flags.union(*(config.flags for config in own))
    if (compiler.version or 0) > (catalogue().gcc.version or 0):
        # A newer gcc may have any flag that is not clang's, and it accepts an unknown -Wno-x.
        return known.union(plan.entries.keys() - catalogue().names, silenced_everywhere(plan.entries))
    return known


def _for_one_compiler(plan: Plan, compiler: Compiler, known: frozenset[str]) -> tuple[list[str], list[str]]:
    steps = [step for step in plan.steps(compiler.family) if step.flag in known]
    unknown = [step.flag for step in plan.steps() if step not in steps and not step.restores]
    if compiler.family == "gcc":
        steps = [_in_language(step, plan) for step in steps]
    options = [option for step in steps for option in step.options(compiler.family)]
    remark = f"left out, because {compiler.name} does not know: {listing(unknown)}"
    return options, [remark] if unknown else []


def _for_any_compiler(plan: Plan) -> tuple[list[str], list[str]]:
    gccs = {
        config.config: config.compiler
        for config in plan.configs
        if config.compiler and config.compiler.family == "gcc"
    }
    gcc_config = next(iter(gccs), None) if len(plan.configs) > 1 else None
    # gcc may be given this list. It rejects an unknown -Wchild, and some children cover more in gcc.
    restorable = frozenset() if gcc_config else catalogue().portable_flags
    steps = [step for step in plan.steps() if not step.restores or step.flag in restorable]
    remarks = []
    if hidden := [step.flag for step in plan.steps() if step not in steps]:
        remarks.append(
            f"this list also hides {listing(hidden)}, because gcc would reject or widen the option that "
            "turns it back on. --compiler and --format cmake do turn it on"
        )
    is_for_gcc = plan.must_suit in gccs.values()
    known = (_flags_of(plan.must_suit, plan) if is_for_gcc else None) or catalogue().gcc_flags
    rejected = [
        step.flag
        for step in steps
        if gcc.is_for_another_language(step.flag) or (step.action == DEMOTE and step.flag not in known)
    ]
    if rejected and is_for_gcc:
        steps = [step for step in steps if step.flag not in rejected]
        remarks.append(f"left out, because gcc rejects the option: {listing(rejected)}")
    elif rejected:
        remarks.append(
            f"do not give this list to gcc, which rejects the option for {listing(rejected)}. "
            f"{f'--config {gcc_config}' if gcc_config else '--compiler gcc'} makes a list for it, and "
            f"{_PROBING_FORMATS} suit every compiler"
        )
    # The list cannot know that a build has a child on, so the child comes back as a mere warning.
    lenient = [replace(step, action=WARN) if step.restores else _in_language(step, plan) for step in steps]
    options = list(dict.fromkeys(option for step in lenient for option in step.options("gcc")))
    if flags.silencing("-Wformat") in options:
        options += map(flags.demoting, gcc.NEED_FORMAT)
    harmless = f"{TOLERATE_UNKNOWN} keeps the list harmless on an older clang; put the list after -Wall"
    return ([*options, TOLERATE_UNKNOWN], [harmless, *remarks]) if options else ([], remarks)


def _in_language(step: PlanStep, plan: Plan) -> PlanStep:
    """gcc refuses -Wno-x for a flag of the other language, and takes -Wno-error=x."""
    is_refused = plan.language and gcc.only_language(step.flag) not in (None, plan.language)
    return replace(step, action=DEMOTE) if is_refused else step


def _about_languages(plan: Plan) -> Iterator[str]:
    silenced = [step.flag for step in plan.steps("gcc") if step.action == SILENCE]
    for language, other in (("c", "c++"), ("c++", "c")):
        names = listing(flag for flag in silenced if gcc.only_language(flag) == language)
        if names and plan.language == other:
            yield f"{names}: only demoted, as this list is for {other.upper()}. See --language"
        elif names and not plan.language:
            yield (
                f"{names}: gcc takes the option in {language.upper()} only, and fails on {other.upper()} "
                f"under -Werror. --language {other} makes a list for that, and {_PROBING_FORMATS} suit both"
            )


def _as_line(plan: Plan) -> Rendered:
    options, remarks = options_of(plan)
    return Rendered(" ".join(options) + "\n", remarks)


def _as_response_file(plan: Plan) -> Rendered:
    options, remarks = options_of(plan)
    return Rendered("".join(f"{option}\n" for option in options), remarks)


def _arguments(text: str, _: BuildCompiler) -> list[str]:
    return text.split()


def is_list(text: str) -> bool:
    """Whether the text holds nothing but warning options."""
    return all(word.startswith("-W") for word in text.split())


# A list cannot have a comment that marks it as ours. But a list for any compiler ends with this option.
_SIGNATURE = rf"(?:-W\S+\s+)*{TOLERATE_UNKNOWN}\s*\Z"
LINE = OutputFormat(_as_line, _arguments, signature=_SIGNATURE)
RESPONSE_FILE = OutputFormat(_as_response_file, _arguments, signature=_SIGNATURE)
