"""`check` on one screen."""

from warnbudget.model.site import Site
from warnbudget.report.terminal import screen
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views import hotspots
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.invocation import SAVED_LOG
from warnbudget.report.views.next_steps import next_steps
from warnbudget.support.words import count, listing
from warnbudget.verdict import model
from warnbudget.verdict.model import FlagResult

MOST_LINES = 40


def colour_of(gate: Gate) -> str:
    if gate.verdict.status in (model.PASS, model.INCOMPLETE):
        return screen.GREEN if gate.verdict.complete else screen.YELLOW
    return screen.RED


def render(gate: Gate, colour: bool = False, most_lines: int = MOST_LINES) -> str:
    steps = Screen()
    if gate.verdict.status != model.PASS or gate.verdict.over:
        if gate.invocation.read_a_pipe:
            steps.prose(f"The log came from a pipe. Save it with `| tee {SAVED_LOG}` for these commands.")
        steps.steps(next_steps(gate))
    most_lines = max(4, most_lines - len(steps.lines))
    for room in range(12, 0, -1):
        out = _screen(gate, room)
        if len(out.lines) <= most_lines:
            break
    else:
        out.lines[most_lines - 2 :] = ["  ...", ""]
    out.lines += steps.lines
    return out.text(colour)


def _screen(gate: Gate, room: int) -> Screen:
    """`room` is the most items that any one list may show."""
    verdict = gate.verdict
    out = Screen()
    # A pass is one line, and a command in it must stay whole.
    is_pass = verdict.status == model.PASS and not verdict.over
    out.headline(gate.title, colour_of(gate), gate.summary, wraps=not is_pass)
    if is_pass:
        return out
    _flag_table(out, gate, room)
    out.gap()
    for _, why in verdict.expired[:room]:
        out.prose(why, indent=2, hang=2)
    out.more(len(verdict.expired) - room, "date")
    out.gap()
    _sites(out, gate, room)
    if not verdict.complete:
        out.gap()
        out.reasons("The counts are a lower bound:", verdict.incomplete_because, min(room, 4))
    out.gap()
    if verdict.proposed:
        out.prose(f"Proposed: {' '.join(verdict.proposed[:room])}", hang=2)
        out.more(len(verdict.proposed) - room, "flag")
    if fixable := len(gate.fixable):
        out.prose(f"The compiler offers a fix for {count(fixable, 'site')}.")
    elif verdict.blamed_on_compiler and not gate.invocation.build:
        out.prose("With a compile_commands.json, `warnbudget fix -p BUILD` applies the compiler's own fixes.")
    out.gap()
    return out


def _flag_table(out: Screen, gate: Gate, room: int) -> None:
    verdict = gate.verdict
    results = [
        *verdict.over,
        *(each for each in verdict.flags if each.flag in verdict.slack_failures and not each.overruns),
    ]
    if not results or (results == gate.failing[:1] and results[0].cause == model.CODE):
        return
    out.gap()
    rows = [(len(each.sites), each.budget, each.cause or "slack", _named(each)) for each in results[:room]]
    out.table([("sites", "budget", "cause", "flag"), *rows])
    out.more(len(results) - room, "flag")
    if within := sum(bool(each.budget) for each in verdict.flags) - sum(
        bool(each.budget) for each in results
    ):
        out.line(f"  {count(within, 'other flag')} within budget" + ("" if verdict.complete else ", so far"))


def _named(result: FlagResult) -> str:
    over_on = [f"{each.target} {each.sites:,}/{each.budget:,}" for each in result.overruns if each.target]
    return result.flag + f" ({listing(over_on, 3)})" * bool(over_on)


def _sites(out: Screen, gate: Gate, room: int) -> None:
    verdict = gate.verdict
    by_compiler = [site for site in gate.culprits if site.label in verdict.blamed_on_compiler]
    loudest = hotspots.loudest_sites(by_compiler, min(room, 5))
    shown = gate.culprits
    if loudest and len(by_compiler) > 3:
        printed, total = (sum(site.occurrences for site in sites) for sites in (loudest, by_compiler))
        verb = "prints" if len(loudest) == 1 else "print"
        out.line(
            f"Start here: {count(len(loudest), 'site')} {verb} {printed:,} of the {total:,} warning lines"
        )
        out.occurrences(loudest)
        out.gap()
        shown = [site for site in shown if site.label not in verdict.blamed_on_compiler]
    if not shown:
        return
    about_culprits(out, gate, shown)
    targets = hotspots.targets_that_ran(verdict.snapshot)
    several = (
        len({site.label for site in shown} | {each.flag for each in verdict.over}) > 1 or not verdict.over
    )
    if len(shown) <= room:
        for site in shown:
            out.site(site, several, with_source=True, only_on=screen.only_on(site, targets))
            if note := gate.changed_note(site):
                out.line(f"  from your change at {note.location}")
        return
    # With no telling which is new, more places help more than more words.
    for site in shown[: 2 * room]:
        out.place(site, several)
    out.more(len(shown) - 2 * room, "site")


def about_culprits(out: Screen, gate: Gate, shown: list[Site]) -> None:
    """Whether the sites that follow are known to be the new ones."""
    if shown and gate.verdict.new_sites is not None:
        out.prose(_what_is_known(gate, shown[0].key in gate.new_keys))
    elif any(each.budget and each.cause == model.CODE for each in gate.failing):
        out.prose("It is among these; --since REF or --baseline LOG tells which:")


def _what_is_known(gate: Gate, first_is_new: bool) -> str:
    where = f"{'new' if gate.novelty_is_exact else 'on a line changed'} since {gate.since or 'the baseline'}"
    if not first_is_new:
        return f"No site is {where}. The likeliest:"
    rest = ", then the likeliest for the other flags" if len(gate.culprits) > len(gate.new_keys) else ""
    return f"{count(len(gate.new_keys), 'site')} {where}{rest}:"
