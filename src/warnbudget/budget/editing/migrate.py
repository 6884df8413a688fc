"""Turning a version 1 text into version 2 by moving its lines, so that comments and spellings stay."""

import re

from warnbudget.budget.editing.text_editor import TextEditor
from warnbudget.budget.model import DEFAULT_CONFIG
from warnbudget.budget.reading.nodes import Node
from warnbudget.budget.reading.schema import CONFIG_KEYS

_Pairs = list[tuple[Node, Node]]
_LINE = re.compile(r"[^\r\n]+")


def to_version_2(old: str, root: Node) -> str:
    """The same budget, with the keys that are not shared moved under `configs: default:`."""
    text = TextEditor(old)
    version = next(value for key, value in root.pairs if key.text == "version")
    text.replace(version.start, version.end, "2")
    moving = [(key, value) for key, value in root.pairs if key.text in CONFIG_KEYS]
    if root.flow:
        _move_in_braces(text, root, moving)
    else:
        _move_lines(text, root, moving)
    return text.result()


def _move_lines(text: TextEditor, root: Node, moving: _Pairs) -> None:
    column = text.column(root.items[0])
    moved, at = "", text.entry_end(root, column)
    for key, value in moving:
        # The comments above the first key are about the whole file.
        start = text.line_start(key.start) if key is root.items[0] else text.entry_start(key)
        end = text.entry_end(value, column)
        moved += _LINE.sub(r"    \g<0>", text.old[start:end])
        text.replace(start, end, "")
        if key.text == "flags":  # `flags` stays in its place, so anchors still come before their aliases.
            at = start
    text.add_lines(at, [f"{' ' * column}configs:", f"{' ' * column}  {DEFAULT_CONFIG}:"])
    text.replace(at, at, moved)


def _move_in_braces(text: TextEditor, root: Node, moving: _Pairs) -> None:
    for key, value in moving:
        text.replace(key.start, text.after_comma(value), "")
    pairs = ", ".join(text.old[key.start : value.end] for key, value in moving)
    at = next((key for key, _ in moving if key.text == "flags"), root.items[0]).start
    text.replace(at, at, f'"configs": {{"{DEFAULT_CONFIG}": {{{pairs}}}}}, ')
