"""JUnit XML with a suite for each lane, and a case for each flag."""

from collections.abc import Sequence
from xml.etree import ElementTree

from warnbudget.model.site import Site
from warnbudget.model.snapshot import group_by_flag
from warnbudget.report.inert import inert
from warnbudget.report.views.board import Board
from warnbudget.report.views.gate import Gate
from warnbudget.support.words import clip, count, printable
from warnbudget.verdict import model

# Keeps a report far below GitLab's 30 MB.
_MOST_SITES_IN_ALL = 5_000
_MOST_A_CASE = 200


def render(board: Board) -> str:
    root = ElementTree.Element("testsuites")
    for gate in board.gates:
        # GitLab keeps only the first of two cases with one name and class.
        lane = "warnbudget" + f".{gate.config}" * (len(gate.lanes) > 1)
        suite = ElementTree.SubElement(root, "testsuite")
        for name, failure in _cases(gate, _MOST_SITES_IN_ALL // len(board.gates)).items():
            case = ElementTree.SubElement(suite, "testcase", classname=lane, name=name)
            if lines := [inert(printable(clip(line, 600))) for line in failure]:
                ElementTree.SubElement(case, "failure", message=lines[0]).text = "\n".join(lines)
        suite.attrib |= _totals(suite) | {"name": lane}
    root.attrib |= _totals(root)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _cases(gate: Gate, most_sites: int) -> dict[str, list[str]]:
    """Each case's lines of failure. Jenkins takes a report with no case for an error."""
    verdict = gate.verdict
    blamed = group_by_flag(site for site in gate.culprits if site.key in gate.blamed_keys)
    room = max(1, min(_MOST_A_CASE, most_sites // max(1, len(blamed))))
    cases: dict[str, list[str]] = {}
    for result in verdict.flags:
        cases[result.flag] = []
        if result.flag in blamed:
            cause = f" ({result.cause or 'new sites'})"
            cases[result.flag] = [gate.standing(result) + cause, *_listed(blamed[result.flag], room)]
        elif result.flag in verdict.slack_failures:
            cases[result.flag] = [f"{gate.standing(result)}, and --strict allows no slack"]
    for flag, why in verdict.expired:
        cases.setdefault(flag, []).append(why)
    if not verdict.complete and verdict.status != model.PASS:
        cases["the log is complete"] = list(verdict.incomplete_because[:_MOST_A_CASE])
    return cases or {"no warnings": []}


def _totals(element: ElementTree.Element) -> dict[str, str]:
    tests, failures = (len(element.findall(f".//{name}")) for name in ("testcase", "failure"))
    return {"tests": str(tests), "failures": str(failures), "errors": "0"}


def _listed(sites: Sequence[Site], room: int) -> list[str]:
    left_out = [f"{count(len(sites) - room, 'more site')} left out"] if len(sites) > room else []
    return [*map(str, sites[:room]), *left_out]
