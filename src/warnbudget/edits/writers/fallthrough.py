"""-Wimplicit-fallthrough: the compiler has a fix-it, but the project may have marked the place already."""

import re

from warnbudget.model.site import Site
from warnbudget.source.file import SourceFile

_MARKER = re.compile(r"\w*falls?_?thr(?:ough|u)\w*", re.I)


def already_marked(site: Site, file: SourceFile) -> str | None:
    """Why to leave the site, if a macro such as `FALLTHROUGH_INTENDED;` stands before the label."""
    if not site.label.startswith("-Wimplicit-fallthrough"):
        return None
    # clang warns at the label. gcc warns at the statement before it, and has a note "here" at the label.
    label = next((note for note in site.notes if note.message == "here"), site)
    if label.path != site.path or not label.line:
        return None
    outline = file.outline
    on_line = outline.between(file.start_of(label.line), file.start_of(label.line + 1))
    keyword = next((index for index in on_line if outline.text(index) in ("case", "default")), 0)
    before = map(outline.text, reversed(range(keyword)))
    last_word = next((text for text in before if text not in (";", "(", ")", "}")), "")
    if not _MARKER.fullmatch(last_word):
        return None
    return f"{last_word} already marks it: define that macro as the fallthrough attribute"
