"""Replaced by file.SourceFile."""

from warnbudget.source.file import SourceFile


class Text(SourceFile):
    def __init__(self, data: bytes) -> None:
        super().__init__("", data)

    def macro_around(self, offset: int) -> range | None:
        definition = self.definition_at(offset)
        return range(definition.start + 1, definition.end + 1) if definition else None
