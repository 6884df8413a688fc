"""-Wimplicit-fallthrough: the compiler has a fix-it, but the project may have marked the place already."""

import re
from bisect import bisect_left

from warnbudget.model.site import Site
from warnbudget.source.file import SourceFile

_MARKER = re.compile(r"\w*falls?_?thr(?:ough|u)\w*", re.I)


def already_marked(site: Site, file: SourceFile) -> str | None:
    """Why to leave the site, if a macro such as `FALLTHROUGH_INTENDED;` stands before the label."""
    if not site.label.startswith("-Wimplicit-fallthrough"):
        return None
    # clang warns at the label, and gcc at the statement before it, with a note at the label.
    for place in (site, *site.notes):
        offset = file.offset(place.line or 0, place.column or 1) if place.path == site.path else None
        if offset is None:
            continue
        index = bisect_left(file.tokens, offset, key=lambda token: token.start)
        before = (file.tokens[earlier].text for earlier in reversed(range(index)))
        last_word = next((text for text in before if text not in (";", "(", ")", "}")), "")
        if _MARKER.fullmatch(last_word):
            return f"{last_word} already marks it: define that macro as the fallthrough attribute"
    return None
