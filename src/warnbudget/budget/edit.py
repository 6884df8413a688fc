"""Changing a budget file by splicing new values into its text, so that all other bytes stay."""

import re
from typing import Any

from warnbudget.budget import emit
from warnbudget.budget.document import Document, parse
from warnbudget.budget.lanes import Lanes
from warnbudget.budget.nodes import LINE_END, LIST, MAPPING, Node
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError

_COMMA = re.compile(r"(?:\s*, *)?")
_BLOCK_HEADER_COMMENT = re.compile(r"[|>][-+\d]*([ \t]+#[^\r\n]*)")
_KEYED_BY_FLAG = ("flags", "suppress", "children")


def save(document: Document, wanted: Lanes, catalogue: Catalogue) -> None:
    if wanted != document.lanes:
        files.write_whole(document.path, edited(document, wanted, catalogue), replacing=document.data)


def edited(document: Document, wanted: Lanes, catalogue: Catalogue) -> bytes:
    """The file's new bytes, which have been read back and found to mean `wanted`."""
    splicer = _Splicer(document.text)
    splicer.mapping(
        document.root, emit.as_data(document.budget), emit.as_data(wanted.choose()), by_flag=False
    )
    data = document.encoded(splicer.result())
    try:
        problem = "" if parse(data, document.path, catalogue).lanes == wanted else "its layout is unusual"
    except WarnbudgetError as error:
        problem = f"the result would be refused:\n{error}"
    if problem:
        raise WarnbudgetError(f"{document.path} is unchanged. Edit it by hand, because {problem}")
    return data


class _Splicer:
    def __init__(self, text: str) -> None:
        found = LINE_END.search(text)
        self._newline = found[0] if found else "\n"
        self._added_end = "" if text.endswith(("\n", "\r")) else self._newline
        self._text = text + self._added_end
        self._splices: list[tuple[int, int, str]] = []
        # Aliases of a value that changes, which must keep the old one.
        self._detached: set[Node] = set()

    def result(self) -> str:
        replaced = [(start, end) for start, end, _ in self._splices]
        for alias in self._detached:
            if not any(start <= alias.start < end for start, end in replaced):
                self._splices.append((alias.start, alias.end, _spelled_out(alias)))
        parts, done = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self._text[done:start], text]
            done = end
        return ("".join(parts) + self._text[done:]).removesuffix(self._added_end)

    def mapping(self, node: Node, old: emit.Data, new: emit.Data, by_flag: bool) -> None:
        own = {
            flags.typed(key.text) if by_flag and key.text != "<<" else key.text: (key, value)
            for key, value in node.pairs
        }
        for name in old.keys() - new.keys():
            if name in own:
                self._delete(node, *own.pop(name))
        additions: dict[Node | None, emit.Data] = {}
        last = max((value for _, value in own.values()), key=lambda value: value.end, default=None)
        previous = last
        for name, value in new.items():
            if name in own:
                previous = own[name][1]
                if value != old.get(name):
                    self._value(node, *own[name], old.get(name), value)
            elif value != old.get(name):
                additions.setdefault(previous, {})[name] = value
        for after, added in additions.items():
            self._insert(node, after, added)

    def _value(self, parent: Node, key: Node, node: Node, old: Any, new: Any) -> None:
        has_content = node.items or "#" in self._text[node.start : node.end]
        if node.kind == MAPPING and has_content and not node.is_alias and isinstance(new, dict):
            self._detached.update(node.aliases)
            self.mapping(node, old or {}, new, by_flag=key.text in _KEYED_BY_FLAG)
            return
        self._detach_all(node)
        value = emit.shortest(new)
        colon = self._text.find(":", key.end, node.start + 1) + 1
        if isinstance(value, dict) and value and not parent.flow:
            on_key_line = not self._text[colon : node.start].strip()
            self._splices.append((colon if on_key_line else node.start, node.end, ""))
            self._add_lines(node.end, emit.block(value, self._column(key) + 2))
        elif node.kind == LIST and not node.flow and isinstance(value, list):
            self._block_list(node, value)
        else:
            comment = _BLOCK_HEADER_COMMENT.match(self._text, node.start)
            text = " " * (node.start == colon) + _like(node, value) + (comment[1] if comment else "")
            self._splices.append((node.start, node.end, text))

    def _block_list(self, node: Node, values: list[str]) -> None:
        for item in node.items:
            if item.text not in values:
                self._splices.append((self._line_start(item.start), self._line_end(item.end), ""))
        dash = self._text[self._line_start(node.items[-1].start) : node.items[-1].start]
        present = {item.text for item in node.items}
        self._add_lines(node.end, [dash + emit.flow(value) for value in values if value not in present])

    def _insert(self, node: Node, after: Node | None, added: emit.Data) -> None:
        if not node.flow:
            self._add_lines((after or node).end, emit.block(added, self._column(node.items[0])))
            return
        pairs = ", ".join(f"{emit.flow(name)}: {emit.flow(value)}" for name, value in added.items())
        at = after.end if after else self._text.index("{", node.start) + 1
        self._splices.append((at, at, f", {pairs}" if after else pairs))

    def _delete(self, parent: Node, key: Node, value: Node) -> None:
        self._detach_all(value)
        if parent.flow and (comma := _COMMA.match(self._text, value.end)):
            self._splices.append((key.start, comma.end(), ""))
        elif (comment := self._text.find("#", value.end, self._line_end(value.end))) >= 0:
            self._splices.append((key.start, comment, ""))
        else:
            self._splices.append((self._line_start(key.start), self._line_end(value.end), ""))

    def _detach_all(self, node: Node) -> None:
        self._detached.update(node.aliases)
        for item in [] if node.is_alias else node.items:
            self._detach_all(item)

    def _add_lines(self, after: int, lines: list[str]) -> None:
        at = self._line_end(after)
        self._splices.append((at, at, "".join(line + self._newline for line in lines)))

    def _line_start(self, index: int) -> int:
        return self._text.rfind(self._newline[-1], 0, index) + 1

    def _line_end(self, index: int) -> int:
        found = LINE_END.search(self._text, index)
        return found.end() if found else len(self._text)

    def _column(self, node: Node) -> int:
        return node.start - self._line_start(node.start)


def _like(node: Node, value: Any) -> str:
    """The value, quoted as the one that it replaces was."""
    if isinstance(value, dict | list) or node.quote not in ("'", '"'):
        return emit.flow(value)
    if node.quote == "'" and str(value).isprintable():
        return "'" + str(value).replace("'", "''") + "'"
    return emit.double_quoted(str(value))


def _spelled_out(node: Node) -> str:
    if node.kind == MAPPING:
        return "{" + ", ".join(f"{_spelled_out(key)}: {_spelled_out(each)}" for key, each in node.pairs) + "}"
    if node.kind == LIST:
        return "[" + ", ".join(map(_spelled_out, node.items)) + "]"
    return node.text if re.fullmatch(r"[\w-]*|<<", node.text) and not node.quote else emit.flow(node.text)
