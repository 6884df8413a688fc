"""YAML as a tree that remembers where each value stands in the text."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

LINE_END = re.compile(r"\r\n?|\n")
MOST_DEPTH = 16
MOST_VALUES = 500_000
SCALAR, LIST, MAPPING = "text", "a list", "a mapping"
# An anchor or a tag, which stays when the value after it is replaced.
_PROPERTIES = re.compile(r"^(?:[&!]\S*\s+)+")
_NULLS = ("", "~", "null", "Null", "NULL")


class TextError(Exception):
    """The text is not one YAML document within the limits."""

    def __init__(self, index: int, message: str) -> None:
        self.index = index
        self.message = message


@dataclass(eq=False, slots=True)
class Node:
    kind: str
    start: int
    end: int
    text: str = ""
    quote: str = ""
    # Written in brackets or braces.
    flow: bool = False
    # A list's items, or a mapping's keys and values in turn.
    items: list["Node"] = field(default_factory=list)
    is_alias: bool = False
    aliases: list["Node"] = field(default_factory=list)
    # How many values it holds, with aliases expanded.
    size: int = 1

    @property
    def is_null(self) -> bool:
        return self.kind == SCALAR and not self.quote and self.text in _NULLS

    @property
    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True))


def compose(text: str) -> Node:
    # Each character that the parser would refuse is replaced by one other, so that the offsets stay right.
    readable = re.sub("[\ud800-\udfff\ufeff\x80-\x9f]", "\ufffd", text)
    # libyaml is much faster. If it fails, PyYAML's own parser explains the mistake better.
    with contextlib.suppress(yaml.YAMLError):
        if yaml.__with_libyaml__:
            return _Composer(readable).root(yaml.CSafeLoader(readable))
    loader = None
    try:
        loader = yaml.SafeLoader(readable)
        return _Composer(readable).root(loader)
    except yaml.reader.ReaderError as error:
        raise TextError(error.position, f"found the control character {chr(error.character)!a}") from error
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = "; the file has no-break spaces, which YAML does not take for spaces" if "\xa0" in text else ""
        raise TextError(mark.index if mark else 0, _explained(error) + hint) from error
    except (ValueError, OverflowError) as error:
        # PyYAML does not check the numbers in escapes and directives.
        raise TextError(
            loader.index if loader else 0, "not valid YAML: this number is out of range"
        ) from error


def _explained(error: yaml.MarkedYAMLError) -> str:
    if "'\\t'" in (error.problem or ""):
        return "found a tab; YAML allows only spaces here"
    if "alias" in (error.context or ""):
        return 'a pattern that starts with * needs quotes, as in "**"'
    return f"not valid YAML: {error.problem}" + (f" ({error.context})" if error.context else "")


class _Composer:
    def __init__(self, text: str) -> None:
        self._documents: list[Node] = []
        self._text = text
        self._open: list[tuple[Node, str | None]] = []
        self._anchors: dict[str, Node] = {}
        self._values = 0

    def root(self, loader: Any) -> Node:
        for event in iter(loader.get_event, None):
            self._take(event)
        return self._documents[0] if self._documents else Node(SCALAR, 0, 0)

    def _take(self, event: Any) -> None:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            written = self._text[start:end].rstrip()
            end = start + len(written)
            if event.anchor or event.tag:
                start = end - len(_PROPERTIES.sub("", written))
            self._add(Node(SCALAR, start, end, event.value, event.style or ""), event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) == MOST_DEPTH:
                raise TextError(start, f"nesting is deeper than {MOST_DEPTH} levels, which is the limit")
            kind = MAPPING if isinstance(event, yaml.MappingStartEvent) else LIST
            self._open.append((Node(kind, start, end, flow=bool(event.flow_style)), event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            node, anchor = self._open.pop()
            node.end = end if node.flow else node.items[-1].end
            node.size += sum(item.size for item in node.items)
            self._add(node, anchor, 1)
        elif isinstance(event, yaml.AliasEvent):
            origin = self._anchors.get(event.anchor or "")
            if origin is None:
                raise TextError(
                    start, f"*{event.anchor} names no anchor; if it is a pattern, put it in quotes"
                )
            alias = Node(origin.kind, start, end, origin.text, origin.quote, True, origin.items, True)
            alias.size = origin.size
            origin.aliases.append(alias)
            self._add(alias, None, alias.size)

    def _add(self, node: Node, anchor: str | None, values: int) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise TextError(
                node.start, f"with aliases expanded it has over {MOST_VALUES:,} values, the limit"
            )
        if anchor:
            self._anchors[anchor] = node
        if self._open:
            self._open[-1][0].items.append(node)
        elif self._documents and not node.is_null:
            raise TextError(node.start, "found a second YAML document; a budget is one")
        else:
            self._documents.append(node)
