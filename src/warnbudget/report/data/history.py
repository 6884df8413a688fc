"""The result of `history` as JSON."""

from dataclasses import asdict
from typing import Any

from warnbudget.project.history import History, Point
from warnbudget.report.data.as_json import VERSION, document


def render(history: History) -> str:
    return document(
        {
            "version": VERSION,
            "revisions": list(map(_revision, history.points)),
            "skipped": [{"commit": commit, "because": why} for commit, why in history.skipped],
            "shallow": history.shallow,
        }
    )


def _revision(point: Point) -> dict[str, Any]:
    return {
        "commit": point.commit,
        "date": point.date,
        "subject": point.subject,
        "compiler": point.compiler,
        "flags": point.flags,
        "events": list(map(asdict, point.events)),
        "total": point.total,
        "time": point.time,
        "configs": {
            name: {"compiler": lane.compiler, "flags": lane.flags, "total": lane.total}
            for name, lane in point.configs.items()
        },
    }
