"""`check` of several lanes on one screen."""

from warnbudget.report.terminal import check
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.board import Board
from warnbudget.report.views.next_steps import next_steps
from warnbudget.verdict.model import FlagResult

_MOST_FLAGS = 8
_MOST_LANES = 6
_MOST_OTHERS = 2
_MOST_SITES = 3


def render(board: Board, colour: bool = False, most_lines: int = check.MOST_LINES) -> str:
    if len(board.gates) == 1:
        return check.render(board.worst, colour, most_lines)
    out = Screen()
    out.headline(board.title, check.colour_of(board.worst), board.summary)
    if not board.failing:
        return out.text(colour)
    out.gap()
    # The failing lanes first, as not all may fit.
    shown = sorted(range(len(board.gates)), key=lambda at: board.gates[at] not in board.failing)[:_MOST_LANES]
    shown.sort()
    rows = [(*(_cell(row.results[at]) for at in shown), row.flag) for row in board.rows[:_MOST_FLAGS]]
    out.table([(*(board.gates[at].config for at in shown), "sites/budget of"), *rows])
    out.more(len(board.gates) - len(shown), "lane")
    out.more(len(board.rows) - _MOST_FLAGS, "flag")
    others = [gate for gate in board.failing if gate is not board.worst]
    for gate in (*others[:_MOST_OTHERS], board.worst):
        out.gap()
        out.prose(f"{gate.config}: {gate.title}  {gate.summary}", hang=2)
        for reason in gate.verdict.incomplete_because[:1]:
            out.prose(f"- {reason}", indent=2, hang=2)
        if gate is board.worst:
            check.about_culprits(out, gate, gate.culprits)
            for site in gate.culprits[:_MOST_SITES]:
                out.place(site, with_flag=True)
            out.more(len(gate.culprits) - _MOST_SITES, "site")
            out.steps(next_steps(gate))
        else:
            out.line(f"  {gate.invocation.on_input('check')}")
    return out.text(colour)


def _cell(result: FlagResult | None) -> str:
    return (
        "-" if result is None else f"{len(result.sites):,}/{result.budget:,}{' over' * bool(result.overruns)}"
    )
