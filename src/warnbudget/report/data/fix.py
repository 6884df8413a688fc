"""The result of `fix` as JSON."""

from typing import Any

from warnbudget.commands.fix import Fixing
from warnbudget.edits.tally import Left
from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.data.as_json import VERSION, document


def render(fixing: Fixing, with_diffs: bool = False) -> str:
    patch = {} if fixing.written else {"patch": fixing.patch.decode(errors="surrogateescape")}
    return document(
        {
            "version": VERSION,
            "fixed": map(site_to_json, fixing.fixed),
            "left": (_left(left, with_diffs) for left in fixing.left),
            "narrowing": map(site_to_json, fixing.narrowing),
            "files": list(fixing.files),
            "rounds": fixing.rounds,
            "code_is_same": fixing.code_is_same,
            "lanes": list(fixing.lanes),
            "borrowed": list(fixing.borrowed),
            "proved_on": list(fixing.proved_on),
            "unproved_on": list(fixing.unproved_on),
            "macros": ["\n".join(macro.lines) + "\n" for macro in fixing.macros],
            "remarks": list(fixing.remarks),
            **patch,
        }
    )


def _left(left: Left, with_diffs: bool) -> dict[str, Any]:
    reason = left.reason
    optional = {
        "detail": reason.detail,
        "lane": reason.lane,
        "changed": reason.symbol,
        "code_diff": list(reason.code_diff) if with_diffs else None,
    }
    return {
        **site_to_json(left.site),
        "because": reason.sentence,
        "kind": reason.kind.value,
        **{key: value for key, value in optional.items() if value},
    }
