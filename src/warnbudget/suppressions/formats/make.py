"""Suppressions as a file for make or automake to include, which probes each compiler."""

import re

from warnbudget.suppressions.formats import probing
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan

# One line that `_render` writes. A `#` in a flag is written as `%`, since make would start a comment there.
_STEP = r"WARNBUDGET_(CLANG|GCC)_STEPS \+= [^,\s]+,(\S+)"


def _render(plan: Plan) -> Rendered:
    lines = []
    for step, families in probing.all_steps(plan):
        # A backslash at the end would carry the comment on to the next line.
        lines.append(f"# {step.comment}".rstrip(" \\"))
        for family in families:
            words = ",".join([probing.probe_option(step, family), *step.options(family)])
            lines.append(f"WARNBUDGET_{family.upper()}_STEPS += {words.replace('#', '%')}")
    text = probing.fill_template("template.mk", plan.headline("make"), lines, **probing.STRICT)
    return Rendered(text, probing.about_paths(plan))


def _arguments(text: str, build: BuildCompiler) -> list[str]:
    steps = [
        (family.lower(), options.replace("%", "#").split(","))
        for family, options in re.findall(f"^{_STEP}", text, re.M)
    ]
    return probing.repeated_after_xclang(probing.accepted(steps, build), build)


FORMAT = OutputFormat(
    _render,
    _arguments,
    probes=True,
    variable="$(WARNBUDGET_CFLAGS) or $(WARNBUDGET_CXXFLAGS)",
    from_budget=_STEP,
)
