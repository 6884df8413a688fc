"""Splitting C and C++ source into tokens and comments, as the preprocessor does.

The text is the file decoded as Latin-1, so an index into it is a byte offset whatever the real encoding is.
"""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from warnbudget.support.lazy_regex import lazy_regex

BOM = "\xef\xbb\xbf"
# A backslash that joins two lines. Compilers allow blanks after it.
_JOIN = r"\\[ \t]*(?:\r\n?|\n)"
_JOINS = rf"(?:{_JOIN})*"
_LETTER = r"[A-Za-z_$\x80-\xff]"
_LETTER_OR_DIGIT = r"[0-9A-Za-z_$\x80-\xff]"
_ENCODING = r"(?:u8|[uUL])?"
_PATTERNS = {
    "blank": rf"\A{BOM}|{_JOIN}",
    "comment": rf"/{_JOINS}(?:/(?:{_JOIN}|[^\r\n])*|\*.*?(?:\*{_JOINS}/|\Z))",
    "raw_string": rf'{_ENCODING}R"(?P<delimiter>[^\s()\\]{{0,16}})\(.*?\)(?P=delimiter)"',
    # A quote that is never closed, as in `#error don't`, takes the rest of its line.
    "string": rf'{_ENCODING}"(?:{_JOIN}|\\{_JOINS}[^\r\n]|[^"\r\n])*"?',
    "character": rf"{_ENCODING}'(?:{_JOIN}|\\{_JOINS}[^\r\n]|[^'\r\n])*'?",
    "number": rf"\.?[0-9](?:{_JOINS}(?:[eEpP][+-]|'?{_LETTER_OR_DIGIT}|\.))*",
    "word": rf"{_LETTER}+(?:{_JOINS}{_LETTER_OR_DIGIT}+)*",
    "punctuation": r"\.\.\.|<=>|->\*?|\.\*|::|\+\+|--|&&|\|\||##|%:|(?:<<|>>|[-+*/%^&|<>=!])=?|[^ \t-\r]",
}
_ANY_TOKEN = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items())
_TOKEN = lazy_regex(_ANY_TOKEN, re.S)
# Whole tokens with no comment or literal among them. Passing over them at once is ten times as fast.
_PLAIN_CODE = rf"""(?!\A{BOM})[^/"'\\]{{0,500}}[ \t\n,;(){{}}]"""
_PLAIN_CODE_OR_TOKEN = lazy_regex(f"{_PLAIN_CODE}|{_ANY_TOKEN}", re.S)
_JOINED_LINES = lazy_regex(_JOIN)
_LONE_CARRIAGE_RETURN = lazy_regex(r"\r(?!\n)")


class TokenKind(Enum):
    COMMENT = "comment"
    RAW_STRING = "raw_string"
    STRING = "string"
    CHARACTER = "character"
    NUMBER = "number"
    # An identifier or a keyword.
    WORD = "word"
    PUNCTUATION = "punctuation"


class Token(NamedTuple):
    kind: TokenKind
    # Without the backslashes that join lines, except in a raw string.
    text: str
    start: int
    end: int


_KINDS = {kind.value: kind for kind in TokenKind}


def tokenize(text: str) -> Iterator[Token]:
    """Every token and comment, in order. Only white space lies between them."""
    for found in _TOKEN.finditer(text):
        if kind := _KINDS.get(found.lastgroup or ""):
            spelling = found[0]
            if "\\" in spelling and kind is not TokenKind.RAW_STRING:
                spelling = _JOINED_LINES.sub("", spelling)
            yield Token(kind, spelling, found.start(), found.end())


def words_in(code: str) -> set[str]:
    """Every word of this text. One inside a string counts too, as `_Pragma("...")` makes code of it."""
    return set(re.findall(r"\w+", code))


def without_comments(text: str) -> str:
    """The text at the same offsets, in a form that a regular expression can search line by line.

    Comments and the breaks in continued lines become spaces, and a raw string becomes zeros.
    """

    def replacement(found: re.Match[str]) -> str:
        spelling = found[0]
        if found.lastgroup in ("blank", "comment"):
            return " " * len(spelling)
        if found.lastgroup == "raw_string":
            return "0" * len(spelling)
        return _JOINED_LINES.sub("", spelling).ljust(len(spelling)) if "\\" in spelling else spelling

    return _LONE_CARRIAGE_RETURN.sub("\n", _PLAIN_CODE_OR_TOKEN.sub(replacement, text))
