"""The results of `suppress --verify` and `prune`."""

from warnbudget.report.screen import Screen
from warnbudget.suppress.prune import Pruning
from warnbudget.suppress.verify import Verification
from warnbudget.words import count

_MOST_SHOWN = 10


def of_verification(result: Verification) -> str:
    out = Screen()
    rest = "; --verify-all tries every one" if len(result.files) < result.files_in_project else ""
    out.prose(
        f"Compiled {len(result.files):,} of {count(result.files_in_project, 'file')} "
        f"with the project's own options{rest}:"
    )
    for name in result.files[:_MOST_SHOWN]:
        out.line(f"  {name}")
    out.more(len(result.files) - _MOST_SHOWN, "file")
    out.gap()
    rows = [
        (trial.compiler.name, "FAILED" if trial.problems else "ok", trial.executable)
        for trial in result.trials
    ]
    out.table([("compiler", "result", "executable"), *rows])
    out.gap()
    for flag, compiler in result.added:
        out.line(f"Added {flag}, which {compiler} showed next")
    for trial in result.trials:
        if trial.problems:
            out.gap()
            out.reasons(f"With {trial.compiler.name}:", trial.problems, 3)
            if fatal := sorted({site.label for site in trial.output.sites if site.is_fatal}):
                out.prose(f"Still fatal: {' '.join(fatal[:_MOST_SHOWN])}", indent=2, hang=2)
    return out.text()


def of_pruning(pruning: Pruning) -> str:
    out = Screen()
    out.prose(
        f"With {pruning.compiler.name} and this configuration; another may need other suppressions. "
        "A flag's sites include its children's."
    )
    out.gap()
    rows = [
        (
            each.status,
            each.sites,
            "+".join(["budget"] * each.in_budget + ["build"] * each.in_commands),
            each.flag,
        )
        for each in sorted(pruning.findings, key=lambda each: each.status)
    ]
    if rows:
        out.table([("status", "sites", "in", "flag"), *rows])
    else:
        out.line("Neither the compile commands nor the budget suppress anything.")
    out.gap()
    for because in sorted({each.because for each in pruning.findings if each.because}):
        out.prose(
            f"{' '.join(each.flag for each in pruning.findings if each.because == because)}: {because}",
            hang=2,
        )
    return out.text()
