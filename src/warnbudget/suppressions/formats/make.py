"""Suppressions as a file for make or automake to include, which probes each compiler."""

from warnbudget.suppressions.formats import probing
from warnbudget.suppressions.formats.syntax import Rendered, Syntax
from warnbudget.suppressions.plan import Plan


def _render(plan: Plan) -> Rendered:
    lines = []
    for step, families in probing.all_steps(plan):
        # A backslash at the end would carry the comment on to the next line.
        lines.append(f"# {step.comment}".rstrip(" \\") + "\n")
        for family in families:
            words = ",".join([probing.question(step, family), *step.options(family)])
            lines.append(f"WARNBUDGET_{family.upper()}_STEPS += {words.replace('#', '%')}\n")
    body = probing.filled("template.mk", steps="".join(lines), **probing.STRICT)
    return Rendered(f"# {plan.headline('make')}\n{body}", probing.about_paths(plan))


SYNTAX = Syntax(_render, probing.arguments, probes=True)
