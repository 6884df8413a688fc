"""`explain` in a terminal."""

from typing import Any

from warnbudget.commands.explain import FlagDifference
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.shipped import catalogue
from warnbudget.report.terminal.screen import Screen
from warnbudget.support.words import count, listing, spans


def of_flag(facts: dict[str, Any]) -> str:
    flag, versions = facts["flag"], facts["versions"]
    switches = {
        "by default": facts["on_by_default"],
        "partly by default": facts["partly_on_by_default"],
        "by -Wall": facts["in_wall"],
        "by -Wextra": facts["in_wextra"],
    }
    on = [how + ("" if when == versions else f" ({_ranges(when)})") for how, when in switches.items() if when]
    is_group = facts["children"] and not facts["prints"]
    rows = {
        "known to": listing(filter(None, [versions and _ranges(versions), facts["gcc"]]))
        or "no catalogued compiler",
        "kind": is_group and "a group; warnings print under its children's names",
        "on": ", ".join(on) or (facts["prints"] and "only by name, by a parent or by -Weverything"),
        "parents": " ".join(facts["parents"]),
        "children": " ".join(facts["children"]),
        "silence": flags.can_be_suppressed(flag)
        and f"{flags.silencing(flag)}, or demote with {flags.demoting(flag)}",
        **{
            "budget" if len(facts["configs"]) == 1 else f"in {config}": _entry(entry)
            or (not is_group and "not listed, so 0")
            for config, entry in facts["configs"].items()
        },
        "suppress": _entry(facts["suppression"]),
    }
    out = Screen()
    out.line(flag)
    for name, value in rows.items():
        if value:
            out.prose(f"{name + ': ':<10}{value}", indent=2, hang=10)
    if facts["reference"]:
        out.line(facts["reference"])
    return out.text()


def of_bump(difference: FlagDifference) -> str:
    old, new, added, removed = difference.old.name, difference.new.name, difference.added, difference.removed
    version = catalogue().version_of(difference.new)
    out = Screen()
    out.line(f"{old} -> {new}: {count(len(added), 'flag')} added, {len(removed):,} removed")
    for title, names in (("Added:", added), ("Removed:", removed)):
        if names:
            out.gap()
            out.line(title)
        for flag in names:
            out.line(f"  {flag}  {_turned_on(flag, catalogue(), version) if names is added else ''}".rstrip())
    return out.text()


def _turned_on(flag: str, catalogue: Catalogue, version: int | None) -> str:
    if version in catalogue.default_in(flag) | catalogue.partly_default_in(flag):
        return "(on by default)"
    groups = catalogue.ancestors(flag, version)
    return next((f"(in {group})" for group in ("-Wall", "-Wextra") if group in groups), "")


def _entry(data: dict[str, Any] | None) -> str:
    return "; ".join(f"{key} {_value(value)}" for key, value in (data or {}).items() if value != {})


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return listing(f"{name} {number}" for name, number in value.items())
    return listing(value) if isinstance(value, list) else str(value)


def _ranges(versions: list[int]) -> str:
    return "clang " + ", ".join(spans(versions, " to "))
