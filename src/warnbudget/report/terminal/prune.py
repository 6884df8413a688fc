"""The result of `prune`."""

from collections.abc import Iterable, Sequence

from warnbudget.commands.prune import Pruning
from warnbudget.project.budget_update import Update
from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.advice.after_prune import after_prune
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count, listing
from warnbudget.suppressions.prune.findings import UNKNOWN, FlagFinding, PragmaFinding

_MOST_UNKNOWN = 5


def render(pruning: Pruning, invocation: Invocation, again: Sequence[str]) -> str:
    """`again` are the options that named the flags, and the lanes after the first."""
    out = Screen()
    out.prose(
        f"With {listing(pruning.lanes, 20)}. A build with other options may need other suppressions. "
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
    out.steps(after_prune(pruning, invocation, again))
    return out.text()


def of_saving(saved: Update) -> str:
    has_regenerated = saved.after.shared.generate
    return f"Updated {saved.path}" + ("" if has_regenerated else ". Generate your suppression files again.")


def _flags(out: Screen, findings: Sequence[FlagFinding]) -> None:
    rows = [
        (
            finding.status,
            finding.sites,
            _origin(finding),
            finding.flag,
            _declared_at(finding),
        )
        for finding in sorted(findings, key=lambda finding: finding.status)
    ]
    heading = "declared at" if any(finding.declared_at for finding in findings) else ""
    out.table([("status", "sites", "in", "flag", heading), *rows])
    if any(finding.text_match for finding in findings):
        out.line("  * only a text match")
    out.gap()
    _grouped(out, ((finding.because, finding.flag) for finding in findings), most=100)
    for finding in findings:
        if finding.stale_paths:
            out.prose(
                f"{finding.flag}: no site matches its path {listing(finding.stale_paths, last='or')}", hang=2
            )


def _origin(finding: FlagFinding) -> str:
    if finding.in_budget and finding.in_commands:
        return "budget+build"
    return "budget" if finding.in_budget else "build"


def _declared_at(finding: FlagFinding) -> str:
    places = listing((f"{path}:{line}" for path, line in finding.declared_at), 2)
    return f"{places} *" if finding.text_match else places


def _pragmas(out: Screen, findings: Sequence[PragmaFinding]) -> None:
    unknown = [finding for finding in findings if finding.status == UNKNOWN]
    shown = [*(finding for finding in findings if finding.status != UNKNOWN), *unknown[:_MOST_UNKNOWN]]
    rows = [
        (finding.status, finding.sites, finding.flag, _place(finding))
        for finding in sorted(shown, key=lambda finding: finding.status)
    ]
    out.table([("status", "sites", "pragma", "at"), *rows])
    if unlisted := unknown[_MOST_UNKNOWN:]:
        out.line(f"  and {count(len(unlisted), 'more unknown pragma')}; --format json lists them")
    out.gap()
    _grouped(out, ((finding.because, _place(finding)) for finding in findings))
    _grouped(out, ((_missing_guard(finding), _place(finding)) for finding in findings))
    leak = "no push and pop around it, so it leaks into the code that includes the header"
    _grouped(out, ((leak, _place(finding)) for finding in findings if finding.leaks))


def _missing_guard(pragma: PragmaFinding) -> str | None:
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
