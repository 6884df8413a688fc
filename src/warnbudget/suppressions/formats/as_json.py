"""Suppressions as JSON, for other tools."""

import json

from warnbudget.suppressions.formats import options
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan


def _render(plan: Plan) -> Rendered:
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


def _arguments(text: str, _: BuildCompiler) -> list[str]:
    return list(json.loads(text)["options"])


FORMAT = OutputFormat(
    _render,
    _arguments,
    comment=r'"(?:reason|expires)": .*',
    signature=r'\{\s*"options": \[[^\]]*\],\s*"suppressions": ',
)
