"""The result of `suppress --verify`."""

from warnbudget.report.terminal.screen import Screen
from warnbudget.support.words import count
from warnbudget.suppressions.verify import Verification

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
