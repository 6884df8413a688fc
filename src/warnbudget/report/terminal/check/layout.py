"""`check` on one screen, for one lane or several."""

from warnbudget.report.terminal import screen
from warnbudget.report.terminal.check import sites, tables
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.advice.after_check import after_check
from warnbudget.report.views.check import headline, lane_text
from warnbudget.report.views.check.lane import said_once
from warnbudget.report.views.check.overview import CheckView
from warnbudget.report.views.invocation import SAVED_LOG
from warnbudget.support.words import count, listing
from warnbudget.verdict import model

MOST_LINES = 40
_MOST_ITEMS = 12
_MOST_STEPS = 6


def render(view: CheckView, colour: bool = False, most_lines: int = MOST_LINES) -> str:
    """Each list is shortened until the screen fits. The headline, likely bugs and next steps never are."""
    if view.status == model.PASS and not any(lane.verdict.over for lane in view.lanes):
        return _passed(view).text(colour)
    out, steps = _top(view), _steps(view)
    spare_lines = max(2, most_lines - len(out.lines) - len(steps.lines))
    # Every list gets less room until they all fit. If they never do, the end is cut off.
    for room in range(_MOST_ITEMS, 0, -1):
        details = _details(view, room)
        if len(details.lines) <= spare_lines:
            break
    else:
        details.lines[spare_lines - 2 :] = ["  ...", ""]
    out.lines += [*details.lines, *steps.lines]
    return out.text(colour)


def _colour(view: CheckView) -> str:
    if view.status in (model.OVER, model.AVALANCHE):
        return screen.RED
    is_clean = view.status == model.PASS and view.worst.verdict.complete and not view.loosened
    return screen.GREEN if is_clean else screen.YELLOW


def _passed(view: CheckView) -> Screen:
    """One line, which is not wrapped so that a command in it stays whole. Only a looser budget adds more."""
    out = Screen()
    progress = f"; this change lowers {listing(view.lowered, 2)}" if view.lowered else ""
    out.headline(headline.title(view), _colour(view), headline.summary(view) + progress, wraps=False)
    _loosened(out, view, _MOST_ITEMS)
    return out


def _top(view: CheckView) -> Screen:
    out = Screen()
    out.headline(headline.title(view), _colour(view), headline.summary(view))
    out.gap()
    if bugs := view.likely_bugs:
        sites.likely_bugs(out, bugs)
        out.gap()
    return out


def _details(view: CheckView, room: int) -> Screen:
    """`room` is the most items that any one list may show."""
    out = Screen()
    if view.status == model.AVALANCHE:
        sections = [tables.flags, _lane_verdicts, _a_few_sites]
    elif any(lane.new_sites for lane in view.failing):
        sections = [sites.culprits, tables.flags, _lane_verdicts]
    else:
        sections = [tables.flags, _lane_verdicts, sites.culprits]
    for section in (*sections, _other_failures, _loosened, _lowered, _lower_bound, _proposal):
        section(out, view, room)
        out.gap()
    return out


def _a_few_sites(out: Screen, view: CheckView, room: int) -> None:
    """In an avalanche the flags tell more than their sites, so the sites give way first."""
    sites.culprits(out, view, max(1, room // 2))


def _lane_verdicts(out: Screen, view: CheckView, room: int) -> None:
    lanes = view.failing if view.has_several_lanes or view.leading_failure else []
    verdicts = said_once((lane, f"{lane_text.title(lane)}  {lane_text.summary(lane)}") for lane in lanes)
    for text in verdicts[:room]:
        out.prose(text, hang=2)
    out.more(len(verdicts) - room, "verdict")
    for note in headline.compiler_notes(view)[:room]:
        out.prose(note, hang=2)


def _other_failures(out: Screen, view: CheckView, room: int) -> None:
    failures = [*view.other_failures, *view.expired]
    for text in failures[:room]:
        out.prose(text, indent=2, hang=2)
    out.more(len(failures) - room, "failure")


def _loosened(out: Screen, view: CheckView, room: int) -> None:
    if view.loosened:
        out.reasons("This change loosens the budget:", view.loosened, room, noun="change")


def _lowered(out: Screen, view: CheckView, room: int) -> None:
    if view.lowered:
        out.prose(f"This change lowers {listing(view.lowered, min(room, 3))}.", hang=2)


def _lower_bound(out: Screen, view: CheckView, room: int) -> None:
    if view.problems:
        out.reasons("The counts are a lower bound:", view.problems, min(room, 4))


def _proposal(out: Screen, view: CheckView, room: int) -> None:
    if proposed := view.proposed:
        out.prose(f"Proposed: {' '.join(proposed[:room])}", hang=2)
        out.more(len(proposed) - room, "flag")
    if fixable := {site.key for lane in view.lanes for site in lane.fixable}:
        out.prose(f"The compiler offers a fix for {count(len(fixable), 'site')}.")
    bumped = [lane for lane in view.lanes if lane.verdict.blamed_on_compiler]
    if not all(lane.invocation.build.may_have_compiler for lane in bumped):
        out.prose(
            "With a build folder (-p) that has the new compiler, `warnbudget bump` moves the budget in one "
            "command, and `warnbudget fix` applies the compiler's fixes."
        )


def _steps(view: CheckView) -> Screen:
    out, steps = Screen(), after_check(view)
    if steps and any(lane.invocation.read_a_pipe for lane in view.lanes):
        out.prose(f"The log came from a pipe. Save it with `| tee {SAVED_LOG}` for these commands.")
    if len(steps) > _MOST_STEPS:
        out.prose(f"{count(len(steps) - _MOST_STEPS, 'step')} left out; --format markdown lists all.")
        # The last is the one that settles the most.
        steps = [*steps[: _MOST_STEPS - 1], steps[-1]]
    out.steps(steps)
    return out
