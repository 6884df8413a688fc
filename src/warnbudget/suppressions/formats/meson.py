"""Suppressions as a meson.build that probes each compiler."""

import re

from warnbudget.suppressions.formats import probing
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan

# One line that `_render` writes: the family, the options to probe with, and the options to use.
_STEP = r"\['(clang|gcc)', \[.*\], \['(.*)'\]\],"


def _render(plan: Plan) -> Rendered:
    lines = []
    for step, families in probing.all_steps(plan):
        lines.append(f"  # {step.comment}")
        for family in families:
            probe = [probing.STRICT[family], probing.probe_option(step, family)]
            lines.append(f"  {[family, probe, step.options(family)]},")
    text = probing.fill_template("template.meson", plan.headline("meson"), lines)
    return Rendered(text, probing.about_paths(plan))


def _arguments(text: str, build: BuildCompiler) -> list[str]:
    steps = [(family, options.split("', '")) for family, options in re.findall(f"^ *{_STEP}", text, re.M)]
    return probing.repeated_after_xclang(probing.accepted(steps, build), build)


FORMAT = OutputFormat(
    _render, _arguments, probes=True, variable="warnbudget_args['c'] or ['cpp']", from_budget=_STEP
)
