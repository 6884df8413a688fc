"""Suppressions as a meson.build that probes each compiler."""

import re

from warnbudget.suppressions.formats import probing
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan

_STEP = r"\['(clang|gcc)', \[.*\], \['(.*)'\]\],"


def _render(plan: Plan) -> Rendered:
    lines = []
    for step, families in probing.all_steps(plan):
        lines.append(f"  # {step.comment}")
        lines += [
            f"  {[family, [probing.STRICT[family], probing.question(step, family)], step.options(family)]},"
            for family in families
        ]
    return Rendered(
        probing.fill_template("template.meson", plan.headline("meson"), lines), probing.about_paths(plan)
    )


def _arguments(text: str, build: BuildCompiler) -> list[str]:
    steps = [(family, options.split("', '")) for family, options in re.findall(f"^ *{_STEP}", text, re.M)]
    return probing.repeated_after_xclang(probing.accepted(steps, build), build)


FORMAT = OutputFormat(
    _render, _arguments, probes=True, variable="warnbudget_args['c'] or ['cpp']", from_budget=_STEP
)
