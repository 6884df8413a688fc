"""Two versions of one source file, and which lines of one are which lines of the other."""

from bisect import bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import Token, TokenKind
from warnbudget.source.splice import Splice, spliced
from warnbudget.vcs.diff import differing_lines

# difflib takes quadratic time. Above this many pairs of tokens, starting git is quicker.
_MOST_PAIRS_FOR_DIFFLIB = 100_000


class Hunk(NamedTuple):
    """Line numbers of the old file, and those of the lines that took their place."""

    old: range
    new: range


class FileEdit:
    """Lines are compared by their tokens, so a change to comments or indentation alone changes no line."""

    def __init__(self, old: SourceFile, new: SourceFile) -> None:
        """A file that one side lacks is empty there."""
        self.old, self.new = old, new

    @cached_property
    def hunks(self) -> list[Hunk]:
        old, new = ([ascii(_texts(line)) for line in lines] for lines in (self._old_lines, self._new_lines))
        return [
            Hunk(range(before.start + 1, before.stop + 1), range(after.start + 1, after.stop + 1))
            for before, after in differing_lines(old, new)
        ]

    @cached_property
    def changed_tokens(self) -> list[tuple[list[int], list[int]]]:
        """For each hunk, the offsets of the tokens that it removes and adds. Rewrapping changes none."""
        changes = []
        for hunk in self.hunks:
            old = [token for line in hunk.old for token in self._old_lines[line - 1]]
            new = [token for line in hunk.new for token in self._new_lines[line - 1]]
            removed, added = _unmatched(old, new)
            if removed or added:
                changes.append((removed, added))
        return changes

    def old_lines_of(self, new_line: int) -> range:
        """The one line that it was. For a changed line, the old lines that it may have come from."""
        index = bisect_right(self.hunks, new_line, key=lambda hunk: hunk.new.start) - 1
        old, new = self.hunks[index] if index >= 0 else Hunk(range(0), range(0))
        if new_line in new and len(old) != len(new):
            return old
        line = new_line - new.stop + old.stop
        return range(line, line + 1)

    def old_lines_around(self, old_line: int) -> range:
        """What `old_lines_of` gives for the lines that this one became."""
        index = bisect_right(self.hunks, old_line, key=lambda hunk: hunk.old.start) - 1
        if index >= 0 and old_line in (hunk := self.hunks[index]).old and len(hunk.old) != len(hunk.new):
            return hunk.old
        return range(old_line, old_line + 1)

    @property
    def moves_lines(self) -> bool:
        if not (self.old.data and self.new.data):
            return False
        return any(len(hunk.old) != len(hunk.new) for hunk in self.hunks)

    def with_old_line_numbers(self) -> bytes:
        """The new file with #line directives, so that `__LINE__` and the like keep their old values."""
        if self.new.sets_line_numbers:
            return self.new.data
        directives = []
        for offset in sorted(set(self._places_to_renumber()) - {len(self.new.data)}):
            old_line = self.old_lines_of(self.new.line_of(offset)).start
            directives.append(Splice(self.new.path, offset, offset, b"#line %d\n" % old_line))
        return spliced(self.new.data, directives)

    def _places_to_renumber(self) -> Iterator[int]:
        for hunk in self.hunks:
            end = self.new.start_of(hunk.new.stop)
            yield self.new.line_after(end - 1) if end else self.new.line_before(0)
        # The compiler skips a #line in a branch that it does not take.
        for directive in self.new.directives:
            if directive.is_conditional:
                yield self.new.line_after(directive.end)

    @cached_property
    def _old_lines(self) -> list[list[Token]]:
        return _tokens_by_line(self.old)

    @cached_property
    def _new_lines(self) -> list[list[Token]]:
        return _tokens_by_line(self.new)


def _tokens_by_line(file: SourceFile) -> list[list[Token]]:
    lines: list[list[Token]] = [[] for _ in range(file.line_of(len(file.data)))]
    for token in file.all_tokens:
        if token.kind is not TokenKind.COMMENT:
            if directive := file.directive_at(token.start):
                # `#define F (x)` is not `#define F(x)`, and it matters where a directive ends.
                space = " " if token.text == "(" and file.code[token.start - 1].isspace() else ""
                end = "#" if token.end >= directive.end else ""
                token = token._replace(text=f"#{space}{token.text}{end}")
            lines[file.line_of(token.start) - 1].append(token)
    return lines


def _unmatched(old: list[Token], new: list[Token]) -> tuple[list[int], list[int]]:
    """The offsets of the tokens that only one side has."""
    old_texts, new_texts = _texts(old), _texts(new)
    if len(old) * len(new) > _MOST_PAIRS_FOR_DIFFLIB:
        runs = differing_lines([*map(ascii, old_texts)], [*map(ascii, new_texts)])
    else:
        steps = SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes()
        runs = [(range(*step[1:3]), range(*step[3:])) for step in steps if step[0] != "equal"]
    removed = [old[index].start for run, _ in runs for index in run]
    return removed, [new[index].start for _, run in runs for index in run]


def _texts(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]
