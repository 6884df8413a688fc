"""What to suggest after `audit`."""

from dataclasses import replace

from warnbudget.model.flags import is_flag
from warnbudget.report.views.invocation import Invocation, Step, repeated
from warnbudget.verdict.compare.audit import Audit
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import NEW_FLAG, WIDENED


def after_audit(audit: Audit, invocation: Invocation) -> list[Step]:
    """`invocation` is how the new build was read."""
    invocation = replace(invocation, source=next((site.unit or site.path for site in audit.new_sites), None))
    if audit.new.failed and not audit.new.lists_every_unit:
        return [invocation.full_count(another_compiler=True)]
    fixable = {site.label for site in audit.new_sites if site.has_own_fixit}
    steps = list(invocation.fixing(fixable, audit.new)) if invocation.build.may_have_compiler else []
    grown = [change.flag for change in audit.flags if change.cause in (NEW_FLAG, WIDENED)]
    executable, compiler = invocation.build.executable, audit.new.compiler
    if grown and executable and compiler and invocation.given.has_folder and invocation.project.budget:
        bump = invocation.on_build("bump", executable, "--reason", f"move to {compiler.name}")
        return [*steps, Step("Move the budget to the new compiler", bump)]
    # `suppress` leaves out likely bugs by itself, but it cannot see what the audit found to be regrouped.
    regrouped = {new.label for _, new in audit.regrouped}
    keep = {*regrouped, *invocation.project.configs.debt}
    if noise := [flag for flag in grown if is_flag(flag) and flag not in keep and not is_likely_bug(flag)]:
        options = (*repeated("--flag", noise if regrouped else ()), "--format", invocation.generated.format)
        steps.append(Step("Propose suppressions for the noise", invocation.on_input("suppress", *options)))
    return steps
