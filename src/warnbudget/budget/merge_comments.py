"""Merging the comments and layout of three texts that already mean the same."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# The (old, new) ranges in which two lists of lines differ.
Differ = Callable[[Sequence[str], Sequence[str]], list[tuple[range, range]]]
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n?|\n|\Z)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]+#")


class _Line(NamedTuple):
    # A comment on a line of its own counts as the line's text.
    text: str
    comment: str
    end: str


@dataclass
class _Side:
    """What a side has for each line of the base, and what it put in front of that line."""

    kept: list[_Line | None]
    inserted: dict[int, list[_Line]]


def woven(base: str, ours: str, theirs: str, differ: Differ, their_layout: bool) -> str:
    """The lines that both sides kept and those that either added, with our line endings.

    Without `their_layout`, they give only their new comments.
    """
    old, our_lines = _lines(base), _lines(ours)
    left, right = _side(old, our_lines, differ), _side(old, _lines(theirs), differ)
    if not their_layout:
        right = _only_comments(right, old, known={_remark(line) for line in (*old, *our_lines)})
    result: list[_Line] = []
    for index, (was, mine, other) in enumerate(zip([*old, None], left.kept, right.kept, strict=True)):
        if index in left.inserted or index in right.inserted:
            result += _joined(left.inserted.get(index, []), right.inserted.get(index, []))
        if was and mine and other:
            result.append(mine._replace(comment=_comment(was.comment, mine.comment, other.comment)))
        elif was and (survivor := mine or other) and survivor.comment not in ("", was.comment):
            result.append(_alone(survivor))
    newline = our_lines[0].end or "\n"
    text = "".join(line.text + line.comment + (line.end or newline) for line in result)
    return text if our_lines[-1].end else text.removesuffix(newline)


def in_conflict(ours: str, theirs: str, differ: Differ) -> str:
    """Both texts in one, with git's markers around each difference."""
    left, right = ([line.text + line.comment for line in _lines(text)] for text in (ours, theirs))
    lines, done = [], 0
    for old, new in differ(left, right):
        lines += [*left[done : old.start], "<<<<<<< ours", *left[old.start : old.stop], "======="]
        lines += [*right[new.start : new.stop], ">>>>>>> theirs"]
        done = old.stop
    newline = _lines(ours)[0].end or "\n"
    return "".join(line + newline for line in [*lines, *left[done:]])


def _lines(text: str) -> list[_Line]:
    lines = []
    for line, end in _LINE.findall(text):
        found = None if line.lstrip().startswith("#") else _TRAILING_COMMENT.search(line)
        cut = found.start() if found else len(line)
        lines.append(_Line(line[:cut], line[cut:], end))
    return lines


def _side(base: list[_Line], lines: list[_Line], differ: Differ) -> _Side:
    side, done = _Side([], {}), 0
    for old, new in differ([line.text for line in base], [line.text for line in lines]):
        side.kept += [*lines[done : new.start], *[None] * len(old)]
        side.inserted[old.stop] = lines[new.start : new.stop]
        done = new.stop
    side.kept += [*lines[done:], None]
    return side


def _only_comments(side: _Side, base: list[_Line], known: set[str]) -> _Side:
    kept = [line or was for line, was in zip(side.kept, [*base, None], strict=True)]
    inserted = {
        index: [_alone(line) for line in lines if _remark(line) and _remark(line) not in known]
        for index, lines in side.inserted.items()
    }
    return _Side(kept, inserted)


def _remark(line: _Line) -> str:
    """The comment on a line, whether or not it stands alone."""
    return (line.text if line.text.lstrip().startswith("#") else line.comment).strip()


def _alone(line: _Line) -> _Line:
    """The line's comment in the line's place."""
    return _Line(line.text.removesuffix(line.text.lstrip()) + _remark(line), "", "")


def _joined(ours: list[_Line], theirs: list[_Line]) -> list[_Line]:
    """What both sides put in one place, with a line that both added only once."""
    twins = {line.text: line.comment for line in theirs}
    known = {line.text for line in ours}
    return [
        *(line._replace(comment=_comment("", line.comment, twins.get(line.text, ""))) for line in ours),
        *(line._replace(end="") for line in theirs if line.text not in known),
    ]


def _comment(base: str, ours: str, theirs: str) -> str:
    if theirs in (base, ours):
        return ours
    return theirs if ours == base else ours + theirs
