"""The result of `fix` as JSON."""

from typing import Any

from warnbudget.commands.fix import Fixing
from warnbudget.edits.tally import Left
from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.data.as_json import VERSION, document


def render(fixing: Fixing) -> str:
    patch = {} if fixing.written else {"patch": fixing.patch.decode(errors="surrogateescape")}
    return document(
        {
            "version": VERSION,
            "fixed": map(site_to_json, fixing.fixed),
            "left": map(_left, fixing.left),
            "files": list(fixing.files),
            "rounds": fixing.rounds,
            "code_is_same": fixing.code_is_same,
            "proved_on": list(fixing.proved_on),
            "unproved_on": list(fixing.unproved_on),
            "macros": ["\n".join(macro.lines) + "\n" for macro in fixing.macros],
            "remarks": list(fixing.remarks),
            **patch,
        }
    )


def _left(left: Left) -> dict[str, Any]:
    reason = left.reason
    detail = {"detail": reason.detail} if reason.detail else {}
    return {**site_to_json(left.site), "because": reason.sentence, "kind": reason.kind.value, **detail}
