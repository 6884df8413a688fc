"""The formats that `suppress` writes."""

import json
from collections.abc import Callable

from warnbudget.suppressions.formats import cmake, mappings, options, pragma
from warnbudget.suppressions.plan import Plan, Rendered


def _as_json(plan: Plan) -> Rendered:
    entries = [
        {
            "flag": flag,
            "mode": entry.mode,
            "reason": entry.reason,
            "expires": entry.expires and entry.expires.isoformat(),
            "paths": list(entry.paths),
            "children": dict(entry.children or {}),
        }
        for flag, entry in sorted(plan.entries.items())
    ]
    document = {"version": 1, "suppressions": entries, "options": options.options_of(plan)[0]}
    return Rendered(json.dumps(document, indent=2, sort_keys=True) + "\n")


SYNTAXES: dict[str, Callable[[Plan], Rendered]] = {
    "flags": options.as_line,
    "rsp": options.as_response_file,
    "cmake": cmake.as_file,
    "pragma": pragma.as_header,
    "pragma-push": pragma.as_push,
    "pragma-pop": pragma.as_pop,
    "mappings": mappings.as_file,
    "json": _as_json,
}
