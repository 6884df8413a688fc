"""The result of `prune`."""

import os
from collections.abc import Iterable, Iterator, Sequence

from warnbudget.commands.prune import Pruning
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.invocation import Invocation, repeated
from warnbudget.support.words import count, listing
from warnbudget.suppressions.prune.findings import UNKNOWN, UNUSED, FlagFinding, PragmaFinding

_MOST_UNKNOWN = 5


def render(pruning: Pruning, invocation: Invocation, again: Sequence[str]) -> str:
    """`again` are the options that named the flags, and the lanes after the first."""
    out = Screen()
    others = "and this configuration; another may" if len(pruning.lanes) == 1 else "only; another lane may"
    out.prose(
        f"With {listing(pruning.lanes, 20)} {others} need other suppressions. "
        "A flag's sites include its children's."
    )
    out.gap()
    if pruning.flags:
        _flags(out, pruning.flags)
    elif "--flag" not in again:
        out.line("Neither the compile commands nor the budget suppress anything.")
    if pruning.pragmas:
        out.gap()
        _pragmas(out, pruning.pragmas)
    out.gap()
    if removed := pruning.removed_pragmas:
        out.line(f"Removed {count(len(removed), 'pragma')}: {listing(map(_place, removed), 3)}")
    out.steps(_next_steps(pruning, invocation, again))
    return out.text()


def _flags(out: Screen, findings: Sequence[FlagFinding]) -> None:
    rows = [
        (
            each.status,
            each.sites,
            "+".join(["budget"] * each.in_budget + ["build"] * each.in_commands),
            each.flag,
            listing((f"{path}:{line}" for path, line in each.declared_at), 2) + " *" * each.text_match,
        )
        for each in sorted(findings, key=lambda each: each.status)
    ]
    heading = "declared at" * any(each.declared_at for each in findings)
    out.table([("status", "sites", "in", "flag", heading), *rows])
    if any(each.text_match for each in findings):
        out.line("  * only a text match")
    out.gap()
    _grouped(out, ((each.because, each.flag) for each in findings), most=100)
    for each in findings:
        if each.stale_paths:
            out.prose(f"{each.flag}: no site matches its path {listing(each.stale_paths, last='or')}", hang=2)


def _pragmas(out: Screen, findings: Sequence[PragmaFinding]) -> None:
    unknown = [each for each in findings if each.status == UNKNOWN]
    shown = [*(each for each in findings if each.status != UNKNOWN), *unknown[:_MOST_UNKNOWN]]
    rows = [
        (each.status, each.sites, each.flag, _place(each))
        for each in sorted(shown, key=lambda each: each.status)
    ]
    out.table([("status", "sites", "pragma", "at"), *rows])
    if unlisted := unknown[_MOST_UNKNOWN:]:
        out.line(f"  and {count(len(unlisted), 'more unknown pragma')}; --format json lists them")
    out.gap()
    _grouped(out, ((each.because, _place(each)) for each in findings))
    _grouped(out, ((_exposure(each), _place(each)) for each in findings))
    leak = "no push and pop around it, so it leaks into the code that includes the header"
    _grouped(out, ((leak, _place(each)) for each in findings if each.leaks))


def _exposure(pragma: PragmaFinding) -> str | None:
    if pragma.floods:
        how = "its guard is not enough" if pragma.guarded else "unguarded"
        return f"{how}, so {pragma.flag} floods {listing(pragma.floods)}"
    if pragma.too_new_for:
        return f"unguarded, so {pragma.flag} would flood {pragma.too_new_for} and older"
    return None


def _grouped(out: Screen, remarks: Iterable[tuple[str | None, str]], most: int = 3) -> None:
    """Each remark once, after the things that it is about."""
    subjects: dict[str, list[str]] = {}
    for remark, subject in remarks:
        if remark:
            subjects.setdefault(remark, []).append(subject)
    for remark in sorted(subjects):
        out.prose(f"{listing(subjects[remark], most)}: {remark}", hang=2)


def _place(pragma: PragmaFinding) -> str:
    return f"{pragma.path}:{pragma.line}"


def _next_steps(pruning: Pruning, invocation: Invocation, again: Sequence[str]) -> Iterator[tuple[str, str]]:
    flooded = {
        name for each in pruning.pragmas if not each.in_macro for name in each.floods
    } & pruning.flooded.keys()
    if flooded and not pruning.removed_pragmas:
        flags = ["-Wunknown-warning-option"] * any("clang" in name for name in flooded)
        flags += ["-Wunknown-pragmas", "-Wpragmas"] * any("gcc" in name for name in flooded)
        words = repeated("--flag", flags) + repeated(
            "--with", (pruning.flooded[name] for name in sorted(flooded))
        )
        yield "Guard the pragmas that flood", invocation.on_build("fix", *words)
    if pruning.removed and os.path.exists(invocation.generated.path):
        yield "Take them out of the build", invocation.generate()
    entries = any(each.status == UNUSED and each.in_budget and not pruning.removed for each in pruning.flags)
    pragmas = any(each.status == UNUSED for each in pruning.pragmas) and not pruning.removed_pragmas
    pragmas = pragmas and not pruning.unproved
    is_open = any(each.status == UNKNOWN and each.in_budget for each in pruning.flags)
    if is_open and (others := dict.fromkeys(filter(None, pruning.awaited.values()))):
        words = [word for executable in others for word in ("--with", executable)]
        yield "Judge on the other lanes' compilers too", invocation.on_build("prune", *again, *words)
    if (entries or pragmas) and pruning.complete and not pruning.awaited:
        yield (
            "Remove what is unused",
            invocation.on_build("prune", *again, "--write", *["--pragmas"] * pragmas),
        )
