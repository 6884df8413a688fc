"""What `suppress` says beside the text that it renders."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from warnbudget.report.terminal.screen import Screen
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count, listing
from warnbudget.verdict.model import Verdict

if TYPE_CHECKING:
    from warnbudget.commands.suppress import Suppressions
    from warnbudget.suppressions.in_place.wrap_headers import Wrapping
    from warnbudget.suppressions.verify import Verification

_MOST_SHOWN = 10


def of_verification(result: "Verification") -> str:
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
        (attempt.lane, attempt.compiler.name, "FAILED" if attempt.problems else "ok", attempt.executable)
        for attempt in result.attempts
    ]
    has_names = any(attempt.lane != attempt.compiler.name for attempt in result.attempts)
    out.table(
        [row if has_names else row[1:] for row in [("lane", "compiler", "result", "executable"), *rows]]
    )
    out.gap()
    for flag, compiler in result.added:
        out.line(f"Added {flag}, which {compiler} showed next")
    for attempt in result.attempts:
        if attempt.problems:
            out.gap()
            out.reasons(f"With {attempt.lane}:", attempt.problems, 3)
            if fatal := sorted({site.label for site in attempt.output.sites if site.is_fatal}):
                out.prose(f"Still fatal: {' '.join(fatal[:_MOST_SHOWN])}", indent=2, hang=2)
    return out.text()


def of_partial_log(verdict: Verdict, invocation: Invocation) -> str:
    if verdict.snapshot.complete or verdict.snapshot.syntax_only or invocation.given.has_folder:
        return ""
    purpose, command = invocation.full_count(verdict.another_compiler)
    out = Screen()
    out.prose(f"warnbudget: more flags may follow. {purpose}:", hang=2)
    out.line(f"  {command}")
    return out.text()


def of_files(written: Sequence[str], unchanged: str | None, line_to_add: str | None) -> str:
    """`unchanged` is the file of -o if it was up to date, and `line_to_add` makes the build use it."""
    out = Screen()
    if unchanged:
        out.line(f"{unchanged} is up to date")
    if written:
        out.prose(
            f"Wrote {listing(written)}" + (f". Add `{line_to_add}` to the build." if line_to_add else "")
        )
    return out.text() if out.lines else ""


def of_debt(result: "Suppressions", invocation: Invocation) -> str:
    """The `fix` command for the flags that were just suppressed, if the compiler has fixes for them."""
    saved, out = result.saved, Screen()
    if not (saved and saved.before and result.verdict and invocation.given.has_folder):
        return ""
    added = saved.after.shared.suppress.keys() - saved.before.shared.suppress.keys()
    fixable = {site.label for site in result.verdict.snapshot.sites if site.has_own_fixit} & added
    out.steps(invocation.fixing(fixable, result.verdict.snapshot))
    return out.text() if out.lines else ""


def of_wrapping(wrapping: "Wrapping") -> str:
    out = Screen()
    if wrapping.headers:
        lanes, verb = wrapping.proved_on, "Wrapped" if wrapping.written else "The patch wraps"
        out.prose(
            f"{verb} {count(len(wrapping.headers), 'header')}, "
            f"which hides {count(wrapping.sites, 'site')}. {listing(lanes)} "
            f"{'has' if len(lanes) == 1 else 'have'} nothing new."
        )
        for path, flags in list(wrapping.headers.items())[:_MOST_SHOWN]:
            out.prose(f"{path}  {' '.join(flags)}", indent=2, hang=2)
        out.more(len(wrapping.headers) - _MOST_SHOWN, "header")
    elif not wrapping.refused:
        out.line("No header has a site to hide, so nothing was changed. --flag or --all chooses flags.")
    if wrapping.refused:
        out.gap()
        out.reasons("Not wrapped:", [f"{path}: {why}" for path, why in wrapping.refused.items()], _MOST_SHOWN)
    return out.text()
