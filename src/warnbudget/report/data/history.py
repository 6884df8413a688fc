"""The result of `history` as JSON."""

from dataclasses import asdict

from warnbudget.report.data.as_json import VERSION, document
from warnbudget.workflows.history import History


def render(history: History) -> str:
    return document(
        {
            "version": VERSION,
            "revisions": [asdict(point) | {"total": point.total} for point in history.points],
            "skipped": [{"commit": commit, "because": why} for commit, why in history.skipped],
        }
    )
