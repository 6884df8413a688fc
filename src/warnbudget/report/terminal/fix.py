"""The result of `fix`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from warnbudget.commands.fix import Fixing
from warnbudget.edits.reasons import Why
from warnbudget.edits.tally import Left
from warnbudget.report.terminal.screen import WIDTH, Screen
from warnbudget.report.views.invocation import Invocation, repeated
from warnbudget.support.words import count, listing

_MOST_FLAGS, _MOST_REASONS, _MOST_SUGGESTED = 8, 3, 3


def render(fixing: Fixing, invocation: Invocation, options: Sequence[str]) -> str:
    """`options` are those that a second `fix` would need to stay on the same files and lanes."""
    out = Screen()
    out.prose(_headline(fixing))
    out.gap()
    _flags(out, fixing)
    for macro in fixing.macros:
        out.gap()
        out.prose(
            f"Not every compiler takes [[{macro.attribute}]]. Define this in a header that every file "
            "includes, and clang then suggests the macro."
        )
        for line in macro.lines:
            out.line(f"  {line}")
    out.gap()
    out.steps(_steps(fixing, invocation, options))
    return out.text()


def _headline(fixing: Fixing) -> str:
    if not fixing.files:
        return (
            f"Nothing was fixed, of {count(len(fixing.left), 'site')}." if fixing.left else "No site to fix."
        )
    code = "The generated code is unchanged" if fixing.code_is_same else "The generated code has CHANGED"
    have = "has" if len(fixing.proved_on) == 1 else "have"
    return (
        f"{'Fixed' if fixing.written else 'The patch fixes'} {count(len(fixing.fixed), 'site')} in "
        f"{count(len(fixing.files), 'file')}, in {count(fixing.rounds, 'round')}. {code}"
        + f", and {listing(fixing.proved_on)} {have} nothing new" * bool(fixing.proved_on)
        + "."
        + f" It is not proved on {listing(fixing.unproved_on, last='or')}." * bool(fixing.unproved_on)
    )


def _flags(out: Screen, fixing: Fixing) -> None:
    fixed = Counter(site.label for site in fixing.fixed)
    left: dict[str, list[Left]] = {flag: [] for flag in fixed}
    for each in fixing.left:
        left.setdefault(each.site.label, []).append(each)
    if not left:
        return
    offered = Counter(each.site.label for each in fixing.left if each.reason.kind is not Why.NO_FIX)
    flags = sorted(left, key=lambda flag: (-fixed[flag], -offered[flag], -len(left[flag]), flag))
    table = Screen()
    table.table([("fixed", "left", "flag"), *((fixed[each], len(left[each]), each) for each in flags)])
    out.line(table.lines[0])
    for flag, row in zip(flags[:_MOST_FLAGS], table.lines[1:], strict=False):
        reasons = Counter(each.reason.sentence for each in left[flag]).most_common(_MOST_REASONS)
        said = [f"{number:,}: " * (number < len(left[flag])) + sentence for sentence, number in reasons]
        if len(said) == 1 and len(f"{row}  {said[0]}") <= WIDTH:
            out.line(f"{row}  {said[0]}")
            continue
        out.line(row)
        for sentence in said:
            out.prose(sentence, indent=row.index(flag) + 2, hang=2)
    if rest := flags[_MOST_FLAGS:]:
        sums = f"{sum(fixed[each] for each in rest):,} fixed, {sum(len(left[each]) for each in rest):,} left"
        out.line(f"  and {count(len(rest), 'more flag')}: {sums}. --format json lists every site.")


def _steps(fixing: Fixing, invocation: Invocation, options: Sequence[str]) -> Iterator[tuple[str, str]]:
    choices = Counter(each.site.label for each in fixing.left if each.reason.kind is Why.NOT_NAMED)
    if choices:
        named = repeated("--flag", (flag for flag, _ in choices.most_common(_MOST_SUGGESTED)))
        purpose = "A choice can hide a bug. To see those that leave the code unchanged"
        yield purpose, invocation.on_build("fix", *named, *options, "--diff")
    if fixing.macros:
        again = repeated("--flag", fixing.named) + ["--diff"] * (not fixing.written)
        yield "Once it is defined", invocation.on_build("fix", *again, *options)
    if not fixing.written:
        return
    if fixing.retired:
        action = "Take them out of the budget" if fixing.entries_can_go else "See which suppressions can go"
        words = repeated("--flag", fixing.retired) + ["--write"] * fixing.entries_can_go
        yield (
            f"No site is left of {listing(fixing.retired, most=2)}. {action}",
            invocation.on_build("prune", *words),
        )
    elif fixing.files and len(fixing.configs) == 1:
        yield "Lock it in", invocation.on_build("update")
    elif fixing.files and fixing.configs:
        for config in fixing.configs:
            yield f"If this build is {config}, lock it in", invocation.on_build("update", "--config", config)
    elif fixing.files and invocation.path:
        yield "The budget has no config for this compiler. See how it stands", invocation.on_build("check")
