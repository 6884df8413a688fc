"""Replacing the values in a YAML text that differ between the old data and the new."""

import re
from collections.abc import Mapping
from typing import Any

from warnbudget.budget import emit
from warnbudget.budget.editing.text_editor import TextEditor
from warnbudget.budget.reading.nodes import LIST, MAPPING, Node
from warnbudget.model import flags
from warnbudget.support.patterns import exact_name

_BLOCK_HEADER_COMMENT = re.compile(r"[|>][-+\d]*([ \t]+#[^\r\n]*)")


def spliced(text: str, root: Node, old: emit.Data, new: emit.Data, renamed_keys: Mapping[str, str]) -> str:
    """Change a text that holds the values `old` so that it holds `new`.

    `renamed_keys` has the new key of each file that moved, by its old path.
    """
    splicer = _Splicer(TextEditor(text), renamed_keys)
    splicer.mapping(root, old, new)
    return splicer.result()


def _own_entries(node: Node, data: emit.Data) -> dict[str, tuple[Node, Node]]:
    """The keys and values that are written in the mapping itself, under the names that `data` has."""
    by_flag = isinstance(data, emit.ByFlag)
    return {
        flags.parse_flag(key.text) if by_flag and key.text != "<<" else key.text: (key, value)
        for key, value in node.pairs
    }


class _Splicer:
    def __init__(self, text: TextEditor, renamed_keys: Mapping[str, str]) -> None:
        self._text = text
        self._renamed_keys = renamed_keys
        # The aliases (`*name`) of values that change. They must keep the old value, so it is written out.
        self._detached: set[Node] = set()

    def result(self) -> str:
        for alias in [alias for alias in self._detached if not self._text.is_replaced(alias.start)]:
            self._text.replace(alias.start, alias.end, _spelled_out(alias))
        return self._text.result()

    def mapping(self, node: Node, old: emit.Data, new: emit.Data) -> None:
        """Edit one mapping: remove or rename keys, then change values, then add keys."""
        own, old = _own_entries(node, new), dict(old)
        # `compiler_flags` can be in the file and not in `old`, when it only repeats what `compiler` says.
        for name in [name for name in own if name not in new and (name in old or name == "compiler_flags")]:
            key, value = own.pop(name)
            successor = self._renamed_keys.get(exact_name(name) or "", name)
            if successor in new and successor not in old:
                self._text.replace(key.start, key.end, _quoted_like(key, successor))
                own[successor], old[successor] = (key, value), old[name]
            else:
                self._delete(node, key, value)
        last = max((value for _, value in own.values()), key=lambda value: value.end, default=None)
        if node.flow and last and last is not node.items[-1]:  # Its comma would be left before the `}`.
            self._text.replace(last.end, self._text.after_comma(last), "")
        # A new key goes after the one that precedes it in `new`, because the order of `paths` matters.
        # None stands for the start of the mapping. A key that overrides `<<` goes below it.
        previous = last if "<<" in own else None
        additions: dict[Node | None, emit.Data] = {}
        for name, value in new.items():
            if name in own:
                previous = own[name][1]
                if value != old.get(name):
                    self._value(node, *own[name], old.get(name), value)
            elif value != old.get(name):
                additions.setdefault(previous, {})[name] = value
        for after, added in additions.items():
            if after or not own:
                self._append(node, after, added)
            else:
                self._prepend(node, min((key for key, _ in own.values()), key=lambda key: key.start), added)

    def _value(self, parent: Node, key: Node, node: Node, old: Any, new: Any) -> None:
        text = self._text
        has_content = node.items or "#" in text.old[node.start : node.end]
        if node.kind == MAPPING and has_content and not node.is_alias and isinstance(new, dict):
            self._detached.update(node.aliases)
            self.mapping(node, old or {}, new)
            return
        self._detach_all(node)
        value = emit.shortest(new)
        colon = text.old.find(":", key.end, node.start + 1) + 1
        if node.kind == LIST and not node.flow and isinstance(value, list):
            self._block_list(node, old, value)
        elif emit.needs_lines(value) and not parent.flow:
            on_key_line = not text.old[colon : node.start].strip()
            text.replace(colon if on_key_line else node.start, node.end, "")
            text.add_lines(text.line_end(node.end), emit.block(value, text.column(key) + 2))
        else:
            comment = _BLOCK_HEADER_COMMENT.match(text.old, node.start)
            space = " " if node.start == colon else ""
            written = space + _quoted_like(node, value) + (comment[1] if comment else "")
            text.replace(node.start, node.end, written)

    def _block_list(self, node: Node, old: list[Any], new: list[Any]) -> None:
        """Edit a list that has a `- item` on each line. The items that stay keep their lines."""
        text = self._text
        kept = set(map(_item_name, new))
        present = {_item_name(value): (item, value) for item, value in zip(node.items, old, strict=True)}
        for item, value in zip(node.items, old, strict=True):
            if _item_name(value) not in kept:
                text.replace(text.line_start(item.start), text.line_end(item.end), "")
        dash = text.old[text.line_start(node.items[-1].start) : node.items[-1].start]
        waiting: list[str] = []
        for value in new:
            if _item_name(value) in present:
                item, old_value = present[_item_name(value)]
                text.add_lines(text.entry_start(item), waiting)
                waiting = []
                if value != old_value:
                    self.mapping(item, old_value, value)
            else:
                waiting.append(dash + emit.flow(value))
        text.add_lines(text.line_end(node.end), waiting)

    def _prepend(self, node: Node, first: Node, added: emit.Data) -> None:
        text = self._text
        if node.flow:
            text.replace(first.start, first.start, f"{emit.flow(added)[1:-1]}, ")
        else:
            text.add_lines(text.entry_start(first), emit.block(added, text.column(first)))

    def _append(self, node: Node, after: Node | None, added: emit.Data) -> None:
        text = self._text
        if not node.flow:
            column = text.column(node.items[0])
            text.add_lines(text.entry_end(after or node, column), emit.block(added, column))
            return
        pairs = emit.flow(added)[1:-1]
        at = after.end if after else text.old.index("{", node.start) + 1
        text.replace(at, at, f", {pairs}" if after else pairs)

    def _delete(self, parent: Node, key: Node, value: Node) -> None:
        text = self._text
        self._detach_all(value)
        if parent.flow:
            text.replace(key.start, text.after_comma(value), "")
        elif (comment := text.old.find("#", value.end, text.line_end(value.end))) >= 0:  # Keep the comment.
            text.replace(key.start, comment, "")
        else:
            text.replace(text.line_start(key.start), text.line_end(value.end), "")

    def _detach_all(self, node: Node) -> None:
        self._detached.update(node.aliases)
        for item in [] if node.is_alias else node.items:
            self._detach_all(item)


def _item_name(item: Any) -> Any:
    """The identity of a list's item: its text, or the `path` of an entry of `generate`."""
    return item["path"] if isinstance(item, dict) else item


def _quoted_like(node: Node, value: Any) -> str:
    """The value, quoted as the one that it replaces was."""
    if isinstance(value, dict | list | bool) or node.quote not in ("'", '"'):
        return emit.flow(value)
    if node.quote == "'" and str(value).isprintable():
        return "'" + str(value).replace("'", "''") + "'"
    return emit.double_quoted(str(value))


def _spelled_out(node: Node) -> str:
    """An alias's value, written in full on one line."""
    if node.kind == MAPPING:
        return "{" + ", ".join(f"{_spelled_out(key)}: {_spelled_out(item)}" for key, item in node.pairs) + "}"
    if node.kind == LIST:
        return "[" + ", ".join(map(_spelled_out, node.items)) + "]"
    return node.text if re.fullmatch(r"[\w-]*|<<", node.text) and not node.quote else emit.flow(node.text)
