"""Recognising a site after a formatter has split or joined its line."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache

from warnbudget.model.site import Site
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import Token, TokenKind, tokenize

Contents = Mapping[str, bytes | None]
_CHARACTERS_AROUND = 16


def without_reformatted(
    new: Sequence[Site], after: Contents, gone: Sequence[Site], before: Contents
) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
    """Remove from both lists each pair of sites with the same flag and the same code around them.

    `after` has the files that the `new` sites are in, and `before` those of the sites that are `gone`.
    """
    waiting: dict[object, list[Site]] = {}
    for site, code in zip(gone, _code_around(gone, before), strict=True):
        if code:
            waiting.setdefault((site.flag, code), []).append(site)
    really_new, paired = [], set()
    for site, code in zip(new, _code_around(new, after), strict=True):
        if alike := waiting.get((site.flag, code)):
            paired.add(alike.pop().key)
        else:
            really_new.append(site)
    return tuple(really_new), tuple(site for site in gone if site.key not in paired)


def _code_around(sites: Sequence[Site], contents: Contents) -> list[tuple[str, str] | None]:
    """For each site, the code just before it and just after it, without white space and comments."""

    @cache
    def file_of(path: str) -> tuple[SourceFile, list[Token]]:
        file = SourceFile(path, contents.get(path) or b"")
        return file, [token for token in tokenize(file.text) if token.kind is not TokenKind.COMMENT]

    def around(site: Site) -> tuple[str, str] | None:
        file, tokens = file_of(site.path or "")
        if not tokens or (offset := file.offset(site.line or 0, site.column or 0)) is None:
            return None
        at = bisect_left(tokens, offset, key=lambda token: token.start)
        before = "".join(token.text for token in tokens[max(0, at - _CHARACTERS_AROUND) : at])
        after = "".join(token.text for token in tokens[at : at + _CHARACTERS_AROUND])
        return before[-_CHARACTERS_AROUND:], after[:_CHARACTERS_AROUND]

    return list(map(around, sites))
