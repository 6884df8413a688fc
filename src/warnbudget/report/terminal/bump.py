"""The screen of `bump`."""

from warnbudget.commands.bump import Bump
from warnbudget.report.terminal.screen import RED, Screen
from warnbudget.report.views import bump as view
from warnbudget.report.views.advice.after_bump import after_bump

# Every flag that points at likely bugs is shown, even beyond this.
_MOST_ROWS = 20


def render(bump: Bump, budget_option: str | None, colour: bool = False) -> str:
    out = Screen()
    if not bump.lanes:
        out.prose("Nothing to bump. To move a lane that kept an older compiler, name it with --config.")
        return out.text()
    if bump.refused:
        out.headline(
            "REFUSED", RED, "the code caused these rises, and not the new compiler. Nothing was written."
        )
        out.reasons("", list(view.refusals(bump)), _MOST_ROWS)
    else:
        out.prose(view.summary(bump), hang=2)
        _table(out, bump)
        for sentence in view.outcome(bump):
            out.prose(sentence)
    out.gap()
    out.steps(after_bump(bump, budget_option))
    return out.text(colour)


def _table(out: Screen, bump: Bump) -> None:
    rows = view.rows(bump)
    shown = rows[: max(_MOST_ROWS, sum(row.is_likely_bug for row in rows))]
    if shown:
        names = [lane.config for lane in bump.lanes] if len(bump.after) > 1 else ["sites"]
        out.gap()
        out.table([[*names, "flag", ""], *(row.cells() for row in shown)])
        out.more(len(rows) - len(shown), "flag")
        out.gap()
