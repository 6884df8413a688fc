"""A bump in Markdown, to be the description of its pull request."""

from warnbudget.commands.bump import Bump
from warnbudget.report.ci import markdown
from warnbudget.report.ci.markdown import code
from warnbudget.report.views import bump as view
from warnbudget.report.views.advice.after_bump import after_bump


def render(bump: Bump) -> str:
    if not bump.lanes:
        return "No lane has a compiler to bump.\n"
    if bump.refused:
        lines = markdown.section(
            "Refused, because the code caused these rises", map(code, view.refusals(bump))
        )
    else:
        heading = [*(code(lane.config) for lane in bump.lanes), "flag", "what changed"]
        rows = [row.cells(code) for row in view.rows(bump)]
        lines = [
            *(code(view.summary(bump)), "", f"Reason: {code(bump.reason)}", ""),
            *markdown.table(heading, rows),
            *markdown.section("Files", (code(str(file)) for file in bump.files)),
        ]
    lines += [
        *markdown.section("Notes", map(code, bump.remarks)),
        *markdown.steps(after_bump(bump, None)),
    ]
    return "\n".join(["### Compiler bump", "", *lines]).rstrip() + "\n"
