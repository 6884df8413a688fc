"""JUnit XML with a suite for each lane, and a case for each flag."""

from collections.abc import Sequence
from xml.etree import ElementTree

from warnbudget.model.site import Site
from warnbudget.model.snapshot import group_by_flag
from warnbudget.report.ci.annotations import budget_notes
from warnbudget.report.inert import inert
from warnbudget.report.views.check import lane_text
from warnbudget.report.views.check.lane import LaneView
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import clip, count, printable

# Keeps a report far below GitLab's 30 MB.
_MOST_SITES_IN_ALL = 5_000
_MOST_A_CASE = 200


def render(view: CheckView) -> str:
    root = ElementTree.Element("testsuites")
    for lane in view.lanes:
        # GitLab keeps only the first of two cases with one name and class.
        name = f"warnbudget.{lane.config}" if lane.needs_name else "warnbudget"
        _add_suite(root, name, _cases(lane, _MOST_SITES_IN_ALL // len(view.lanes)))
    # A loosening that is allowed, or a lowering, is a case that passes and whose name tells it.
    if notes := {note.message: [note.message] if note.fails else [] for note in budget_notes(view)}:
        _add_suite(root, "warnbudget-budget-file", notes)
    root.attrib |= _totals(root)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _add_suite(root: ElementTree.Element, suite_name: str, cases: dict[str, list[str]]) -> None:
    suite = ElementTree.SubElement(root, "testsuite")
    for name, failure in cases.items():
        case = ElementTree.SubElement(suite, "testcase", classname=suite_name, name=_text(name))
        if lines := list(map(_text, failure)):
            ElementTree.SubElement(case, "failure", message=lines[0]).text = "\n".join(lines)
    suite.attrib |= _totals(suite) | {"name": suite_name}


def _cases(lane: LaneView, most_sites: int) -> dict[str, list[str]]:
    """The lines of each case's failure, by the case's name. A case with no lines passes."""
    verdict = lane.verdict
    blamed = group_by_flag(site for site in lane.culprits if site.key in lane.blamed_keys)
    room = max(1, min(_MOST_A_CASE, most_sites // max(1, len(blamed))))
    cases: dict[str, list[str]] = {}
    for result in verdict.flags:
        cases[result.flag] = []
        if result.flag in blamed:
            cause = result.cause or "--fail-on-new"
            cases[result.flag] = [
                f"{lane_text.standing(lane, result.flag)} ({cause})",
                *_listed(lane, blamed[result.flag], room),
            ]
        elif result.flag in verdict.slack_failures:
            cases[result.flag] = [
                f"{lane_text.standing(lane, result.flag)}, and --strict needs the budget to be lowered"
            ]
    for flag, why in verdict.expired:
        cases.setdefault(flag, []).append(why)
    if not (verdict.complete or lane.passes):
        cases["the log is complete"] = list(verdict.incomplete_because[:_MOST_A_CASE])
    # Jenkins takes a report with no case for an error.
    return cases or {"no warnings": []}


def _listed(lane: LaneView, sites: Sequence[Site], room: int) -> list[str]:
    lines = [f"{site} (suspect)" if lane.is_suspect(site) else str(site) for site in sites[:room]]
    return [*lines, f"{count(len(sites) - room, 'more site')} left out"] if len(sites) > room else lines


def _totals(element: ElementTree.Element) -> dict[str, str]:
    tests, failures = (len(element.findall(f".//{name}")) for name in ("testcase", "failure"))
    return {"tests": str(tests), "failures": str(failures), "errors": "0"}


def _text(line: str) -> str:
    return inert(printable(clip(line, 600)))
