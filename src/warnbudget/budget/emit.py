"""A budget as YAML text."""

import json
import re
from dataclasses import asdict
from datetime import date
from typing import Any

from warnbudget.budget.model import VERSION, Allowance, Budget, Suppression

Data = dict[str, Any]
_PLAIN = re.compile(
    r"-W[\w#+=-]+|(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z](?:[\w ./()+-]*[\w.)])?", re.A
)
_HEAD = """\
# A warning budget. `warnbudget check LOG` fails when a flag has more sites
# (distinct file:line:column) than it is given here. A flag not listed has 0.
# `warnbudget update LOG` lowers the numbers as warnings are fixed.
"""
_COMMENTS = {
    "compiler": "what these numbers were taken with",
    "units": "files compiled by a full build",
    "compiler_flags": "how its flags differ from warnbudget's catalogue",
}


def as_data(budget: Budget) -> Data:
    """The budget in the order and shape of its file, less what has no value."""
    compiler = budget.compiler
    differences = None
    if compiler and compiler.base:
        lists = {"added": list(compiler.added) or None, "removed": list(compiler.removed) or None}
        differences = _present({"of": compiler.name, "base": compiler.base, **lists})
    return _present(
        {
            "version": VERSION,
            "compiler": compiler and compiler.name,
            "bumped_from": budget.bumped_from and budget.bumped_from.name,
            "units": budget.units,
            "ignore": list(budget.ignore) or None,
            "avalanche": asdict(budget.avalanche),
            "flags": {flag: _allowance(entry) for flag, entry in budget.flags.items()},
            "suppress": {flag: _suppression(entry) for flag, entry in budget.suppress.items()},
            "compiler_flags": differences,
        }
    )


def new_file(budget: Budget) -> str:
    lines = []
    for key, value in as_data(budget).items():
        if key == "avalanche":
            lines += ["# When a new compiler adds this much, exit 3 and propose suppressions."]
            lines += [f"avalanche: {flow(value)}"]
        elif key != "suppress":
            first, *rest = block({key: value}, 0)
            lines += [f"{first}  # {_COMMENTS[key]}" if key in _COMMENTS else first, *rest]
    return _HEAD + "\n".join(lines) + "\n"


def shortest(value: Any) -> Any:
    """`19` for `{max: 19}`."""
    return value["max"] if isinstance(value, dict) and value.keys() == {"max"} else value


def block(data: Data, indent: int) -> list[str]:
    lines = []
    for key, value in data.items():
        head = f"{' ' * indent}{flow(key)}:"
        if isinstance(shortest(value), dict) and value:
            lines += [head, *block(value, indent + 2)]
        else:
            lines.append(f"{head} {flow(value)}")
    return lines


def flow(value: Any) -> str:
    value = shortest(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, int | date) or _PLAIN.fullmatch(value):
        return str(value)
    return double_quoted(value)


def double_quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)


def _allowance(entry: Allowance) -> Data:
    limit = {"max": entry.max} if entry.paths is None else {"paths": dict(entry.paths)}
    return _present({**limit, "reason": entry.reason, "expires": entry.expires})


def _suppression(entry: Suppression) -> Data:
    return _present(
        {
            "reason": entry.reason,
            "expires": entry.expires,
            "mode": entry.mode,
            "paths": list(entry.paths) or None,
            "spellings": list(entry.spellings) or None,
            "children": None if entry.children is None else dict(entry.children),
        }
    )


def _present(data: Data) -> Data:
    return {key: value for key, value in data.items() if value is not None}
