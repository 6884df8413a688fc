"""Harm that an edit can do although it compiles to the same code: to another #if branch, C or a comment."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations

from warnbudget.source.c_headers import is_offered_to_c
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import Token, TokenKind, tokenize
from warnbudget.source.outline import CLOSING, OPENING
from warnbudget.source.splice import Splice

# An attribute such as [[clang::lifetimebound]] is not here, since a macro can hide it from C.
_ONLY_IN_CPP = re.compile(rb"\b(?:nullptr|(?:static|const|reinterpret)_cast)\b|\[\[\w+\]\]")


def why_unsafe(file: SourceFile, splices: Iterable[Splice]) -> str | None:
    """Why these splices, which make one edit of `file`, must not be applied. None if they may be."""
    splices = sorted(splices, key=lambda splice: splice.start)
    moves = [(source, target) for source, target in permutations(splices, 2) if _moves(file, source, target)]
    if _crosses_conditional(file, splices, moves):
        return "the edit reaches across an #if, #else or #endif, so it could break another configuration"
    if any(_ONLY_IN_CPP.search(splice.text) and is_offered_to_c(file, splice.start) for splice in splices):
        return "the header is also for C, and the edit is C++"
    if _deletes_comment(file, splices):
        return "the edit would delete a comment"
    if any(_leaves_comment_behind(file, source, target) for source, target in moves):
        return "the edit would move code away from its comment"
    return None


def _crosses_conditional(
    file: SourceFile, splices: Sequence[Splice], moves: Sequence[tuple[Splice, Splice]]
) -> bool:
    # The conditional directives cut the file into sections, which are numbered here.
    cuts = [directive.start for directive in file.directives if directive.is_conditional]

    def section(offset: int) -> int:
        return bisect_right(cuts, offset - 1)

    if any(section(splice.start) != section(splice.end) for splice in splices):
        return True
    if any(section(source.start) != section(target.start) for source, target in moves):
        return True
    added: dict[int, Counter[str]] = {}
    for splice in splices:
        tokens = added.setdefault(section(splice.start), Counter())
        tokens.update(token.text for token in _inserted(splice))
        tokens.subtract(token.text for token in _removed(file, splice))
    return len(added) > 1 and any(
        tokens[opening] != tokens[closing]
        for tokens in added.values()
        for opening, closing in zip(OPENING, CLOSING, strict=True)
    )


def _deletes_comment(file: SourceFile, splices: Sequence[Splice]) -> bool:
    removed = Counter(
        token.text for splice in splices for token in _removed(file, splice) if _is_comment(token)
    )
    inserted = Counter(token.text for splice in splices for token in _inserted(splice) if _is_comment(token))
    return bool(removed - inserted)


def _moves(file: SourceFile, source: Splice, target: Splice) -> bool:
    """Whether `target` inserts the code that `source` removes."""
    removed, inserted = _spelled(_removed(file, source)), _spelled(_inserted(target))
    is_replaced_in_place = removed in _spelled(_inserted(source))
    return any(map(str.isalnum, removed)) and removed in inserted and not is_replaced_in_place


def _leaves_comment_behind(file: SourceFile, source: Splice, target: Splice) -> bool:
    """A comment belongs to the code on its line, or else to the code on the next line."""
    line = file.line_of(source.start)
    earlier_code = (token for token in reversed(file.tokens) if token.end <= source.start)
    previous_end = next((token.end for token in earlier_code if token.text not in (",", ":")), 0)
    start = min(file.start_of(line), file.line_after(previous_end))
    end = file.line_after(source.end)
    if line == file.line_of(target.start):
        # The code stays on its line, so only a comment in the midst of that line can end up misplaced.
        on_line = [token for token in file.tokens if file.start_of(line) <= token.start < end]
        start, end = (on_line[0].start, on_line[-1].end) if on_line else (start, end)
    return any(
        start <= comment.start < end and not source.start <= comment.start < source.end
        for comment in file.comments
    )


def _removed(file: SourceFile, splice: Splice) -> list[Token]:
    return list(tokenize(file.text[splice.start : splice.end]))


def _inserted(splice: Splice) -> list[Token]:
    return list(tokenize(splice.text.decode("latin-1")))


def _spelled(tokens: Iterable[Token]) -> str:
    return "".join(f" {token.text} " for token in tokens if not _is_comment(token))


def _is_comment(token: Token) -> bool:
    return token.kind is TokenKind.COMMENT
