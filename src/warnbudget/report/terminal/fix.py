"""The screen of `fix`."""

import re
from collections import Counter
from collections.abc import Sequence

from warnbudget.commands.fix import Fixing
from warnbudget.edits.reasons import NO_FIX, Why
from warnbudget.edits.tally import Left
from warnbudget.report.terminal.screen import WIDTH, Screen
from warnbudget.report.views.invocation import Step
from warnbudget.support.words import clip, count, listing

_MOST_FLAGS, _MOST_REASONS, _MOST_SITES = 8, 3, 5


def render(fixing: Fixing, steps: Sequence[Step], with_diffs: bool = False) -> str:
    """`with_diffs` is -v: no list is cut, and each refused edit shows the code that it would change."""
    out, most = Screen(), None if with_diffs else _MOST_SITES
    out.prose(_headline(fixing))
    out.gap()
    _flag_table(out, fixing)
    _narrowing_casts(out, fixing, most)
    _changed_code(out, fixing, most)
    _macros(out, fixing)
    out.gap()
    out.steps(steps)
    return out.text()


def _headline(fixing: Fixing) -> str:
    if not fixing.files:
        return (
            f"Nothing was fixed, of {count(len(fixing.left), 'site')}." if fixing.left else "No site to fix."
        )
    code = "is unchanged" if fixing.code_is_same else "has CHANGED"
    sentences = [
        f"{'Fixed' if fixing.written else 'The patch fixes'} {count(len(fixing.fixed), 'site')} in "
        f"{count(len(fixing.files), 'file')}, in {count(fixing.rounds, 'round')}.",
        f"On {listing(fixing.lanes)}, the generated code {code} and there is no new warning.",
    ]
    if fixing.unproved_on:
        sentences.append(f"It is not proved on {listing(fixing.unproved_on, last='or')}.")
    if borrowed := [name for name in fixing.borrowed if name not in fixing.unproved_on]:
        sentences.append(
            f"The proof is weaker for {listing(borrowed)}: it used another lane's commands, and compared "
            "only the warnings."
        )
    return " ".join(sentences)


def _flag_table(out: Screen, fixing: Fixing) -> None:
    fixed = Counter(site.label for site in fixing.fixed)
    left: dict[str, list[Left]] = {flag: [] for flag in fixed}
    for item in fixing.left:
        left.setdefault(item.site.label, []).append(item)
    if not left:
        return
    offered = Counter(site.label for site, reason in fixing.left if reason != NO_FIX)
    flags = sorted(left, key=lambda flag: (-fixed[flag], -offered[flag], -len(left[flag]), flag))
    shown = flags[:_MOST_FLAGS]
    table = Screen()
    table.table([("fixed", "left", "flag"), *((fixed[flag], len(left[flag]), flag) for flag in shown)])
    heading, *rows = table.lines
    width = max(map(len, table.lines))
    reasons = {flag: _reasons(left[flag]) for flag in shown}
    # The reasons go in a column if they all fit there, and else on lines of their own.
    fit = all(len(said) <= 1 and width + 2 + len("".join(said)) <= WIDTH for said in reasons.values())
    out.line(f"{heading:{width}}  why left" if fit and any(reasons.values()) else heading)
    for flag, row in zip(shown, rows, strict=True):
        if fit:
            out.line("  ".join([row.ljust(width), *reasons[flag]]).rstrip())
        else:
            out.line(row)
            for sentence in reasons[flag]:
                out.prose(sentence, indent=row.index(flag) + 2, hang=2)
    if rest := flags[_MOST_FLAGS:]:
        sums = f"{sum(fixed[flag] for flag in rest):,} fixed, {sum(len(left[flag]) for flag in rest):,} left"
        out.line(f"  and {count(len(rest), 'more flag')}: {sums}. --format json lists every site.")


def _reasons(left: Sequence[Left]) -> list[str]:
    """The commonest reasons, each with its number of sites unless it holds for all."""
    reasons = Counter(reason.sentence for _, reason in left).most_common(_MOST_REASONS)
    return [text if number == len(left) else f"{number:,}: {text}" for text, number in reasons]


def _narrowing_casts(out: Screen, fixing: Fixing, most: int | None) -> None:
    if not fixing.narrowing:
        return
    out.gap()
    out.prose(f"Review {count(len(fixing.narrowing), 'narrowing cast')}, which can lose part of a value:")
    for site in fixing.narrowing[:most]:
        types = re.sub(r" \(aka '[^']*'\)", "", site.message.rpartition(": ")[2])
        out.line(f"  {site.location}  {clip(types, max(20, WIDTH - len(site.location) - 4))}")
    _rest(out, len(fixing.narrowing), most)


def _changed_code(out: Screen, fixing: Fixing, most: int | None) -> None:
    refused = [(site, reason) for site, reason in fixing.left if reason.symbol]
    if not refused:
        return
    out.gap()
    out.line("Left, because the edit would change the code of:")
    for site, reason in refused[:most]:
        lane = f" on {reason.lane}" if len(fixing.lanes) > 1 else ""
        name = f"{reason.symbol}{lane}"
        if len(f"  {site.location}  {name}") <= WIDTH:
            out.line(f"  {site.location}  {name}")
        else:
            out.line(f"  {site.location}{lane}")
            out.line(f"    {clip(reason.symbol or '', WIDTH - 4) if most else reason.symbol}")
        for line in () if most else reason.code_diff:
            out.line(f"    {line}")
    _rest(out, len(refused), most)


def _macros(out: Screen, fixing: Fixing) -> None:
    if unreached := sorted(
        {reason.detail or "" for _, reason in fixing.left if reason.kind is Why.MACRO_NOT_VISIBLE}
    ):
        out.gap()
        out.prose(
            f"The header of --macro-in does not reach {listing(unreached)}. Include it there, and run again."
        )
    for macro in fixing.macros:
        out.gap()
        out.prose(
            f"Not every compiler takes [[{macro.attribute}]], so the edits need this macro. "
            "--macro-in HEADER defines it in a header that every file includes."
        )
        for line in macro.lines:
            out.line(f"  {line}")


def _rest(out: Screen, total: int, most: int | None) -> None:
    if most and total > most:
        out.line(f"  and {total - most:,} more. -v and --format json list them all.")
