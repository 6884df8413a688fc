"""A bump as JSON."""

from typing import Any

from warnbudget.commands.bump import Bump, BumpedLane
from warnbudget.report.data import as_json


def render(bump: Bump) -> str:
    return as_json.document(
        {
            "version": as_json.VERSION,
            "lanes": list(map(_lane, bump.lanes)),
            "files": [file.as_posix() for file in bump.files],
            "written": bump.written,
        }
    )


def _lane(lane: BumpedLane) -> dict[str, Any]:
    return {
        "config": lane.config,
        "old_compiler": lane.old_compiler.name if lane.old_compiler else None,
        "compiler": lane.compiler.name,
        "compiler_version": lane.version,
        "flags": [
            {
                "flag": as_json.flag_value(change.flag),
                "old": change.old,
                "new": change.new,
                "cause": change.cause,
                "action": change.action,
                "was": change.was,
                "likely_bug": change.is_likely_bug,
            }
            for change in lane.flags
        ],
        "caused_by_code": [as_json.flag_value(result.flag) for result in lane.caused_by_code],
    }
