"""The result of `prove`."""

from warnbudget.commands.prove import DIFFERS, SAME, UNPROVED, ChangeProof
from warnbudget.report.terminal.screen import GREEN, RED, YELLOW, Screen
from warnbudget.report.views import prove as view
from warnbudget.support.words import clip

_COLOURS = {SAME: GREEN, DIFFERS: RED, UNPROVED: YELLOW}
_MOST_ITEMS, _MOST_WITH_DIFFS = 5, 20
_LONGEST_LINE = 200


def render(proof: ChangeProof, with_diffs: bool, colour: bool) -> str:
    out = Screen()
    out.headline(proof.status.upper(), _COLOURS[proof.status], view.summary(proof), proof.status != SAME)
    # With several kinds of finding, fewer of each fit on the screen.
    kinds = sum(map(bool, (proof.broken, proof.changed, proof.new_sites, proof.unproved)))
    most = _MOST_WITH_DIFFS if with_diffs else _MOST_ITEMS if kinds < 2 else 2
    if proof.broken:
        _heading(out, "Does not compile:")
        for unit in proof.broken[:most]:
            out.line(f"  {unit.unit} on {unit.config}")
            out.line(f"    {clip(unit.error, _LONGEST_LINE)}")
        out.more(len(proof.broken) - most, "unit")
    if names := view.changed_names(proof):
        _heading(out, "Changed code:")
        for code, where in names[:most]:
            place = f"  {code.path}:{code.line}" if code.path else ""
            out.line(f"  {clip(code.name, _LONGEST_LINE)}{place}")
            out.prose(f"in {where}", indent=4)
            for line in code.diff if with_diffs else ():
                out.line(f"    {clip(line, _LONGEST_LINE)}")
        out.more(len(names) - most, "symbol")
    if proof.new_sites:
        _heading(out, "New sites:")
        for site in proof.new_sites[:most]:
            out.place(site, with_flag=True)
        out.more(len(proof.new_sites) - most, "site")
    if places := view.unproved_places(proof):
        _heading(out, "Not proved:")
        for place, because in places[:most]:
            out.prose(f"{place}: {clip(because, 2 * _LONGEST_LINE)}", indent=2, hang=2)
        out.more(len(places) - most, "place")
    _next_step(out, proof, with_diffs)
    return out.text(colour)


def _heading(out: Screen, text: str) -> None:
    out.gap()
    out.line(text)


def _next_step(out: Screen, proof: ChangeProof, with_diffs: bool) -> None:
    out.gap()
    if proof.changed and not with_diffs:
        out.prose("Add -v to see how the code differs. Review those edits, or leave them out.")
    elif proof.status == DIFFERS:
        out.prose("Review the edits behind these, or leave them out.")
    elif proof.status == UNPROVED:
        out.prose("Review these lines by hand, or add a build that compiles them with -p.")
