"""A budget as YAML text."""

import json
import re
from dataclasses import asdict
from datetime import date
from typing import Any

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget, Suppression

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
_VERSION_1_ORDER = (
    "version compiler bumped_from units units_exact ignore avalanche flags suppress compiler_flags"
)


class ByFlag(Data):
    """A mapping whose keys are flags, which a file may spell in several ways."""


class Limit(Data):
    """An entry of `flags`, which is written as a bare number when it has only `max`."""


class OneLine(Data):
    """A mapping that is short enough for `{key: value}`."""


def file_data(lanes: BudgetConfigs) -> Data:
    """The budget in the order and shape of its file, less what has no value."""
    if lanes.version == 1:
        return as_data(lanes.choose())
    configs = {name: _config(budget) for name, budget in lanes.configs.items()}
    return {"version": lanes.version, **_shared(lanes.shared), "configs": configs}


def as_data(budget: Budget) -> Data:
    """One config with the shared keys, as a version 1 file holds them."""
    data = {"version": 1, **_shared(budget), **_config(budget)}
    return {key: data[key] for key in _VERSION_1_ORDER.split() if key in data}


def new_file(lanes: BudgetConfigs) -> str:
    lines = []
    for key, value in file_data(lanes).items():
        if key == "avalanche":
            lines += ["# When a new compiler adds this much, exit 3 and propose suppressions."]
        if key != "suppress" or value:
            first, *rest = block({key: value}, 0)
            lines += [f"{first}  # {_COMMENTS[key]}" if key in _COMMENTS else first, *rest]
    return _HEAD + "\n".join(lines) + "\n"


def shortest(value: Any) -> Any:
    """`19` for `{max: 19}`."""
    return value["max"] if isinstance(value, Limit) and value.keys() == {"max"} else value


def needs_lines(value: Any) -> bool:
    return isinstance(shortest(value), dict) and bool(value) and not isinstance(value, OneLine)


def block(data: Data, indent: int) -> list[str]:
    lines = []
    for key, value in data.items():
        head = f"{' ' * indent}{flow(key)}:"
        lines += [head, *block(value, indent + 2)] if needs_lines(value) else [f"{head} {flow(value)}"]
    return lines


def flow(value: Any) -> str:
    value = shortest(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, int | date):
        return str(value).lower()
    return str(value) if _PLAIN.fullmatch(value) else double_quoted(value)


def double_quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)


def _shared(budget: Budget) -> Data:
    return _present(
        ignore=list(budget.ignore) or None,
        avalanche=OneLine(asdict(budget.avalanche)),
        suppress=ByFlag({flag: _suppression(entry) for flag, entry in budget.suppress.items()}),
    )


def _config(budget: Budget) -> Data:
    compiler = budget.compiler
    differences = None
    if compiler and compiler.base:
        added, removed = list(compiler.added) or None, list(compiler.removed) or None
        differences = _present(of=compiler.name, base=compiler.base, added=added, removed=removed)
    return _present(
        compiler=compiler and compiler.name,
        bumped_from=budget.bumped_from and budget.bumped_from.name,
        units=budget.units,
        units_exact=budget.units_exact or None,
        flags=ByFlag({flag: _allowance(entry) for flag, entry in budget.flags.items()}),
        compiler_flags=differences,
    )


def _allowance(entry: Allowance) -> Limit:
    limit: Data = {"max": entry.max} if entry.paths is None else {"paths": dict(entry.paths)}
    targets = None if entry.targets is None else OneLine(entry.targets)
    details = _present(
        targets=targets, off_in=entry.off_in or None, reason=entry.reason, expires=entry.expires
    )
    return Limit(limit | details)


def _suppression(entry: Suppression) -> Data:
    return _present(
        reason=entry.reason,
        expires=entry.expires,
        mode=entry.mode,
        paths=list(entry.paths) or None,
        spellings=list(entry.spellings) or None,
        children=None if entry.children is None else ByFlag(entry.children),
    )


def _present(**values: Any) -> Data:
    return {key: value for key, value in values.items() if value is not None}
