"""Which of a warning's notes are kept, when it has many.

Most notes only say how the compiler got there: through which templates, calls and macros. That backtrace is
shortened. The few that explain the warning, such as "param returned here", often come after it, and stay.
"""

from collections.abc import Sequence
from itertools import groupby

from warnbudget.model.site import Diagnostic
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.words import count

MOST_BACKTRACE_STEPS = 8
# -Wdocumentation and lists of overload candidates can run to hundreds.
MOST_EXPLANATIONS = 64
TOO_LONG = Diagnostic(None, None, None, "any later notes are not shown, because these are very long")
_BACKTRACE = lazy_regex(
    r"in (?:instantiation|evaluation|expansion|definition) of |in (?:call to|defaulted|implicit) "
    r"|while (?:substituting|checking|declaring|building|rewriting) |during template argument deduction"
    r"|expanded from |\(skipping \d"
)


def shortened(notes: Sequence[Diagnostic]) -> tuple[tuple[Diagnostic, ...], list[Diagnostic]]:
    """The notes to show, with a line in the place of each cut, and the instantiations that were cut."""
    if len(notes) <= MOST_BACKTRACE_STEPS:
        return tuple(notes), []
    room = {"backtrace step": MOST_BACKTRACE_STEPS, "note": MOST_EXPLANATIONS}

    def cut_as(note: Diagnostic) -> str | None:
        kind = "backtrace step" if _BACKTRACE.match(note.message) else "note"
        room[kind] -= 1
        return kind if room[kind] < 0 else None

    shown: list[Diagnostic] = []
    cut: list[Diagnostic] = []
    for kind, group in groupby(notes, cut_as):
        run = list(group)
        if kind:
            cut += run
            run = [Diagnostic(None, None, None, f"{count(len(run), f'more {kind}')} not shown")]
        shown += run
    return tuple(shown), [note for note in cut if note.message.startswith("in instantiation of ")]
