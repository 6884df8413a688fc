"""JUnit XML with a case for each flag."""

from collections.abc import Sequence
from xml.etree import ElementTree

from warnbudget.model.site import Site
from warnbudget.model.snapshot import group_by_flag
from warnbudget.report.inert import inert
from warnbudget.report.views.gate import Gate
from warnbudget.support.words import clip, count, printable
from warnbudget.verdict import model

# Keeps a report far below GitLab's 30 MB.
_MOST_SITES_IN_ALL = 5_000


def render(gate: Gate) -> str:
    verdict = gate.verdict
    blamed = group_by_flag(site for site in gate.culprits if site.key in gate.blamed_keys)
    room = max(1, min(200, _MOST_SITES_IN_ALL // max(1, len(blamed))))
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
        cases["the log is complete"] = list(verdict.incomplete_because[:200])
    cases = cases or {"no warnings": []}
    totals = {"tests": str(len(cases)), "failures": str(sum(map(bool, cases.values()))), "errors": "0"}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name="warnbudget")
    for name, failure in cases.items():
        case = ElementTree.SubElement(suite, "testcase", classname="warnbudget", name=name)
        if lines := [inert(printable(clip(line, 600))) for line in failure]:
            ElementTree.SubElement(case, "failure", message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _listed(sites: Sequence[Site], room: int) -> list[str]:
    left_out = [f"{count(len(sites) - room, 'more site')} left out"] if len(sites) > room else []
    return [*map(str, sites[:room]), *left_out]
