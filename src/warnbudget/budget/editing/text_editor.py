"""Collecting replacements in a text and making them all at once, so that offsets stay valid meanwhile."""

import re

from warnbudget.budget.reading.nodes import LINE_END, Node

_COMMA = re.compile(r"\s*, *")
_COMMENT_LINE = re.compile(r"( *)#[^\r\n]*(?:\r\n?|\n)")


class TextEditor:
    def __init__(self, text: str) -> None:
        found = LINE_END.search(text)
        self.newline = found[0] if found else "\n"
        self._added_end = "" if text.endswith(("\n", "\r")) else self.newline
        self.old = text + self._added_end
        self._splices: list[tuple[int, int, str]] = []

    def replace(self, start: int, end: int, text: str) -> None:
        self._splices.append((start, end, text))

    def is_replaced(self, index: int) -> bool:
        return any(start <= index < end for start, end, _ in self._splices)

    def add_lines(self, at: int, lines: list[str]) -> None:
        self.replace(at, at, "".join(line + self.newline for line in lines))

    def result(self) -> str:
        parts, done = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self.old[done:start], text]
            done = end
        return ("".join(parts) + self.old[done:]).removesuffix(self._added_end)

    def line_start(self, index: int) -> int:
        return self.old.rfind(self.newline[-1], 0, index) + 1

    def line_end(self, index: int) -> int:
        found = LINE_END.search(self.old, index)
        return found.end() if found else len(self.old)

    def column(self, node: Node) -> int:
        return node.start - self.line_start(node.start)

    def after_comma(self, node: Node) -> int:
        """The offset after the comma that follows a value in `{...}`, or after the value if there is none."""
        found = _COMMA.match(self.old, node.end)
        return found.end() if found else node.end

    def entry_start(self, key: Node) -> int:
        """The start of the key's line, or of the comments that stand right above it."""
        start = self.line_start(key.start)
        while start:
            found = _COMMENT_LINE.match(self.old, self.line_start(start - 1))
            if not found or len(found[1]) > self.column(key):
                break
            start = found.start()
        return start

    def entry_end(self, value: Node, column: int) -> int:
        """The offset after the value's last line, and after comments below it indented past `column`."""
        end = self.line_end(value.end)
        while (found := _COMMENT_LINE.match(self.old, end)) and len(found[1]) > column:
            end = found.end()
        return end
