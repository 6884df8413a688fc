"""The title, the summary and the remarks of a whole check."""

from collections.abc import Iterator

from warnbudget.report.views.advice import after_check, for_compiler
from warnbudget.report.views.check import lane_text
from warnbudget.report.views.check.lane import LaneView, said_once
from warnbudget.report.views.check.overview import CheckView
from warnbudget.support.words import count, listing


def title(view: CheckView) -> str:
    return view.leading_failure.title if view.leading_failure else lane_text.title(view.worst)


def long_title(view: CheckView) -> str:
    """For a comment or a page, whose reader may see no more than its title."""
    is_untold = view.loosened and not view.leading_failure
    return f"{title(view)}, with a looser budget" if is_untold else title(view)


def summary(view: CheckView) -> str:
    if view.leading_failure:
        return view.leading_failure.text
    parts = [_of_several_lanes(view) if view.has_several_lanes else lane_text.summary(view.worst)]
    if view.absent and not view.check.options.all_lanes:
        parts.append(f"not here: {listing(view.absent)}")
    if update := after_check.lock_in(view):
        parts.append(f"`{update}` locks in {sum(lane.slack for lane in view.lanes):,} fewer")
    return "; ".join(parts)


def compiler_notes(view: CheckView) -> list[str]:
    notes = [(lane, note) for lane in view.lanes if (note := lane_text.compiler_note(lane))]
    return _with_lane_names(view, notes)


def remarks(view: CheckView) -> list[str]:
    of_lanes = [(lane, remark) for lane in view.lanes for remark in _remarks_of(lane)]
    return [*view.check.remarks, *_with_lane_names(view, of_lanes)]


def _with_lane_names(view: CheckView, texts: list[tuple[LaneView, str]]) -> list[str]:
    """A check of one lane needs no names."""
    return said_once(texts) if view.has_several_lanes else [text for _, text in texts]


def _of_several_lanes(view: CheckView) -> str:
    names = listing(lane.config for lane in view.failing or view.lanes)
    lanes = count(len(view.lanes), "lane")
    return f"{len(view.failing)} of {lanes}: {names}" if view.failing else f"{lanes}: {names}"


def _remarks_of(lane: LaneView) -> Iterator[str]:
    verdict = lane.verdict
    yield from (*verdict.snapshot.remarks, *verdict.remarks)
    if lane.passes:
        yield from (f"allowed: {reason}" for reason in verdict.incomplete_because)
    if verdict.another_compiler and not verdict.over and verdict.budget.compiler:
        remark = f"the {lane_text.input_noun(lane)} is not from the budget's {verdict.budget.compiler.name}"
        advice = for_compiler.how_to_record(lane)
        yield f"{remark}. {advice}" if advice else remark
