"""JSON text. Keys are sorted and there is no clock time, so equal inputs give equal bytes."""

import json
from collections.abc import Iterator
from typing import Any

from warnbudget.model import snapshot_json
from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.snapshot_json import site_to_json
from warnbudget.report.inert import HASH_COMMAND

VERSION = 1
_encode = json.JSONEncoder(sort_keys=True).encode


def line(value: Any) -> str:
    text = _encode(value)
    return HASH_COMMAND.sub(r"#\\u0023", text) if "##" in text else text


def document(members: dict[str, Any]) -> str:
    """A member a line, and a list's items a line each, which keeps diffs and grep useful."""
    parts = []
    for key, value in sorted(members.items()):
        if isinstance(value, list | Iterator):
            items = ",\n    ".join(map(line, value))
            parts.append(f'  "{key}": [\n    {items}\n  ]' if items else f'  "{key}": []')
        else:
            parts.append(f'  "{key}": {line(value)}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def of_snapshot(snapshot: Snapshot) -> str:
    return document(snapshot_json.to_json(snapshot))


def of_sites(snapshot: Snapshot) -> str:
    return "".join(f"{line(site_to_json(site))}\n" for site in snapshot.sites)


def flag_value(label: str) -> str | None:
    return None if label == UNFLAGGED else label
