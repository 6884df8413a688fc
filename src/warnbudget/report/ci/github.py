"""Annotations for GitHub Actions."""

from warnbudget.report.ci.anchors import anchor
from warnbudget.report.inert import inert
from warnbudget.report.views import findings
from warnbudget.report.views.board import Board
from warnbudget.report.views.findings import Finding
from warnbudget.support.words import clip, count, printable

# GitHub shows this many of each level for a step.
MOST_A_LEVEL = 10
_MOST_DETAILS = 5


def render(board: Board) -> str:
    culprits = findings.culprits(board)
    lanes = [f"{gate.config}: {gate.summary}" for gate in board.failing if len(board.gates) > 1]
    details = [*lanes, *findings.problems(board), *findings.expired(board)][:_MOST_DETAILS]
    # The sites are the errors. The verdict takes one of the ten only for a lane that fails without any.
    needs_error = any(not gate.blamed_keys for gate in board.failing)
    status = f"{board.title}: {board.summary}"
    lines = [_command("error" if needs_error else "notice", {"title": "warnbudget"}, [status, *details])]
    errors = [each for each in culprits if each.is_blamed][: MOST_A_LEVEL - needs_error]
    warnings = [each for each in culprits if not each.is_blamed][:MOST_A_LEVEL]
    lines += [_annotation("error", each) for each in errors]
    lines += [_annotation("warning", each) for each in warnings]
    if left_out := len(culprits) - len(errors) - len(warnings):
        message = (
            f"{count(left_out, 'more site')} left out: GitHub shows {MOST_A_LEVEL} annotations of a kind."
        )
        lines.append(_command("notice", {"title": "warnbudget"}, [message]))
    return "".join(lines)


def _annotation(level: str, finding: Finding) -> str:
    at, gate = anchor(finding), finding.gates[0]
    result = next(each for each in gate.verdict.flags if each.flag == finding.site.label)
    title = findings.in_lane(gate, gate.standing(result))
    return _command(level, {"file": at.path, "line": at.line, "col": at.column, "title": title}, [at.message])


def _command(level: str, properties: dict[str, object], message: list[str]) -> str:
    given = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {given}::{'%0A'.join(_escaped(clip(line, 600)) for line in message)}\n"


def _escaped(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")
