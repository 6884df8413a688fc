"""Numbers, dates, texts and lists from YAML nodes.

Values are read from the text as it was typed, so YAML's guesses (`no` is false, `1.10` is 1.1) play no part.
A mistake does not stop the reading: all are collected, so that the user sees them in one run.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date

from warnbudget.budget.reading.nodes import LIST, MAPPING, MOST_DEPTH, SCALAR, Node
from warnbudget.budget.user_values import parse_date
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import clip, did_you_mean, listing

_COUNT = re.compile(r"\+?(\d{1,12}|\d{1,3}(?:[,_]\d{3}){1,3})(?:\.0)?", re.A)


class ValueReader:
    def __init__(self) -> None:
        # (offset in the text, message)
        self.problems: list[tuple[int, str]] = []

    def complain(self, node: Node, message: str) -> None:
        self.problems.append((node.start, message))

    def reject(self, node: Node, what: str, allowed: str) -> None:
        found = (
            "nothing" if node.is_null else f"'{clip(node.text, 60)}'" if node.kind == SCALAR else node.kind
        )
        self.complain(node, f"{what} is {found}; it must be {allowed}")

    def entries(
        self, node: Node, what: str, name_of: Callable[[Node], str | None], depth: int = 0
    ) -> dict[str, Node]:
        """A mapping's values by name, with `<<` merged in and repeated names refused."""
        if node.kind != MAPPING or depth > MOST_DEPTH:
            if not node.is_null:
                self.reject(node, what, "a mapping of `key: value` lines, with a space after each colon")
            return {}
        inherited: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in node.pairs:
            if key.kind != SCALAR:
                self.reject(key, f"a key of {what}", "text")
            elif key.text == "<<":
                for source in value.items if value.kind == LIST else [value]:
                    inherited = self.entries(source, what, name_of, depth + 1) | inherited
            elif (name := name_of(key)) in own:
                others = f". It has {listing(own, 50)}" if 1 < len(own) <= 50 else ""
                self.complain(key, f"{clip(name, 80)} is repeated in {what}; keep one{others}")
            elif name is not None:
                own[name] = value
        return inherited | own

    def fields(
        self, node: Node, what: str, allowed: Sequence[str], misplaced: Mapping[str, str] | None = None
    ) -> dict[str, Node]:
        """A mapping with fixed keys. `misplaced` has the message for keys that belong somewhere else."""

        def name_of(key: Node) -> str | None:
            if key.text in allowed:
                return key.text
            if misplaced and key.text in misplaced:
                self.complain(key, f"{key.text} {misplaced[key.text]}")
            else:
                hint = did_you_mean(key.text.lower(), allowed)
                self.complain(
                    key, f"'{clip(key.text, 60)}' is not a key of {what}.{hint} Allowed: {', '.join(allowed)}"
                )
            return None

        return self.entries(node, what, name_of)

    def parsed(self, parse: Callable[[str], str], node: Node) -> str | None:
        try:
            return parse(node.text)
        except WarnbudgetError as error:
            self.complain(node, str(error))
            return None

    def counts(self, node: Node | None, what: str, name_of: Callable[[Node], str]) -> dict[str, int] | None:
        if node is None:
            return None
        return {name: self.count(value, name) for name, value in self.entries(node, what, name_of).items()}

    def count(self, node: Node, what: str, least: int = 0) -> int:
        found = _COUNT.fullmatch(node.text.strip())
        number = int(re.sub("[,_]", "", found[1])) if found else -1
        if number < least:
            self.reject(node, what, f"a whole number, {least} or more")
        return number

    def text(self, node: Node | None, what: str) -> str | None:
        if node is None or node.is_null:
            return None
        if node.kind != SCALAR:
            self.reject(node, what, "text; put it in quotes")
        return node.text

    def line(self, node: Node | None, what: str, allowed: str) -> str | None:
        """A name or a path: one line that is not blank and does not start with `-`, as an option would."""
        if node is None or node.is_null:
            return None
        if not (node.text.strip() and node.text.isprintable()) or node.text.startswith("-"):
            self.reject(node, what, allowed)
        return node.text

    def boolean(self, node: Node | None, what: str) -> bool:
        return self.choice(node, what, ["false", "true"]) == "true"

    def date(self, node: Node | None, what: str) -> date | None:
        if node is None or node.is_null:
            return None
        day = parse_date(node.text)
        if day is None:
            self.reject(node, what, "a date written YYYY-MM-DD")
        return day

    def choice(self, node: Node | None, what: str, allowed: Sequence[str]) -> str:
        """One of the allowed words. The first is the default."""
        if node is not None and node.text.lower() not in allowed:
            self.reject(node, what, listing(allowed, most=len(allowed), last="or"))
        return allowed[0] if node is None else node.text.lower()

    def items(self, node: Node | None, what: str) -> Iterator[Node]:
        """The items of a list of texts. A single text is read as a list of one."""
        if node is None or node.is_null:
            return
        for item in node.items if node.kind == LIST else [node]:
            if item.kind == SCALAR and not item.is_null:
                yield item
            else:
                self.reject(item, f"an item of {what}", "text")

    def pattern(self, node: Node) -> str:
        try:
            Patterns([node.text])
        except WarnbudgetError as error:
            self.complain(node, str(error))
        return node.text
