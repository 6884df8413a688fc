"""A budget as YAML text."""

import json
import re
from dataclasses import asdict
from datetime import date
from typing import Any

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget, GeneratedEntry, Suppression
from warnbudget.model.compiler import Compiler
from warnbudget.support.paths import normalize

Data = dict[str, Any]
# Text that YAML reads back unchanged without quotes.
_PLAIN = re.compile(
    r"-W[\w#+=-]+|(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z](?:[\w ./()+-]*[\w.)])?", re.A
)
_HEAD = """\
# A warning budget. `warnbudget check{log}` fails when a flag has more sites
# (distinct file:line:column) than it is given here. A flag not listed has 0.
# `warnbudget update{log}` lowers the numbers as warnings are fixed.
"""
_COMMENTS = {
    "generate": "written again whenever the budget changes",
    "build": "the build folder, from the project's root",
    "compiler": "what these numbers were taken with",
    "units": "files compiled by a full build",
    "compiler_flags": "how its flags differ from warnbudget's catalogue",
}
_VERSION_1_ORDER = (
    *("version", "build", "executable", "env", "compiler", "compiler_version", "bumped_from", "gpu_targets"),
    *("codegen_for", "units", "units_exact", "generate", "ignore", "avalanche", "flags", "suppress"),
    "compiler_flags",
)


class ByFlag(Data):
    """A mapping whose keys are flags, which a file may spell in several ways."""


class FlagEntry(Data):
    """An entry of `flags`, which is written as a bare number when it has only `max`."""


class OneLine(Data):
    """A mapping that is short enough for `{key: value}`."""


def file_data(configs: BudgetConfigs) -> Data:
    """The budget in the order and shape of its file. Keys with no value are left out."""
    if configs.version == 1:
        return as_data(configs.choose())
    by_name = {budget.config: _config(budget) for budget in configs}
    return {"version": configs.version, **_shared(configs.shared), "configs": by_name}


def as_data(budget: Budget) -> Data:
    """One config with the shared keys, as a version 1 file holds them."""
    data = {"version": 1, **_shared(budget), **_config(budget)}
    return {key: data[key] for key in _VERSION_1_ORDER if key in data}


def new_file(configs: BudgetConfigs) -> str:
    lines = []
    for key, value in file_data(configs).items():
        if key == "avalanche":
            lines += ["# When a new compiler adds this much, exit 3 and propose suppressions."]
        if key != "suppress" or value:
            first, *rest = block({key: value}, 0)
            lines += [f"{first}  # {_COMMENTS[key]}" if key in _COMMENTS else first, *rest]
    # The bare commands work only once the budget names a build folder.
    log = "" if any(budget.build for budget in configs) else " LOG"
    return _HEAD.format(log=log) + "\n".join(lines) + "\n"


def shortest(value: Any) -> Any:
    """`19` for `{max: 19}`."""
    return value["max"] if isinstance(value, FlagEntry) and value.keys() == {"max"} else value


def needs_lines(value: Any) -> bool:
    """Whether the value is written below its key, and not beside it."""
    if isinstance(value, list):
        return any(isinstance(item, dict) for item in value)
    return isinstance(shortest(value), dict) and bool(value) and not isinstance(value, OneLine)


def block(data: Data | list[Data], indent: int) -> list[str]:
    """The lines of YAML's indented style."""
    if isinstance(data, list):
        return [f"{' ' * indent}- {flow(item)}" for item in data]
    lines = []
    for key, value in data.items():
        head = f"{' ' * indent}{flow(key)}:"
        lines += [head, *block(value, indent + 2)] if needs_lines(value) else [f"{head} {flow(value)}"]
    return lines


def flow(value: Any) -> str:
    """The value in YAML's one-line style, with brackets and braces."""
    value = shortest(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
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
    return _without_none(
        generate=list(map(_generated_entry, budget.generate)) or None,
        ignore=list(budget.ignore) or None,
        avalanche=OneLine(asdict(budget.avalanche)),
        suppress=ByFlag({flag: _suppression(entry) for flag, entry in budget.suppress.items()}),
    )


def _config(budget: Budget) -> Data:
    compiler = budget.compiler
    return _without_none(
        build=budget.build and normalize(budget.build),
        executable=budget.executable,
        env=OneLine(budget.env) or None,
        compiler=compiler and compiler.name,
        compiler_version=budget.compiler_version,
        bumped_from=budget.bumped_from and budget.bumped_from.name,
        gpu_targets=list(budget.gpu_targets) or None,
        codegen_for=list(budget.codegen_for) or None,
        units=budget.units,
        units_exact=budget.units_exact or None,
        flags=ByFlag({flag: _allowance(entry) for flag, entry in budget.flags.items()}),
        compiler_flags=compiler and _compiler_flags(compiler, budget.compiler_version),
    )


def _compiler_flags(compiler: Compiler, version: str | None) -> Data | None:
    # With a version and no `compiler_flags`, the reader takes the flags to be the catalogue's.
    if not compiler.base or (version and compiler == Compiler(compiler.name, base=compiler.name)):
        return None
    added, removed = list(compiler.added) or None, list(compiler.removed) or None
    return _without_none(of=compiler.name, base=compiler.base, added=added, removed=removed)


def _generated_entry(entry: GeneratedEntry) -> OneLine:
    return OneLine(
        _without_none(
            path=normalize(entry.path), format=entry.format, demote_budgeted=entry.demote_budgeted or None
        )
    )


def _allowance(entry: Allowance) -> FlagEntry:
    limit: Data = {"max": entry.max} if entry.paths is None else {"paths": dict(entry.paths)}
    targets = None if entry.targets is None else OneLine(entry.targets)
    details = _without_none(
        targets=targets, off_in=entry.off_in or None, reason=entry.reason, expires=entry.expires
    )
    return FlagEntry(limit | details)


def _suppression(entry: Suppression) -> Data:
    return _without_none(
        reason=entry.reason,
        expires=entry.expires,
        mode=entry.mode,
        paths=list(entry.paths) or None,
        spellings=list(entry.spellings) or None,
        children=None if entry.children is None else ByFlag(entry.children),
    )


def _without_none(**values: Any) -> Data:
    return {key: value for key, value in values.items() if value is not None}
