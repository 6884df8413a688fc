"""Annotations for GitHub Actions."""

from warnbudget.report.ci.anchors import anchor
from warnbudget.report.inert import inert
from warnbudget.report.views.gate import Gate
from warnbudget.support.words import clip, count, printable
from warnbudget.verdict import model

# GitHub shows this many of each level for a step.
MOST_A_LEVEL = 10


def render(gate: Gate) -> str:
    verdict = gate.verdict
    status = f"{gate.title}: {gate.summary}"
    details = [*verdict.incomplete_because, *(why for _, why in verdict.expired)][:5]
    # The sites are the errors. Only when there are none does the verdict take one of the ten.
    needs_error = verdict.status != model.PASS and not gate.blamed_keys
    lines = [_command("error" if needs_error else "notice", {"title": "warnbudget"}, [status, *details])]
    room = {"error": MOST_A_LEVEL, "warning": MOST_A_LEVEL}
    results = {result.flag: result for result in verdict.flags}
    left_out = 0
    for site in gate.culprits:
        level = "error" if site.key in gate.blamed_keys else "warning"
        if not room[level]:
            left_out += 1
            continue
        room[level] -= 1
        at = anchor(site, gate)
        place = {
            "file": at.path,
            "line": at.line,
            "col": at.column,
            "title": gate.standing(results[site.label]),
        }
        lines.append(_command(level, place, [at.message]))
    if left_out:
        message = (
            f"{count(left_out, 'more site')} left out: GitHub shows {MOST_A_LEVEL} annotations of a kind."
        )
        lines.append(_command("notice", {"title": "warnbudget"}, [message]))
    return "".join(lines)


def _command(level: str, properties: dict[str, object], message: list[str]) -> str:
    given = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {given}::{'%0A'.join(_escaped(clip(line, 600)) for line in message)}\n"


def _escaped(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")
