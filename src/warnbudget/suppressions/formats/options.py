"""Suppressions as compiler options: one line of flags, or a response file."""

from dataclasses import replace

from warnbudget.budget.model import DEMOTE, SILENCE, WARN
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.support.words import listing
from warnbudget.suppressions.plan import Plan, Rendered, Step

TOLERATE_UNKNOWN = "-Wno-unknown-warning-option"
# gcc warns that each of these is ignored without -Wformat, and distributions turn some of them on.
_GCC_NEEDS_FORMAT = ("-Wformat-nonliteral", "-Wformat-security", "-Wformat-y2k")


def as_line(plan: Plan) -> Rendered:
    options, remarks = options_of(plan)
    return Rendered(" ".join(options) + "\n", remarks)


def as_response_file(plan: Plan) -> Rendered:
    options, remarks = options_of(plan)
    return Rendered("".join(f"{option}\n" for option in options), remarks)


def options_of(plan: Plan) -> tuple[list[str], tuple[str, ...]]:
    remarks = plan.left_out_for_scope("a compiler option")
    known, planned = plan.catalogue.flags_of(plan.only_for), plan.steps()
    if plan.only_for and known is not None:
        if unknown := [step.flag for step in planned if step.flag not in known and not step.restores]:
            remarks.append(f"left out, because {plan.only_for.name} does not know: {listing(unknown)}")
        return exact_options(plan, plan.only_for), tuple(remarks)
    # The list may meet gcc, which rejects an unknown -Wchild and gives some children a wider meaning.
    steps = [step for step in planned if not step.restores or step.flag in plan.catalogue.portable_flags]
    options = list(dict.fromkeys(option for step in steps for option in _at_most_a_warning(step).options))
    if flags.silencing("-Wformat") in options:
        options += map(flags.demoting, _GCC_NEEDS_FORMAT)
    if hidden := [step.flag for step in planned if step not in steps]:
        remarks.append(
            f"this list also hides {listing(hidden)}, because gcc would reject the option that turns it "
            "back on. --compiler and --format cmake do turn it on"
        )
    if options:
        remarks.append(
            f"{TOLERATE_UNKNOWN} keeps the list harmless on an older clang; put the list after -Wall. gcc "
            f"rejects an unknown -Wno-error=x{', as here' * any(step.action == DEMOTE for step in steps)}; "
            "--format cmake suits gcc too, and --compiler gives a bare list"
        )
    return [*options, TOLERATE_UNKNOWN] if options else [], tuple(remarks)


def exact_options(plan: Plan, compiler: Compiler) -> list[str]:
    """The options for one compiler whose flags are known."""
    known = plan.catalogue.flags_of(compiler) or frozenset()
    steps = steps_for_gcc(plan) if compiler.family == "gcc" else plan.steps()
    return [option for step in steps if step.flag in known for option in step.options]


def steps_for_gcc(plan: Plan) -> list[Step]:
    """gcc's flags nest differently, so no child is turned back on."""
    steps = [step for step in plan.steps() if not step.restores]
    if any((step.flag, step.action) == ("-Wformat", SILENCE) for step in steps):
        steps += [
            Step(flag, SILENCE, f"{flag}: gcc refuses it without -Wformat") for flag in _GCC_NEEDS_FORMAT
        ]
    return steps


def _at_most_a_warning(step: Step) -> Step:
    return replace(step, action=WARN) if step.restores else step
