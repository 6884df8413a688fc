"""The one-line summary of a budget's history."""

from warnbudget.project.history import History
from warnbudget.support.words import count


def summary(history: History) -> str:
    first, last = history.points[0], history.points[-1]
    text = (
        f"from {count(first.total, 'site')} on {first.date} to {last.total:,} on {last.date}, "
        f"in {count(len(history.points), 'revision')}"
    )
    before, now = len(first.configs), len(last.configs)
    if before != now:
        return f"{text}. These are sums over {count(before, 'lane')} then and {now:,} now"
    return f"{text}. These are sums over {now:,} lanes" if now > 1 else text
