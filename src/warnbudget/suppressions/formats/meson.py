"""Suppressions as a meson.build that probes each compiler."""

from warnbudget.suppressions.formats import probing
from warnbudget.suppressions.formats.syntax import Rendered, Syntax
from warnbudget.suppressions.plan import Plan


def _render(plan: Plan) -> Rendered:
    lines = []
    for step, families in probing.all_steps(plan):
        lines.append(f"  # {step.comment}\n")
        lines += [
            f"  {[family, [probing.STRICT[family], probing.question(step, family)], step.options(family)]},\n"
            for family in families
        ]
    body = probing.filled("template.meson", steps="".join(lines))
    return Rendered(f"# {plan.headline('meson')}\n{body}", probing.about_paths(plan))


SYNTAX = Syntax(_render, probing.arguments, probes=True)
