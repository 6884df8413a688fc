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
    on = [how if when == versions else f"{how} ({_ranges(when)})" for how, when in switches.items() if when]
    if facts["prints"] and not on:
        on = ["only by name, by a parent or by -Weverything"]
    is_group = facts["children"] and not facts["prints"]
    compilers = listing(filter(None, [versions and _ranges(versions), facts["gcc"]]))
    rows = {
        "known to": compilers or "no catalogued compiler",
        "kind": "a group; warnings print under its children's names" if is_group else "",
        "on": ", ".join(on),
        "parents": " ".join(facts["parents"]),
        "children": " ".join(facts["children"]),
    }
    if flags.can_be_suppressed(flag):
        rows["silence"] = f"{flags.silencing(flag)}, or demote with {flags.demoting(flag)}"
    for config, entry in facts["configs"].items():
        name = "budget" if len(facts["configs"]) == 1 else f"in {config}"
        rows[name] = _entry(entry) or ("" if is_group else "not listed, so 0")
    rows["suppress"] = _entry(facts["suppression"])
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
    added_lines = [f"{flag}  {_turned_on(flag, catalogue(), version)}".rstrip() for flag in added]
    for title, lines in (("Added:", added_lines), ("Removed:", removed)):
        if lines:
            out.gap()
            out.line(title)
        for line in lines:
            out.line(f"  {line}")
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
