"""Merging the comments and layout of three texts that already hold the same values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.budget.document import Document
from warnbudget.budget.reading.nodes import LINE_END, SCALAR, Node
from warnbudget.vcs.diff import differing_lines

_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n?|\n|\Z)")
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]+#")


class _YamlLine(NamedTuple):
    # A comment on a line of its own counts as the line's text.
    text: str
    comment: str
    end: str


@dataclass
class _SideLines:
    """One side's lines, by the index of the base's line."""

    # The side's form of each line of the base, or None where it deleted the line.
    kept: list[_YamlLine | None]
    # The lines that it added in front of that line.
    inserted: dict[int, list[_YamlLine]]


def merge_lines(base: str, ours: str, theirs: str, their_layout: bool) -> str:
    """The lines that both sides kept and those that either added, with our line endings.

    Without `their_layout`, the other side contributes only its new comments.
    """
    old, our_lines = _lines(base), _lines(ours)
    our_side, their_side = _side(old, our_lines), _side(old, _lines(theirs))
    if not their_layout:
        their_side = _only_comments(their_side, old, known={_comment_on(line) for line in (*old, *our_lines)})
    result: list[_YamlLine] = []
    for index, (was, mine, other) in enumerate(
        zip([*old, None], our_side.kept, their_side.kept, strict=True)
    ):
        if index in our_side.inserted or index in their_side.inserted:
            result += _joined(our_side.inserted.get(index, []), their_side.inserted.get(index, []))
        if was and mine and other:
            result.append(mine._replace(comment=_merged_comment(was.comment, mine.comment, other.comment)))
        elif was and (survivor := mine or other) and survivor.comment not in ("", was.comment):
            result.append(_comment_only(survivor))
    newline = our_lines[0].end or "\n"
    text = "".join(line.text + line.comment + (line.end or newline) for line in result)
    return text if our_lines[-1].end else text.removesuffix(newline)


def with_conflict_markers(ours: str, theirs: str) -> str:
    """Both texts in one, with git's markers around each difference."""
    our_side, their_side = ([line.text + line.comment for line in _lines(text)] for text in (ours, theirs))
    lines, done = [], 0
    for old, new in differing_lines(our_side, their_side):
        lines += [*our_side[done : old.start], "<<<<<<< ours", *our_side[old.start : old.stop], "======="]
        lines += [*their_side[new.start : new.stop], ">>>>>>> theirs"]
        done = old.stop
    newline = _lines(ours)[0].end or "\n"
    return "".join(line + newline for line in [*lines, *our_side[done:]])


def with_lost_comments(merged: str, base: Document, sides: Sequence[Document], at_end: bool = False) -> str:
    """Put back each new comment that the merge dropped, as in an entry that the other side removed."""
    old_comments = {comment for _, comment in _comments(base)}
    for side in sides:
        new_comments = [found for found in _comments(side) if found[1] not in old_comments]
        lost = [(offset, comment) for offset, comment in new_comments if comment not in merged]
        if not lost:
            continue
        lines, side_lines = _lines(merged), _lines(side.text)
        hunks = differing_lines([line.text for line in side_lines], [line.text for line in lines])
        for offset, comment in reversed(lost):
            row = len(LINE_END.findall(side.text, 0, offset))
            # Find the same place in the merged text: where its line was removed, or where that line is now.
            old, new = next((hunk for hunk in reversed(hunks) if hunk[0].start <= row), (range(0), range(0)))
            index = new.start if row in old else new.stop + row - old.stop
            indent = "" if at_end else _indent(side_lines[row])
            lines.insert(len(lines) if at_end else index, _YamlLine(indent + comment, "", ""))
        merged = "".join(line.text + line.comment + (line.end or lines[0].end or "\n") for line in lines)
    return merged


def _comments(document: Document) -> list[tuple[int, str]]:
    """Each comment with its offset. A `#` inside a value does not start a comment."""
    comments, done = [], 0
    for start, end in [*_scalar_spans(document.root), (len(document.text),) * 2]:
        comments += [
            (found.start(), found[0].strip()) for found in _COMMENT.finditer(document.text, done, start)
        ]
        done = end
    return comments


def _scalar_spans(node: Node) -> Iterator[tuple[int, int]]:
    if node.kind == SCALAR or node.is_alias:
        yield node.start, node.end
    else:
        for item in node.items:
            yield from _scalar_spans(item)


def _indent(line: _YamlLine) -> str:
    return line.text.removesuffix(line.text.lstrip())


def _lines(text: str) -> list[_YamlLine]:
    lines = []
    for line, end in _LINE.findall(text):
        found = None if line.lstrip().startswith("#") else _TRAILING_COMMENT.search(line)
        cut = found.start() if found else len(line)
        lines.append(_YamlLine(line[:cut], line[cut:], end))
    return lines


def _side(base: list[_YamlLine], lines: list[_YamlLine]) -> _SideLines:
    side, done = _SideLines([], {}), 0
    for old, new in differing_lines([line.text for line in base], [line.text for line in lines]):
        side.kept += [*lines[done : new.start], *[None] * len(old)]
        side.inserted[old.stop] = lines[new.start : new.stop]
        done = new.stop
    side.kept += [*lines[done:], None]
    return side


def _only_comments(side: _SideLines, base: list[_YamlLine], known: set[str]) -> _SideLines:
    kept = [line or was for line, was in zip(side.kept, [*base, None], strict=True)]
    inserted = {
        index: [_comment_only(line) for line in lines if _comment_on(line) and _comment_on(line) not in known]
        for index, lines in side.inserted.items()
    }
    return _SideLines(kept, inserted)


def _comment_on(line: _YamlLine) -> str:
    """The comment on a line, whether or not it stands alone."""
    return (line.text if line.text.lstrip().startswith("#") else line.comment).strip()


def _comment_only(line: _YamlLine) -> _YamlLine:
    """A line with only this line's comment, at the same indentation."""
    return _YamlLine(_indent(line) + _comment_on(line), "", "")


def _joined(ours: list[_YamlLine], theirs: list[_YamlLine]) -> list[_YamlLine]:
    """The lines that both sides added at one place. A line that both added appears once."""
    their_comments = {line.text: line.comment for line in theirs}
    known = {line.text for line in ours}
    return [
        *(
            line._replace(comment=_merged_comment("", line.comment, their_comments.get(line.text, "")))
            for line in ours
        ),
        *(line._replace(end="") for line in theirs if line.text not in known),
    ]


def _merged_comment(base: str, ours: str, theirs: str) -> str:
    if theirs in (base, ours):
        return ours
    return theirs if ours == base else ours + theirs
