"""The result of `prune`."""

from warnbudget.report.terminal.screen import Screen
from warnbudget.suppressions.prune import Pruning


def render(pruning: Pruning) -> str:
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
