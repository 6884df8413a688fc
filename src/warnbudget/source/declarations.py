"""Looking up a name: where a file declares it, and in which scope.

It reads only the tokens around each use of the name, so it is quick on a large header. To list all that a
file declares, use statements.py and declarators.py. Like the outline that it reads, this is a good guess.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from warnbudget.source.outline import ANGLES, BEFORE_EXPRESSION, CLASS_KEYS, CONTROL_KEYWORDS, Outline
from warnbudget.source.statements import TEMPLATE_PARAMETERS

_TYPE_KEYS = (*CLASS_KEYS, "enum")
_NOT_IN_A_TYPE = BEFORE_EXPRESSION | {"new", "delete", "goto", "sizeof"}
_AFTER_DECLARED_NAME = (";", ",", "=", ")", "(", "[", "{", ":", ">")
_BEFORE_TYPE = ("", ";", "{", "}", "(", ",", ":", "<", "]", ")")
# Each is matched against the head of a block, with a space between tokens.
_NAMESPACE_HEAD = re.compile(r"\bnamespace ([\w: ]+)$")
_CLASS_HEAD = re.compile(r"\b(?:class|struct|union) (?:\w+ )*?((?:\w+ :: )*\w+)(?: final)?(?: : [^()]*)?$")
_METHOD_HEAD = re.compile(r"^[^(=]*?((?:\w+ :: )+)(?:~ )?(?:\w+|operator [^(]*) \(")


def _without_template_arguments(text: str) -> str:
    text, replaced = text.replace(">>", "> >"), 1
    while replaced:
        text, replaced = re.subn(r" < (?:[^<>]* )?>", "", text)
    return text


class Typedef(NamedTuple):
    """A `typedef` or a `using` that names a type."""

    # The namespaces and classes around it, the outermost first.
    scope: tuple[str, ...]
    # The tokens of the type that it stands for.
    target: tuple[str, ...]
    in_template: bool


class Declarations:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def of(self, name: str) -> list[range]:
        """Each declaration of a variable or function: its type, its name, and a function's parameters."""
        outline, found = self._outline, []
        for index in self._uses.get(name, ()):
            if (start := self.declaration_start(index)) is not None:
                last = outline.partner(index + 1) if outline.text(index + 1) == "(" else index
                found.append(range(start, last + 1))
        return found

    def declaration_start(self, name: int) -> int | None:
        """The first token of the declaration, if this token is the name that it declares."""
        return self._type_start(name) if self._outline.text(name + 1) in _AFTER_DECLARED_NAME else None

    def _type_start(self, name: int) -> int | None:
        """The first token of the type before this name. None if what stands there is no type."""
        outline, index, depth = self._outline, name - 1, 0
        if outline.text(index) == "::":
            return None
        while index >= 0:
            text = outline.text(index)
            depth -= ANGLES.get(text, 0)
            is_in_type = outline.is_word(index) or text in ("*", "&", "&&", "::", "...")
            if depth < 0 or text in _NOT_IN_A_TYPE or text in (";", "{", "}"):
                break
            if not (is_in_type or depth or text == "<"):
                break
            index -= 1
        is_type = depth <= 0 and index + 1 < name and outline.is_word(index + 1)
        return index + 1 if is_type and outline.text(index) in _BEFORE_TYPE else None

    def has_class_or_enum(self, name: str) -> bool:
        return any(self.count(key, name) for key in _TYPE_KEYS)

    def typedefs(self, name: str) -> Iterator[Typedef]:
        outline = self._outline
        for index in self._uses.get(name, ()):
            if outline.text(index - 1) == "using" and outline.text(index + 1) == "=":
                target = outline.texts(range(index + 2, outline.run_end(index, (";",))))
            elif outline.text(index + 1) == ";":
                target = outline.texts(range(outline.statement_start(index), index))
                if "typedef" not in target:
                    continue
                target = target[target.index("typedef") + 1 :]
            else:
                continue
            yield Typedef(self.scope_at(index), tuple(target), self.is_in_template(index))

    def scope_at(self, index: int) -> tuple[str, ...]:
        """The namespaces and classes around a token. The body of `void A::f() {` is in class A."""
        names: list[str] = []
        for head in self._outline.heads(index):
            text = _without_template_arguments(" ".join(self._outline.texts(head)))
            opens_block = self._outline.text(head.stop) == "{"
            found = _METHOD_HEAD.search(text) if text.partition(" ")[0] not in CONTROL_KEYWORDS else None
            if opens_block and not found:
                found = _NAMESPACE_HEAD.search(text) or _CLASS_HEAD.search(text)
            if found and (opens_block or ") : " in text):
                names[:0] = re.findall(r"\w+", found[1])
        return tuple(names)

    def is_in_template(self, index: int) -> bool:
        """A function or a lambda with an `auto` parameter is a template too."""
        for head in self._outline.heads(index):
            texts = self._outline.texts(head)
            text = " ".join(texts)
            has_auto_parameter = "(" in texts and "auto" in texts[texts.index("(") :]
            if TEMPLATE_PARAMETERS.search(text) or "] < " in text:
                return True
            if has_auto_parameter and (texts[0] not in CONTROL_KEYWORDS or "] (" in text):
                return True
        return False

    @cached_property
    def template_types(self) -> frozenset[str]:
        """The type parameters of the file's templates, and the types that are declared inside templates."""
        outline = self._outline
        keywords = (index for key in (*_TYPE_KEYS, "typename", "using") for index in self._uses.get(key, ()))
        names = [index + 2 if outline.text(index + 1) == "..." else index + 1 for index in keywords]
        for keyword in self._uses.get("typedef", ()):
            names.append(outline.run_end(keyword, (";",)) - 1)
        # A parameter with a concept in place of `typename`, as in `template <Number T>`.
        for keyword in self._uses.get("template", ()):
            for index in outline.forward(keyword + 2):
                if outline.text(index + 1) in (",", ">", "=") and outline.text(index - 1) != "=":
                    names.append(index)
                if outline.text(index) in (">", ">>", ";", "{"):
                    break
        return frozenset(
            outline.text(index)
            for index in names
            if outline.is_word(index) and outline.text(index + 1) != "::" and self.is_in_template(index)
        )

    @cached_property
    def _uses(self) -> dict[str, list[int]]:
        uses: dict[str, list[int]] = {}
        for index, token in enumerate(self._outline.tokens):
            uses.setdefault(token.text, []).append(index)
        return uses

    def count(self, *words: str) -> int:
        """How often the file has these tokens in a row."""
        return sum(
            all(self._outline.text(first + step) == word for step, word in enumerate(words))
            for first in self._uses.get(words[0], ())
        )
