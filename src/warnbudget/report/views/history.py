"""A budget's history, put in the words that every format shares."""

from warnbudget.commands.history import History
from warnbudget.support.words import count


def summary(history: History) -> str:
    first, last = history.points[0], history.points[-1]
    return (
        f"from {count(first.total, 'site')} on {first.date} to {last.total:,} on {last.date}, "
        f"in {count(len(history.points), 'revision')}"
    )
